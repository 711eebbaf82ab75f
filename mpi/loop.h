// What Go tells C about a timed loop, free of MPI's types. Loop in loop.go describes the fields.
#ifndef GOBENCH_MPI_LOOP_H
#define GOBENCH_MPI_LOOP_H

#include <stddef.h>
#include <stdint.h>

// The order matters: one-sided operations begin at GB_PUT, and collectives at GB_Barrier.
enum {
	GB_SEND,
	GB_PUT, GB_GET, GB_ACCUMULATE, GB_FETCH_AND_OP, GB_COMPARE_AND_SWAP, GB_GET_ACCUMULATE,
#define COLLECTIVE(Name, name, timing, params, args) GB_##Name,
#include "collectives.h"
#undef COLLECTIVE
	GB_OPERATIONS,
};
// Those from GB_PERSISTENT on keep their requests.
enum { GB_BLOCKING, GB_NON_BLOCKING, GB_PERSISTENT, GB_PARTITIONED };
enum { GB_CHAR, GB_SIGNED_CHAR, GB_INT, GB_FLOAT, GB_DERIVED };
enum { GB_MOST_THREADS = 128 };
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
	int operation, form, datatype, count;
	gb_mpi_pool send, receive;
	int moves; // one of the pools has several buffers
	int rank, ranks;
	int timed; // this rank reads the clock

	int flow, peer, origin, messages, in_step;
	void *requests; // room for two for each message
	// Persistent requests, and the tags of threads, repeat after a ring of messages. The next has this turn.
	int ring, turn;
	int partitions;

	int peer_count, threads;
	const int *peers, *cpus;
	size_t block; // bytes from one peer's message to the next one's

	int root, root_step, in_place;
	int blocks; // elements in each of these arrays
	const int *counts, *starts;
	void *types, *long_starts; // room for describe_blocks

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
