// The clock of every timed C loop. It is the one that Go's monotonic readings use.
#ifndef GOBENCH_CLOCK_H
#define GOBENCH_CLOCK_H

#include <stdint.h>
#include <time.h>

// gb_now returns nanoseconds since an arbitrary moment.
static inline int64_t gb_now(void) {
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return (int64_t)t.tv_sec * 1000000000 + t.tv_nsec;
}

#endif
