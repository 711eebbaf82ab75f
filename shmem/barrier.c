// The barrier benchmark's loop.
#include "../cgo/barrier.h"
#include "binding.h"

static int timed_barrier(void) {
	sh.barrier_all();
	return 0;
}

void gb_shmem_time_barriers(double hz, double *seconds, int n) { gb_time_barriers(timed_barrier, hz, seconds, n); }
