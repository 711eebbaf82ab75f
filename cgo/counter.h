// The processor's cycle counter, for operations that are too short to time singly with the clock.
#ifndef GOBENCH_COUNTER_H
#define GOBENCH_COUNTER_H

#include "clock.h"

// gb_counter reads the counter, without waiting for the instructions before it.
static inline int64_t gb_counter(void) {
#if defined(__x86_64__)
	return (int64_t)__builtin_ia32_rdtsc();
#elif defined(__aarch64__)
	int64_t ticks;
	__asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
	return ticks;
#else
	return gb_now();
#endif
}

// gb_settle keeps a reading of the counter from overtaking the instructions before it.
static inline void gb_settle(void) {
#if defined(__x86_64__)
	__asm__ volatile("lfence" ::: "memory");
#elif defined(__aarch64__)
	__asm__ volatile("isb" ::: "memory");
#endif
}

// gb_ticks reads the counter or, if its frequency is given as 0, the clock.
static inline int64_t gb_ticks(double hz) {
	if (hz == 0)
		return gb_now();
	gb_settle();
	return gb_counter();
}

// gb_tick_seconds is the length of one of gb_ticks' ticks.
static inline double gb_tick_seconds(double hz) { return hz == 0 ? 1e-9 : 1 / hz; }

#endif
