// Collective operations.

// begin makes the call. Only a non-blocking one sets the request.
INLINE int begin(gb_mpi_loop *l, MPI_Request *request) {
	void *out = l->send.base + l->send.at, *in = l->receive.base + l->receive.at;
	const int n = l->count, root = l->root, *counts = l->counts, *starts = l->starts;
	MPI_Datatype type = element;
	MPI_Comm all = mpi.COMM_WORLD;
	switch (l->operation) {
	case GB_BCAST:          return mpi.Bcast(l->rank == root ? out : in, n, type, root, all);
	case GB_REDUCE:         return mpi.Reduce(out, in, n, type, mpi.SUM, root, all);
	case GB_ALLREDUCE:      return mpi.Allreduce(out, in, n, type, mpi.SUM, all);
	case GB_REDUCE_SCATTER: return mpi.Reduce_scatter(out, in, counts, type, mpi.SUM, all);
	case GB_GATHER:         return mpi.Gather(out, n, type, in, n, type, root, all);
	case GB_GATHERV:        return mpi.Gatherv(out, n, type, in, counts, starts, type, root, all);
	case GB_SCATTER:        return mpi.Scatter(out, n, type, in, n, type, root, all);
	case GB_SCATTERV:       return mpi.Scatterv(out, counts, starts, type, in, n, type, root, all);
	case GB_ALLGATHER:      return mpi.Allgather(out, n, type, in, n, type, all);
	case GB_ALLGATHERV:     return mpi.Allgatherv(out, n, type, in, counts, starts, type, all);
	case GB_ALLTOALL:       return mpi.Alltoall(out, n, type, in, n, type, all);
	case GB_ALLTOALLV:      return mpi.Alltoallv(out, counts, starts, type, in, counts, starts, type, all);
	case GB_IBARRIER:       return mpi.Ibarrier(all, request);
	case GB_IBCAST:         return mpi.Ibcast(l->rank == root ? out : in, n, type, root, all, request);
	case GB_IALLREDUCE:     return mpi.Iallreduce(out, in, n, type, mpi.SUM, all, request);
	case GB_IALLTOALL:      return mpi.Ialltoall(out, n, type, in, n, type, all, request);
	}
	__builtin_trap();
}

// move_on steps to the next call's buffers and root.
INLINE void move_on(gb_mpi_loop *l) {
	next(l, &l->send);
	next(l, &l->receive);
	if ((l->root += l->root_step) == l->ranks)
		l->root = 0;
}

INLINE int world_barrier(gb_mpi_loop *l) { return mpi.Barrier(mpi.COMM_WORLD); }

INLINE int blocking(gb_mpi_loop *l) { return begin(l, NULL); }

INLINE int begin_and_wait(gb_mpi_loop *l) {
	MPI_Request request;
	TRY(begin(l, &request));
	return mpi.Wait(&request, mpi.STATUS_IGNORE);
}

static int call_world_barrier(int non_blocking) {
	gb_mpi_loop l = {.operation = GB_IBARRIER};
	return non_blocking ? begin_and_wait(&l) : world_barrier(&l);
}

// lap adds the time since the mark to a sum, and moves the mark.
INLINE void lap(int64_t *mark, int64_t *sum) {
	int64_t now = gb_now();
	*sum += now - *mark;
	*mark = now;
}

// overlapped keeps the core busy between start and wait, in equal stretches that each end with a test.
// Its phases share their readings of the clock, so they add up to the sample.
static int overlapped(gb_mpi_loop *l, double *seconds) {
	MPI_Request request;
	int stretches = l->tests ? l->tests : 1, done;
	int64_t stretch = l->compute / stretches;
	TRY(mpi.Barrier(mpi.COMM_WORLD));
	int64_t start = gb_now(), mark = start;
	TRY(begin(l, &request));
	lap(&mark, &l->starting);
	for (int i = 0; i < stretches; i++) {
		for (int64_t end = mark + stretch; mark < end;)
			lap(&mark, &l->computing);
		if (l->tests) {
			TRY(mpi.Test(&request, &done, mpi.STATUS_IGNORE));
			lap(&mark, &l->testing);
		}
	}
	TRY(mpi.Wait(&request, mpi.STATUS_IGNORE));
	lap(&mark, &l->waiting);
	*seconds += (mark - start) / 1e9;
	move_on(l);
	return 0;
}

static int time_collective(gb_mpi_loop l, samples s) {
#define BLOCKING(call) CASE(l.operation, GB_##call, one_by_one(&l, s, blocking, move_on))
#define STARTED(call) CASE(l.operation, GB_##call, one_by_one(&l, s, begin_and_wait, move_on))
	switch (l.operation) {
		BLOCKING(BCAST); BLOCKING(REDUCE); BLOCKING(ALLREDUCE); BLOCKING(REDUCE_SCATTER);
		BLOCKING(GATHER); BLOCKING(GATHERV); BLOCKING(SCATTER); BLOCKING(SCATTERV);
		BLOCKING(ALLGATHER); BLOCKING(ALLGATHERV); BLOCKING(ALLTOALL); BLOCKING(ALLTOALLV);
		STARTED(IBARRIER); STARTED(IBCAST); STARTED(IALLREDUCE); STARTED(IALLTOALL);
	}
	return back_to_back(&l, s, world_barrier);
}

static int time_overlap(gb_mpi_loop *l, samples s) {
	TRY(line_up());
	for (int i = 0; i < s.n; i++) {
		s.seconds[i] = 0;
		for (int j = 0; j < s.batch; j++)
			TRY(overlapped(l, &s.seconds[i]));
	}
	return 0;
}
