// What Go may call. Calls that return int return GASPI's code, unless they say otherwise.
#ifndef GOBENCH_GASPI_BINDING_H
#define GOBENCH_GASPI_BINDING_H

#include <stdint.h>

#include "../cgo/reduce.h"

// GB_GASPI_MERGE is a further reduction, which adds 64-bit integers.
enum { GB_GASPI_MERGE = -1 };

// gb_gaspi_layout gives the size of gaspi_config_t, and the byte offsets of its 32-bit fields.
typedef struct {
	int size, logger, net_info, netdev, mtu, port_check, user_net, network, queues;
} gb_gaspi_layout;

// The sizes of gaspi_config_t, named after the first release of each.
enum { GB_GASPI_SIZE_1_1 = 88, GB_GASPI_SIZE_1_4 = 128, GB_GASPI_SIZE_1_6 = 144 };

#ifdef GB_SITE
gb_gaspi_layout gb_gaspi_site_layout(void);
#else
// gb_gaspi_bind resolves the symbols and returns the name of one that is missing, or NULL.
const char *gb_gaspi_bind(void);
// gb_gaspi_mpi_file returns the MPI library that a loaded library is linked to, or NULL.
const char *gb_gaspi_mpi_file(const char *library);
#endif

int gb_gaspi_version(float *version);
const char *gb_gaspi_error_text(int code);
int gb_gaspi_config_get(void *config);
int gb_gaspi_config_set(const void *config, int size);
// gb_gaspi_init also returns the most elements that gb_gaspi_reduce takes.
int gb_gaspi_init(int *rank, int *size, unsigned *elements);
int gb_gaspi_term(void);
int gb_gaspi_kill(int rank, int milliseconds);
int gb_gaspi_barrier(void);
// gb_gaspi_reduce combines n doubles, or merges n integers.
int gb_gaspi_reduce(void *mine, void *all, int n, int op);
int gb_gaspi_time_barriers(double hz, double *seconds, int n);
int gb_gaspi_poll_barriers(double hz, int64_t work, double *inside, double *elapsed, double *polls, int n);

#endif
