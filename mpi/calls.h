// What Go may call. Each call is written once, free of MPI's types, and compiled once per ABI
// (see binding.h); gb_mpi_NAME goes to the version for the library in use and returns MPI's code, or a negated errno.
#ifndef GOBENCH_MPI_CALLS_H
#define GOBENCH_MPI_CALLS_H

#include "../cgo/reduce.h"
#include "loop.h"
#include "traffic.h"

// GB_TEXT_MAX holds any implementation's version or error string.
enum { GB_TEXT_MAX = 1 << 15 };

#define GB_MPI_CALLS(CALL) \
	CALL(init, (int *threads, int *rank, int *size), (threads, rank, size)) \
	CALL(finalize, (void), ()) \
	CALL(abort, (int code), (code)) \
	CALL(error_text, (int code, char *text), (code, text)) \
	CALL(barrier, (void), ()) \
	CALL(time_barriers, (double hz, double *seconds, int n), (hz, seconds, n)) \
	CALL(poll_barriers, (double hz, int64_t work, double *inside, double *elapsed, double *polls, int n), (hz, work, inside, elapsed, polls, n)) \
	CALL(soak_burst, (gb_mpi_soak *soak, double *seconds, double *held, int n), (soak, seconds, held, n)) \
	CALL(open_group, (int number, int place), (number, place)) \
	CALL(close_group, (void), ()) \
	CALL(traffic_loop, (gb_mpi_traffic *traffic, double *seconds, int n), (traffic, seconds, n)) \
	CALL(reduce, (double *values, int n, int op), (values, n, op)) \
	CALL(broadcast, (void *data, int n), (data, n)) \
	CALL(gather, (void *mine, int n, void *all, int *counts, int *starts), (mine, n, all, counts, starts)) \
	CALL(sendrecv, (double *out, int n, int to, double *in, int m, int from), (out, n, to, in, m, from)) \
	CALL(world_barrier, (int form), (form)) \
	CALL(lacks, (int operation, int form), (operation, form)) \
	CALL(make_requests, (gb_mpi_loop *loop), (loop)) \
	CALL(free_requests, (gb_mpi_loop *loop), (loop)) \
	CALL(make_type, (int base, size_t extent, int blocks, int stride, int *starts, int *lengths), (base, extent, blocks, stride, starts, lengths)) \
	CALL(free_type, (void), ()) \
	CALL(grid, (int ranks, int dimensions, int *sides), (ranks, dimensions, sides)) \
	CALL(open_graph, (int in, int *sources, int out, int *destinations, int *weights), (in, sources, out, destinations, weights)) \
	CALL(close_graph, (void), ()) \
	CALL(open_window, (int kind, int sync, int peer, size_t size, void **base), (kind, sync, peer, size, base)) \
	CALL(own_window, (int rank, int own), (rank, own)) \
	CALL(close_window, (void), ()) \
	CALL(time, (gb_mpi_loop *loop, double *seconds, int n, int batch), (loop, seconds, n, batch))

typedef struct {
	// bind resolves the ABI's symbols and returns the name of one that is missing, or NULL.
	const char *(*bind)(void);
#define CALL(name, params, args) int (*name) params;
	GB_MPI_CALLS(CALL)
#undef CALL
} gb_mpi_abi;

extern const gb_mpi_abi *gb_mpi_in_use;

static inline const char *gb_mpi_bind(const gb_mpi_abi *abi) {
	gb_mpi_in_use = abi;
	return abi->bind();
}

#define CALL(name, params, args) \
	static inline int gb_mpi_##name params { return gb_mpi_in_use->name args; }
GB_MPI_CALLS(CALL)
#undef CALL

// These two take no handles, so they can be asked before the ABI is known, and before MPI_Init.
int gb_mpi_version(char *text);
int gb_mpi_standard_abi_major(void);

// gb_mpi_open_mpi_pml names the messaging layer that Open MPI has selected, or is empty.
const char *gb_mpi_open_mpi_pml(void);

#endif
