// A bare loop for each OpenSHMEM benchmark, for LD_PRELOAD. A loop is named after the function that it
// calls, and a transfer's also after the type of test.
#include <shmem.h>

#define BARRIER() shmem_barrier_all()
#include "bare.h"

// These are gobench's defaults.
enum { WINDOW = 64, STRIDE = 10 };

// ACTIVE is a loop for PE 0, or for both. The other waits inside the library, which may need its help.
#define ACTIVE(name, both, ...) \
	BARE(name) { \
		const int peer = 1 - shmem_my_pe(); \
		double seconds = peer || both ? WHOLE(__VA_ARGS__) : (line_up(), 0); \
		BARRIER(); \
		return seconds; \
	}

#define MANY(stride, call) \
	for (char *to = in, *from = out; to < in + WINDOW * size; to += size, from += size * stride) \
		call
#define TRANSFER(name, stride, complete, ...) \
	ACTIVE(name##_latency, 0, name((void *)in, (void *)out, __VA_ARGS__, peer); complete) \
	ACTIVE(name##_bw, 0, MANY(stride, name((void *)to, (void *)from, __VA_ARGS__, peer)); complete) \
	ACTIVE(name##_bibw, 1, MANY(stride, name((void *)to, (void *)from, __VA_ARGS__, peer)); complete)
#define LONGS ((size_t)size / 8)

TRANSFER(shmem_putmem, 1, shmem_quiet(), size)
TRANSFER(shmem_getmem, 1, , size)
TRANSFER(shmem_putmem_nbi, 1, shmem_quiet(), size)
TRANSFER(shmem_getmem_nbi, 1, shmem_quiet(), size)
TRANSFER(shmem_iput8, STRIDE, shmem_quiet(), 1, STRIDE, size)
TRANSFER(shmem_iget8, STRIDE, , 1, STRIDE, size)
TRANSFER(shmem_long_put, 1, shmem_quiet(), LONGS)
TRANSFER(shmem_long_get, 1, , LONGS)
TRANSFER(shmem_long_put_nbi, 1, shmem_quiet(), LONGS)
TRANSFER(shmem_long_get_nbi, 1, shmem_quiet(), LONGS)
TRANSFER(shmem_long_iput, STRIDE, shmem_quiet(), 1, STRIDE, LONGS)
TRANSFER(shmem_long_iget, STRIDE, , 1, STRIDE, LONGS)

#define ATOMIC(type, name, complete, ...) ACTIVE(shmem_##type##_atomic_##name, 0, shmem_##type##_atomic_##name(__VA_ARGS__, peer); complete)
// The word of a compare-and-swap starts at 0, so that each succeeds, as gobench's do.
#define ATOMICS(type) \
	ATOMIC(type, add, shmem_quiet(), (type *)in, 3) \
	ATOMIC(type, inc, shmem_quiet(), (type *)in) \
	ATOMIC(type, set, shmem_quiet(), (type *)in, i) \
	ATOMIC(type, fetch, , (type *)in) \
	ATOMIC(type, fetch_add, , (type *)in, 3) \
	ATOMIC(type, fetch_inc, , (type *)in) \
	ATOMIC(type, swap, , (type *)in, i) \
	ACTIVE(type##_swaps, 0, shmem_##type##_atomic_compare_swap((type *)in, i, i + 1, peer)) \
	BARE(shmem_##type##_atomic_compare_swap) { return *(type *)in = 0, bare_##type##_swaps(out, in, size, n); }
ATOMICS(int)
ATOMICS(long)

BARE(shmem_barrier_all) { return WHOLE(BARRIER()); }

#if SHMEM_MAJOR_VERSION > 1 || SHMEM_MINOR_VERSION >= 5
ATOMIC(int, fetch_nbi, shmem_quiet(), (int *)out, (int *)in)
ATOMIC(long, fetch_nbi, shmem_quiet(), (long *)out, (long *)in)

#define ON_TEAM(name, ...) BARE(name) { return APART(name(SHMEM_TEAM_WORLD, (void *)in, (void *)out, __VA_ARGS__)); }
#define COLLECTIVES(before, after, count) \
	ON_TEAM(before##broadcast##after, count, 0) \
	ON_TEAM(before##collect##after, count) \
	ON_TEAM(before##fcollect##after, count) \
	ON_TEAM(before##alltoall##after, count) \
	ON_TEAM(before##alltoalls##after, 1, STRIDE, count)
COLLECTIVES(shmem_, mem, size)
COLLECTIVES(shmem_long_, , LONGS)
ON_TEAM(shmem_long_sum_reduce, LONGS)
#else
// A preloaded library's own data is not symmetric.
static struct {
	long sync[SHMEM_SYNC_SIZE], work[1 << 13];
} *own;

static long *new_sync(void) {
	if (!own)
		own = shmem_align(64, sizeof *own);
	BARRIER();
	for (int i = 0; i < SHMEM_SYNC_SIZE; i++)
		own->sync[i] = SHMEM_SYNC_VALUE;
	return own->sync;
}

#define ON_SET(name, ...) \
	BARE(name) { \
		long *sync = new_sync(); \
		return APART(name((void *)in, (void *)out, __VA_ARGS__, sync)); \
	}
#define BOTH 0, 0, 2
ON_SET(shmem_broadcast64, LONGS, 0, BOTH)
ON_SET(shmem_collect64, LONGS, BOTH)
ON_SET(shmem_fcollect64, LONGS, BOTH)
ON_SET(shmem_alltoall64, LONGS, BOTH)
ON_SET(shmem_alltoalls64, 1, STRIDE, LONGS, BOTH)
ON_SET(shmem_long_sum_to_all, LONGS, BOTH, own->work)
#endif
