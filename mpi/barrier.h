// The barrier benchmarks' loops. Included by binding.h, once per ABI.
#include "../cgo/barrier.h"

static int timed_barrier(void) { return mpi.Barrier(mpi.COMM_WORLD); }

static int call_time_barriers(double hz, double *seconds, int n) { return gb_time_barriers(timed_barrier, hz, seconds, n); }

static int poll_barrier(int first, int *done) {
	static MPI_Request request;
	if (first)
		TRY(mpi.Ibarrier(mpi.COMM_WORLD, &request));
	return mpi.Test(&request, done, mpi.STATUS_IGNORE);
}

static int call_poll_barriers(double hz, int64_t work, double *inside, double *elapsed, double *polls, int n) {
	return gb_poll_barriers(poll_barrier, hz, work, inside, elapsed, polls, n);
}
