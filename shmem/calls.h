// What Go may call. A call that returns int gives the library's code, which is 0 for success.
#ifndef GOBENCH_SHMEM_CALLS_H
#define GOBENCH_SHMEM_CALLS_H

#include <stddef.h>
#include <stdint.h>

#include "../cgo/reduce.h"
#include "constants.h"

// bind.c

enum { GB_OPENMPI, GB_SANDIA, GB_SITE };

// gb_shmem_bind resolves what every version has, and returns a missing name or NULL.
const char *gb_shmem_bind(int maker);
// gb_shmem_release returns Open MPI's own version, such as "4.1.4", or NULL.
const char *gb_shmem_release(void);

// job.c

// GB_STAGE is the most bytes that one of the job's own collectives carries.
enum { GB_STAGE = 1 << 16 };

typedef struct {
	int me, pes, major, minor, teams;
	char name[GB_NAME_MAX];
	const char *missing; // a function that the reported version should have
	int no_heap;
} gb_shmem_start;

void gb_shmem_init(gb_shmem_start *start);
void gb_shmem_finalize(void);
void gb_shmem_abort(int code);
void *gb_shmem_align(size_t alignment, size_t bytes);
void gb_shmem_free(void *block);
void gb_shmem_sync(void);
int gb_shmem_reduce(double *values, int n, int op);
int gb_shmem_broadcast(void *data, int bytes);
// gb_shmem_offer makes bytes readable by gb_shmem_take, from the next gb_shmem_sync.
void gb_shmem_offer(const void *data, int bytes);
void gb_shmem_take(void *data, int bytes, int pe);

// barrier.c

void gb_shmem_time_barriers(double hz, double *seconds, int n);

// loops.c

enum {
	GB_PUT, GB_GET, GB_PUT_NBI, GB_GET_NBI, GB_PUT_SIGNAL, GB_PUT_SIGNAL_NBI, GB_IPUT, GB_IGET,
	GB_BROADCAST, GB_COLLECT, GB_FCOLLECT, GB_ALLTOALL, GB_ALLTOALLS, GB_REDUCE, GB_BARRIER_ALL,
	GB_ADD, GB_INC, GB_SET, GB_FETCH, GB_FETCH_NBI, GB_FETCH_ADD, GB_FETCH_INC, GB_SWAP, GB_COMPARE_SWAP,
	GB_AND, GB_OR, GB_XOR, GB_FETCH_AND, GB_FETCH_OR, GB_FETCH_XOR,
};

// gb_shmem_op is described by Operation, in loops.go.
typedef struct {
	int routine, width, target, lead_in;
	void *dest, *source, *work;
	size_t elements, stride, window, last_shift;
	uint64_t operand, fetched, swapped;
	int64_t compute, starting, computing, waiting; // nanoseconds; the sums are of this call's timed operations
} gb_shmem_op;

int gb_shmem_time(gb_shmem_op *op, double *seconds, int samples, int batch);

#endif
