// What Go tells C about a timed loop, free of MPI's types. Loop in loop.go describes the fields.
#ifndef GOBENCH_MPI_LOOP_H
#define GOBENCH_MPI_LOOP_H

#include <stddef.h>
#include <stdint.h>

// The order matters: one-sided operations begin at GB_PUT, and collectives at GB_Barrier.
enum {
	GB_SEND,
	GB_PUT, GB_GET, GB_ACCUMULATE, GB_FETCH_AND_OP, GB_COMPARE_AND_SWAP,
#define COLLECTIVE(name, timing, params, args) GB_##name,
#include "collectives.h"
#undef COLLECTIVE
	GB_OPERATIONS,
};
enum { GB_CHAR, GB_SIGNED_CHAR, GB_INT, GB_FLOAT };
enum { GB_ONE_WAY, GB_PING_PONG, GB_BOTH_WAYS };
enum { GB_CREATE, GB_ALLOCATE, GB_DYNAMIC };
// Those from GB_FENCE on need the target's help.
enum { GB_LOCK, GB_LOCK_ALL, GB_FLUSH, GB_FLUSH_LOCAL, GB_FENCE, GB_PSCW };

// gb_mpi_pool is a ring of buffers. The next message lies `at` bytes from the base.
typedef struct {
	char *base;
	size_t stride, span, at;
} gb_mpi_pool;

typedef struct {
	int operation, datatype, count;
	gb_mpi_pool send, receive;
	int moves; // one of the pools has several buffers
	int rank, ranks;
	int timed; // this rank reads the clock

	int flow, peer, origin, messages, in_step;
	void *requests; // room for two for each message

	int root, root_step;
	const int *counts, *starts;

	int tests;
	// Nanoseconds: the computation after each start, and the sums over the call's operations.
	int64_t compute, starting, computing, testing, waiting;
} gb_mpi_loop;

// Soak in soak.go describes the fields. schedstat is the thread's open file of that name.
typedef struct {
	const char *data;
	char *in;
	int step, steps, small, large, large_count, peer, origin, schedstat;
	int64_t done, wrong;
} gb_mpi_soak;

#endif
