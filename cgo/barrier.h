// The timed barrier loops of every runtime. A binding passes its own static functions, which the
// compiler then calls directly. They return the library's code, 0 for success, and so do the loops.
// hz is the counter's frequency, as gb_ticks takes it. The first barrier of a call finds the ranks out of
// step, so its figures are for the caller to drop.
#ifndef GOBENCH_BARRIER_H
#define GOBENCH_BARRIER_H

#include <errno.h>

#include "counter.h"
#include "monitor.h"

#define GB_LOOP static inline __attribute__((always_inline)) int

// gb_time_barriers times n barriers one by one. A reading ends one sample and begins the next, so the
// samples add up to the whole time, and each carries the cost of one reading. What an early reading
// takes from one sample the next one gains, so the readings need no fence.
GB_LOOP gb_time_barriers(int (*barrier)(void), double hz, double *seconds, int n) {
	double tick = gb_tick_seconds(hz);
	gb_outwait_monitor();
	int64_t before = gb_ticks(hz);
	for (int i = 0; i < n; i++) {
		int code = barrier();
		int64_t after = hz == 0 ? gb_now() : gb_counter();
		if (code != 0)
			return code;
		seconds[i] = (double)(after - before) * tick;
		before = after;
	}
	return 0;
}

static inline void gb_sleep(int64_t nanoseconds) {
	struct timespec left = {nanoseconds / 1000000000, nanoseconds % 1000000000};
	while (nanosleep(&left, &left) != 0 && errno == EINTR) {
	}
}

// gb_poll_barriers polls n barriers to their ends, and sleeps for `work` nanoseconds between polls.
// poll starts a barrier if `first` is set, and tests it in any case. For each barrier the loop stores
// the seconds inside poll, the seconds from start to end, and the number of polls. Without work it reads
// the counter only at the ends: the barrier would go on during other readings, and no sample would have that time.
GB_LOOP gb_poll_barriers(int (*poll)(int first, int *done), double hz, int64_t work, double *inside, double *elapsed, double *polls, int n) {
	double tick = gb_tick_seconds(hz);
	gb_outwait_monitor();
	for (int i = 0; i < n; i++) {
		int64_t start = gb_ticks(hz), before = start, after, sum = 0, count = 0;
		for (;;) {
			int done = 0, code = poll(count == 0, &done);
			if (code != 0)
				return code;
			count++;
			if (!done && work == 0)
				continue;
			after = gb_ticks(hz);
			sum += after - before;
			if (done)
				break;
			gb_sleep(work);
			before = gb_ticks(hz);
		}
		inside[i] = (double)sum * tick;
		elapsed[i] = (double)(after - start) * tick;
		polls[i] = (double)count;
	}
	return 0;
}

#undef GB_LOOP

#endif
