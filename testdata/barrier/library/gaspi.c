// A stand-in for GPI-2 whose ranks have one parent, and meet in a file in $HOME. Variables steer it:
//
//	FAKE_VERSION  what it reports (1.6)
//	FAKE_DEVICE   ib, or else TCP
//	FAKE_COST     microseconds that each call of gaspi_barrier takes
//	FAKE_FAULT    on rank 1: early, error or hang in gaspi_barrier; port in gaspi_proc_init;
//	              tired, which is early from the 20th call on;
//	              deaf, which misses the end of a barrier after which rank 0 has left, as over TCP;
//	              on any rank: started, as if before gaspi_config_set
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "GASPI.h"

#include "../../go_heap.h"

enum { FAILED = -1, ERR_ENV = 3, ERR_PORT = 4, ERR_CONFIG = 5, ERR_INITED = 7, ERR_DEVICE = 26 };
enum { IB_NETWORK, ROCE, ETHERNET };
enum { MOST_RANKS = 8, MOST_ELEMENTS = 200 }; // fewer than GPI-2's 255, which the standard does not promise
#define LAST 0x1122334455667788

typedef union { double real; uint64_t whole; } element;

static struct {
	atomic_long barriers[MOST_RANKS], meetings[MOST_RANKS];
	atomic_int gone;
	pid_t pids[MOST_RANKS];
	element offers[MOST_RANKS][MOST_ELEMENTS];
} *shared;

static gaspi_config_t config;
static int rank, size, started, in_barrier, barrier_calls;

static const char *variable(const char *name, const char *otherwise) { return getenv(name) ? getenv(name) : otherwise; }
static int verbs(void) { return strcmp(variable("FAKE_DEVICE", ""), "ib") == 0; }
static int fault(const char *name) { return strcmp(variable("FAKE_FAULT", ""), name) == 0; }

__attribute__((constructor)) static void set_defaults(void) {
	// Unlike values, so that a field that is read at a wrong offset shows.
	config = (gaspi_config_t){.logger = 11, .sn_port = 12121, .net_info = 12, .queue_num = 8, .last = LAST};
	IB(config).netdev_id = -1;
	IB(config).port_check = 13;
	config.network = verbs() ? IB_NETWORK : ETHERNET;
}

int gaspi_version(float *version) {
	*version = strtof(variable("FAKE_VERSION", "1.6"), NULL);
	return GASPI_SUCCESS;
}

char *gaspi_error_str(int code) { return code == ERR_DEVICE ? "the device is on fire" : "some trouble"; }

int gaspi_config_get(gaspi_config_t *out) {
	memcpy(out, &config, sizeof config);
	return GASPI_SUCCESS;
}

int gaspi_config_set(gaspi_config_t wish) {
	if (started || fault("started"))
		return ERR_INITED;
	if (wish.sn_port != 12121 || wish.last != LAST)
		return FAILED; // the struct did not arrive whole
	if ((wish.network == ETHERNET) == verbs() || wish.queue_num > 16 || (verbs() && IB(wish).netdev_id > 4))
		return ERR_CONFIG;
	if (verbs()) {
		IB(config).netdev_id = IB(wish).netdev_id;
		IB(config).mtu = IB(wish).mtu;
	}
	config.user_net |= wish.network != config.network;
	config.network = wish.network;
	config.queue_num = wish.queue_num;
	return GASPI_SUCCESS;
}

static int all_reached(atomic_long *counts) {
	for (int other = 0; other < size; other++)
		if (counts[other] < counts[rank])
			return 0;
	return 1;
}

static void meet(void) {
	shared->meetings[rank]++;
	while (!all_reached(shared->meetings))
		usleep(50);
}

static int lines_in(const char *path) {
	FILE *file = fopen(path, "r");
	int lines = 0;
	for (int c; file && (c = getc(file)) != EOF;)
		lines += c == '\n';
	return lines;
}

int gaspi_proc_init(unsigned long timeout) {
	rank = atoi(variable("GASPI_RANK", "-1"));
	size = atoi(variable("GASPI_NRANKS", "0"));
	if (rank < 0 || rank >= size || size > MOST_RANKS || rank != atoi(variable("GASPI_SOCKET", "-1")) ||
		(rank == 0 && lines_in(variable("GASPI_MFILE", "")) != size))
		return ERR_ENV;
	if (rank == 1 && fault("port"))
		return ERR_PORT;
	char path[4096];
	snprintf(path, sizeof path, "%s/job-%d", variable("HOME", "."), getppid());
	int file = open(path, O_RDWR | O_CREAT, 0600);
	if (file < 0 || ftruncate(file, sizeof *shared) != 0)
		return FAILED;
	shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	shared->pids[rank] = getpid();
	meet();
	if (rank == 0)
		unlink(path);
	if (config.network == ROCE)
		IB(config).mtu = 1024;
	else if (verbs() && IB(config).mtu == 0)
		IB(config).mtu = 2048;
	started = 1;
	return GASPI_SUCCESS;
}

int gaspi_proc_term(unsigned long timeout) {
	shared->gone = 1;
	while (fault("stuck"))
		pause();
	return GASPI_SUCCESS;
}

int gaspi_proc_rank(gaspi_rank_t *out) {
	*out = rank;
	return GASPI_SUCCESS;
}

int gaspi_proc_num(gaspi_rank_t *out) {
	*out = size;
	return GASPI_SUCCESS;
}

int gaspi_proc_kill(gaspi_rank_t other, unsigned long timeout) { return kill(shared->pids[other], SIGKILL); }

// A polled barrier takes three calls at least.
int gaspi_barrier(unsigned char group, unsigned long timeout) {
	if (getenv("FAKE_COST"))
		usleep(atoi(getenv("FAKE_COST")));
	if (rank == 1 && ++barrier_calls == 5) {
		if (fault("error"))
			return ERR_DEVICE;
		while (fault("hang"))
			pause();
	}
	if (in_barrier++ == 0)
		shared->barriers[rank]++;
	if (timeout == GASPI_TEST && in_barrier < 3)
		return GASPI_TIMEOUT;
	while (!all_reached(shared->barriers) && !(rank == 1 && (fault("early") || (fault("tired") && barrier_calls >= 20)))) {
		if (timeout == GASPI_TEST)
			return GASPI_TIMEOUT;
		usleep(50);
	}
	if (rank == 1 && fault("deaf") && (usleep(200000), shared->gone)) {
		while (timeout == GASPI_BLOCK)
			pause();
		return GASPI_TIMEOUT;
	}
	in_barrier = 0;
	return GASPI_SUCCESS;
}

int gaspi_allreduce_elem_max(unsigned *elements) {
	*elements = MOST_ELEMENTS;
	return started ? GASPI_SUCCESS : FAILED;
}

int gaspi_allreduce(void *mine, void *all, unsigned n, gaspi_operation_t op, int type, unsigned char group, unsigned long timeout) {
	if (n > MOST_ELEMENTS || (type == GASPI_TYPE_ULONG ? op != GASPI_OP_SUM : type != GASPI_TYPE_DOUBLE))
		return FAILED;
	if (in_go_heap(mine) || in_go_heap(all))
		return FAILED;
	memcpy(shared->offers[rank], mine, n * sizeof(element));
	meet();
	for (unsigned i = 0; i < n; i++) {
		element sum = shared->offers[0][i];
		for (int other = 1; other < size; other++) {
			element next = shared->offers[other][i];
			if (type == GASPI_TYPE_ULONG)
				sum.whole += next.whole;
			else if (op == GASPI_OP_SUM)
				sum.real += next.real;
			else if ((next.real < sum.real) == (op == GASPI_OP_MIN))
				sum = next;
		}
		((element *)all)[i] = sum;
	}
	meet();
	return GASPI_SUCCESS;
}
