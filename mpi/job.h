// Start-up and the job's own collectives. Included by binding.h, once per ABI.

// control carries the job's own traffic, which so can never match a benchmark's on MPI_COMM_WORLD.
static MPI_Comm control;

// threads says whether several threads will call the library at once, and then whether they may.
static int call_init(int *threads, int *rank, int *size) {
	// The process has other threads, but only the main one calls MPI. That is MPI_THREAD_FUNNELED, yet
	// at any level above MPI_THREAD_SINGLE Open MPI takes locks, which add a third to its latency.
	// Applications and OSU's programs do not pay that, so the lower level is asked for on purpose.
	int provided;
	TRY(mpi.Init_thread(NULL, NULL, *threads ? mpi.THREAD_MULTIPLE : mpi.THREAD_SINGLE, &provided));
	*threads = provided == mpi.THREAD_MULTIPLE;
	TRY(mpi.Comm_set_errhandler(mpi.COMM_WORLD, mpi.ERRORS_RETURN));
	// From MPI 4 on, a call without a communicator or window raises its errors here.
	TRY(mpi.Comm_set_errhandler(mpi.COMM_SELF, mpi.ERRORS_RETURN));
	TRY(mpi.Comm_dup(mpi.COMM_WORLD, &control));
	TRY(mpi.Comm_rank(control, rank));
	return mpi.Comm_size(control, size);
}

static int call_finalize(void) {
	TRY(mpi.Comm_free(&control));
	return mpi.Finalize();
}

static int call_abort(int code) { return mpi.Abort(mpi.COMM_WORLD, code); }

static int call_error_text(int code, char *text) {
	int length;
	return mpi.Error_string(code, text, &length);
}

static int call_barrier(void) { return mpi.Barrier(control); }

static int call_reduce(double *values, int n, int op) {
	MPI_Op ops[] = {[GB_SUM] = mpi.SUM, [GB_MIN] = mpi.MIN, [GB_MAX] = mpi.MAX};
	return mpi.Allreduce(mpi.IN_PLACE, values, n, mpi.DOUBLE, ops[op], control);
}

static int call_broadcast(void *data, int n) { return mpi.Bcast(data, n, mpi.BYTE, 0, control); }

static int call_gather(void *mine, int n, void *all, int *counts, int *starts) {
	return mpi.Gatherv(mine, n, mpi.BYTE, all, counts, starts, mpi.BYTE, 0, control);
}
