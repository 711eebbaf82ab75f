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
#define INTS ((size_t)size / 4)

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

ACTIVE(shmem_putmem_nbi_overlapped, 0, shmem_putmem_nbi(in, out, size, peer); COMPUTE; shmem_quiet(); clock_gettime(CLOCK_MONOTONIC, &(struct timespec){0}))

// ON_WORD's word is PE 1's. In the contended loop that PE acts on it too, and its time does not count.
#define ON_WORD(name, ...) \
	static inline double name##_loop(char *out, char *in, int n, int both) { \
		const int mine = shmem_my_pe(); \
		long expected = 0; \
		double seconds = !mine || both ? WHOLE(__VA_ARGS__) : (line_up(), 0); \
		BARRIER(); \
		return mine ? 0 : seconds; \
	} \
	BARE(name) { return name##_loop(out, in, n, 0); } \
	BARE(name##_contended) { return name##_loop(out, in, n, 1); }
#define ATOMIC(type, name, complete, ...) ON_WORD(shmem_##type##_atomic_##name, shmem_##type##_atomic_##name(__VA_ARGS__, 1); complete)
#define BITWISE(type, op) \
	ATOMIC(u##type, op, shmem_quiet(), (unsigned type *)in, 0x5a) \
	ATOMIC(u##type, fetch_##op, , (unsigned type *)in, 0x5a)
#define ATOMICS(type) \
	BITWISE(type, and) BITWISE(type, or) BITWISE(type, xor) \
	ATOMIC(type, add, shmem_quiet(), (type *)in, 3) \
	ATOMIC(type, inc, shmem_quiet(), (type *)in) \
	ATOMIC(type, set, shmem_quiet(), (type *)in, i) \
	ATOMIC(type, fetch, , (type *)in) \
	ATOMIC(type, fetch_add, , (type *)in, 3) \
	ATOMIC(type, fetch_inc, , (type *)in) \
	ATOMIC(type, swap, , (type *)in, i) \
	ON_WORD(shmem_##type##_atomic_compare_swap, type old = shmem_##type##_atomic_compare_swap((type *)in, expected, expected + 1, 1); \
		expected = old + (old == expected))
ATOMICS(int)
ATOMICS(long)

BARE(shmem_barrier_all) { return WHOLE(BARRIER()); }

#if SHMEM_MAJOR_VERSION > 1 || SHMEM_MINOR_VERSION >= 5
ATOMIC(int, fetch_nbi, shmem_quiet(), (int *)out, (int *)in)
ATOMIC(long, fetch_nbi, shmem_quiet(), (long *)out, (long *)in)

// The signal is the last word before the destination, in the room that gobench leaves after the source.
#define SIGNAL (uint64_t *)in - 1, 1, SHMEM_SIGNAL_ADD
TRANSFER(shmem_putmem_signal, 1, shmem_quiet(), size, SIGNAL)
TRANSFER(shmem_putmem_signal_nbi, 1, shmem_quiet(), size, SIGNAL)
TRANSFER(shmem_long_put_signal, 1, shmem_quiet(), LONGS, SIGNAL)
TRANSFER(shmem_long_put_signal_nbi, 1, shmem_quiet(), LONGS, SIGNAL)

#define ON_TEAM(name, ...) BARE(name) { return APART(name(SHMEM_TEAM_WORLD, (void *)in, (void *)out, __VA_ARGS__)); }
#define COLLECTIVES(before, after, count) \
	ON_TEAM(before##broadcast##after, count, 0) \
	ON_TEAM(before##collect##after, count) \
	ON_TEAM(before##fcollect##after, count) \
	ON_TEAM(before##alltoall##after, count) \
	ON_TEAM(before##alltoalls##after, 1, STRIDE, count)
COLLECTIVES(shmem_, mem, size)
COLLECTIVES(shmem_int_, , INTS)
COLLECTIVES(shmem_long_, , LONGS)
ON_TEAM(shmem_float_sum_reduce, INTS)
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
#define COLLECTIVES(bits, count) \
	ON_SET(shmem_broadcast##bits, count, 0, BOTH) \
	ON_SET(shmem_collect##bits, count, BOTH) \
	ON_SET(shmem_fcollect##bits, count, BOTH) \
	ON_SET(shmem_alltoall##bits, count, BOTH) \
	ON_SET(shmem_alltoalls##bits, 1, STRIDE, count, BOTH)
COLLECTIVES(32, INTS)
COLLECTIVES(64, LONGS)
ON_SET(shmem_float_sum_to_all, INTS, BOTH, (float *)own->work)
ON_SET(shmem_long_sum_to_all, LONGS, BOTH, own->work)
#endif
