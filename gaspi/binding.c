// The calls, written once against either our own declarations or the site's header.
#include <dlfcn.h>
#include <pthread.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#include "../cgo/barrier.h"
#include "binding.h"

#ifdef GB_SITE

#include <GASPI.h>
#include <GASPI_Ext.h>

// The release that split the header also moved the device's fields.
#if __has_include(<GASPI_types.h>)
#define DEVICE(field) dev_config.params.ib.field
#else
#define DEVICE(field) field
#endif
#define AT(field) offsetof(gaspi_config_t, field)

gb_gaspi_layout gb_gaspi_site_layout(void) {
	return (gb_gaspi_layout){
		.size = sizeof(gaspi_config_t), .logger = AT(logger), .net_info = AT(net_info),
		.netdev = AT(DEVICE(netdev_id)), .mtu = AT(DEVICE(mtu)), .port_check = AT(DEVICE(port_check)),
		.user_net = AT(user_net), .network = AT(network), .queues = AT(queue_num),
	};
}

int gb_gaspi_config_set(const void *config, int size) { return gaspi_config_set(*(const gaspi_config_t *)config); }

#else

#include "declarations.h"

const char *gb_gaspi_bind(void) {
#define BIND(result, name, params) \
	if (!(name = (result(*) params)dlsym(RTLD_DEFAULT, #name))) \
		return #name;
	FUNCTIONS(BIND)
	return NULL;
}

const char *gb_gaspi_mpi_file(const char *library) {
	void *handle = dlopen(library, RTLD_NOW | RTLD_NOLOAD);
	// A profiler defines MPI_Init too, but not this.
	void *symbol = handle ? dlsym(handle, "PMPI_Init") : NULL;
	Dl_info info;
	return symbol && dladdr(symbol, &info) ? info.dli_fname : NULL;
}

// The struct goes by value. At these sizes, how it is passed depends on its size and alignment alone.
#define SET(bytes) \
	case bytes: { \
		typedef struct { uint64_t words[bytes / 8]; } config_t; \
		return ((int (*)(config_t))gaspi_config_set)(*(const config_t *)config); \
	}

int gb_gaspi_config_set(const void *config, int size) {
	switch (size) {
		SET(GB_GASPI_SIZE_1_1)
		SET(GB_GASPI_SIZE_1_4)
		SET(GB_GASPI_SIZE_1_6)
	}
	return -1;
}

#endif

int gb_gaspi_version(float *version) { return gaspi_version(version); }

const char *gb_gaspi_error_text(int code) { return gaspi_error_str(code); }

int gb_gaspi_config_get(void *config) { return gaspi_config_get(config); }

int gb_gaspi_init(int *rank, int *size, unsigned *elements) {
	gaspi_rank_t mine = 0, count = 0;
	int code = gaspi_proc_init(GASPI_BLOCK);
	if (code == GASPI_SUCCESS)
		code = gaspi_proc_rank(&mine);
	if (code == GASPI_SUCCESS)
		code = gaspi_proc_num(&count);
	if (code == GASPI_SUCCESS)
		code = gaspi_allreduce_elem_max(elements);
	*rank = mine;
	*size = count;
	return code;
}

static void *terminate(void *unused) { return (void *)(intptr_t)gaspi_proc_term(GASPI_BLOCK); }

// gaspi_proc_term waits, whatever its time-out, for the TCP device's thread, which at times sits in a
// blocking read for good. The job's work is done by then, so the call gets a thread that can be left behind.
static int terminate_within(int seconds) {
	pthread_t thread;
	void *code = NULL;
	struct timespec until;
	if (pthread_create(&thread, NULL, terminate, NULL) != 0)
		return (int)(intptr_t)terminate(NULL);
	clock_gettime(CLOCK_REALTIME, &until);
	until.tv_sec += seconds;
	return pthread_timedjoin_np(thread, &code, &until) == 0 ? (int)(intptr_t)code : GASPI_SUCCESS;
}

// When a rank hangs up, the TCP device drops what it has not yet read from it, so the last barrier of a
// job may never end. Of two, only the second can suffer that, and it is not waited for long.
int gb_gaspi_term(void) {
	enum { PATIENCE = 2000 }; // milliseconds
	int code = gaspi_barrier(GASPI_GROUP_ALL, GASPI_BLOCK);
	if (code != GASPI_SUCCESS)
		return code;
	gaspi_barrier(GASPI_GROUP_ALL, PATIENCE);
	return terminate_within(3);
}

int gb_gaspi_kill(int rank, int milliseconds) { return gaspi_proc_kill(rank, milliseconds); }

static int barrier(void) { return gaspi_barrier(GASPI_GROUP_ALL, GASPI_BLOCK); }

int gb_gaspi_barrier(void) { return barrier(); }

int gb_gaspi_reduce(void *mine, void *all, int n, int op) {
	gaspi_operation_t how = op == GB_MIN ? GASPI_OP_MIN : op == GB_MAX ? GASPI_OP_MAX : GASPI_OP_SUM;
	return gaspi_allreduce(mine, all, n, how, op == GB_GASPI_MERGE ? GASPI_TYPE_ULONG : GASPI_TYPE_DOUBLE, GASPI_GROUP_ALL, GASPI_BLOCK);
}

int gb_gaspi_time_barriers(double hz, double *seconds, int n) { return gb_time_barriers(barrier, hz, seconds, n); }

// A barrier that has timed out is taken up again by the next call, so the first is like any other.
static int poll_barrier(int first, int *done) {
	int code = gaspi_barrier(GASPI_GROUP_ALL, GASPI_TEST);
	*done = code == GASPI_SUCCESS;
	return code == GASPI_TIMEOUT ? GASPI_SUCCESS : code;
}

int gb_gaspi_poll_barriers(double hz, int64_t work, double *inside, double *elapsed, double *polls, int n) {
	return gb_poll_barriers(poll_barrier, hz, work, inside, elapsed, polls, n);
}
