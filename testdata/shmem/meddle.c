// A library for LD_PRELOAD that watches how OpenSHMEM is called, and spoils it as $SPOIL says:
//
//	short    large transfers and collectives move one element too few, and atomics go wrong
//	long     large transfers move one element too many
//	outage   transfers, collectives and atomics on other PEs deliver nothing; an atomic returns its last answer again
//	stall    one large transfer in 2000 takes 50 ms longer
//	offload  a large transfer is complete 2 ms after it began
//	barrier  shmem_barrier_all does not wait
//	full     shmem_align finds no room for large blocks
//
// An outage lasts while the program has $CALLS_LEFT set, and begins after that many calls. With $OUTAGE_AFTER set, so
// does the barrier's fault.
//
// Every argument of these functions is an integer or a pointer, so one signature serves for all.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

typedef long function(long, long, long, long, long, long, long, long, long);

#define WRAP(name, ...) \
	long shmem_##name(long a0, long a1, long a2, long a3, long a4, long a5, long a6, long a7, long a8) { \
		static function *real; \
		static long answer; \
		long a[] = {a0, a1, a2, a3, a4, a5, a6, a7, a8}, error = 0; \
		if (!real) \
			real = (function *)dlsym(RTLD_NEXT, "shmem_" #name); \
		__VA_ARGS__; \
		return answer = real(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8]) + error; \
	}

static int spoils(const char *how) {
	static const char *asked;
	if (!asked)
		asked = getenv("SPOIL") ? getenv("SPOIL") : "";
	return strcmp(asked, how) == 0;
}

static int me(void) {
	static int (*my_pe)(void);
	if (!my_pe)
		my_pe = (int (*)(void))dlsym(RTLD_NEXT, "shmem_my_pe");
	return my_pe();
}

// down counts a call against $CALLS_LEFT.
static int down(void) {
	const char *left = getenv("CALLS_LEFT");
	if (!left || atoi(left) == 0)
		return left != NULL;
	char fewer[16];
	snprintf(fewer, sizeof fewer, "%d", atoi(left) - 1);
	setenv("CALLS_LEFT", fewer, 1);
	return 0;
}

static int lost(void) { return spoils("outage") && down(); }

// The job's own messages are smaller than this.
static int large(long n) { return (int)n >= 5000; }

static long spoilt_count(long n) { return (int)n + large(n) * (spoils("long") - spoils("short")); }

static long pending, last_dest, least_window, most_window, overlaps, own_atomics, busy_sync, early_reuses, large_calls;

// A stretch is the transfers between two barriers.
static long stretch, last_stretch, transfers;

static void end_stretch(void) {
	if (stretch)
		last_stretch = stretch;
	stretch = 0;
}

static void transfer(long dest) {
	stretch++, transfers++;
	overlaps += pending++ > 0 && dest <= last_dest;
	last_dest = dest;
}

// Before a pair is timed, gets of a page find out its transport.
static int probes(const char *name, long n) { return n == 4096 && strcmp(name, "getmem") == 0; }

static struct timespec due;

static void offload(void) {
	clock_gettime(CLOCK_MONOTONIC, &due);
	due.tv_nsec += 2000000;
	due.tv_sec += due.tv_nsec / 1000000000, due.tv_nsec %= 1000000000;
}

static void quiet(void) {
	if (pending && due.tv_sec)
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
	if (pending > most_window)
		most_window = pending;
	if (pending && (!least_window || pending < least_window))
		least_window = pending;
	pending = 0;
}

static void use_sync(long sync) {
	early_reuses += sync == busy_sync;
	busy_sync = sync;
}

// The macros take the places of the count, the pSync array and the PE among the arguments.
#define TRANSFER(name, n) \
	WRAP(name, if (!probes(#name, a[n])) transfer(a[0]); \
		if (spoils("offload") && large(a[n])) offload(); \
		if (spoils("stall") && large(a[n]) && ++large_calls % 2000 == 0) usleep(50000); \
		if (lost()) return 0; a[n] = spoilt_count(a[n]))
#define ON_SET(name, n, sync) WRAP(name, use_sync(a[sync]); if (lost()) return 0; a[n] = spoilt_count(a[n]))
#define ON_TEAM(name, n) WRAP(name, if (lost()) return 0; a[n] = spoilt_count(a[n]))
#define ATOMIC(name, pe, fault) WRAP(name, own_atomics += (int)a[pe] == me(); if ((int)a[pe] != me() && lost()) return answer; if (spoils("short")) fault)

TRANSFER(putmem, 2) TRANSFER(putmem_nbi, 2) TRANSFER(long_put, 2) TRANSFER(long_put_nbi, 2)
TRANSFER(getmem, 2) TRANSFER(getmem_nbi, 2) TRANSFER(long_get, 2) TRANSFER(long_get_nbi, 2)
// With SPOIL=signal, a put delivers its data and adds nothing to its signal.
#define SIGNALS(name) WRAP(name, transfer(a[0]); if (lost()) return 0; a[2] = spoilt_count(a[2]); a[4] *= !spoils("signal"))
SIGNALS(putmem_signal) SIGNALS(putmem_signal_nbi) SIGNALS(long_put_signal) SIGNALS(long_put_signal_nbi)
TRANSFER(iput8, 4) TRANSFER(iget8, 4) TRANSFER(long_iput, 4) TRANSFER(long_iget, 4)

#define ON_SETS(bits) \
	ON_SET(broadcast##bits, 2, 7) ON_SET(collect##bits, 2, 6) ON_SET(fcollect##bits, 2, 6) \
	ON_SET(alltoall##bits, 2, 6) ON_SET(alltoalls##bits, 4, 8)
ON_SETS(32) ON_SETS(64) ON_SET(long_sum_to_all, 2, 7) ON_SET(float_sum_to_all, 2, 7)
WRAP(double_max_to_all, use_sync(a[7])) // the job's own

#define ON_TEAMS(before, after) \
	ON_TEAM(before##broadcast##after, 3) ON_TEAM(before##collect##after, 3) ON_TEAM(before##fcollect##after, 3) \
	ON_TEAM(before##alltoall##after, 3) ON_TEAM(before##alltoalls##after, 5)
ON_TEAMS(, mem) ON_TEAMS(int_, ) ON_TEAMS(long_, )
ON_TEAM(uchar_sum_reduce, 3) ON_TEAM(float_sum_reduce, 3) ON_TEAM(long_sum_reduce, 3)

#define BITWISE(type, op) ATOMIC(u##type##_atomic_##op, 2, a[1] ^= 15) ATOMIC(u##type##_atomic_fetch_##op, 2, error = 1)
#define ATOMICS(type) \
	BITWISE(type, and) BITWISE(type, or) BITWISE(type, xor) \
	ATOMIC(type##_atomic_add, 2, a[1]++) ATOMIC(type##_atomic_inc, 1, return 0) ATOMIC(type##_atomic_set, 2, a[1]--) \
	ATOMIC(type##_atomic_fetch, 1, error = 1) ATOMIC(type##_atomic_fetch_nbi, 2, return 0) \
	ATOMIC(type##_atomic_fetch_add, 2, error = 1) ATOMIC(type##_atomic_fetch_inc, 1, error = 1) \
	ATOMIC(type##_atomic_swap, 2, error = 1) ATOMIC(type##_atomic_compare_swap, 3, a[2]++)
ATOMICS(int) ATOMICS(long)

static int barriers_left_out;
WRAP(barrier_all, busy_sync = 0; end_stretch(); if (spoils("barrier") && (!getenv("OUTAGE_AFTER") || down()) && barriers_left_out++) return 0)
WRAP(sync_all, busy_sync = 0)
WRAP(quiet, quiet())
WRAP(align, if (spoils("full") && a[1] > 1 << 20) return 0)
WRAP(finalize, if (me() == 0) fprintf(stderr, "windows of %ld to %ld, %ld overlaps, %ld own atomics, %ld early reuses, %ld transfers, ends with %ld\n",
	least_window, most_window, overlaps, own_atomics, early_reuses, transfers, last_stretch))
