// The loops that time the rows of collectives.h.

// describe_blocks sets the loop's datatype, and fills the arrays that only the w forms take.
static void describe_blocks(gb_mpi_loop *l) {
	element = datatype(l->datatype);
	for (int i = 0; i < l->blocks; i++) {
		((MPI_Datatype *)l->types)[i] = element;
		((MPI_Aint *)l->long_starts)[i] = l->starts[i];
	}
}

#define OR_IN_PLACE(buffer) (l->in_place ? mpi.IN_PLACE : buffer)
#define ROOT_IN_PLACE(buffer) (l->in_place && l->rank == root ? mpi.IN_PLACE : buffer)

// begin makes the call in the loop's form. A blocking one does not set the request.
INLINE int begin(gb_mpi_loop *l, MPI_Request *request) {
	void *out = l->send.base + l->send.at, *in = l->receive.base + l->receive.at;
	const int n = l->count, root = l->root, *counts = l->counts, *starts = l->starts;
	MPI_Datatype type = element;
	MPI_Comm all = mpi.COMM_WORLD;
	switch (l->operation) {
#define COLLECTIVE(Name, name, timing, params, args) \
	case GB_##Name: \
		if (l->form == GB_BLOCKING) \
			return mpi.Name args; \
		return l->form == GB_NON_BLOCKING ? mpi.I##name(SPREAD args, request) : mpi.Name##_init(SPREAD args, mpi.INFO_NULL, request);
#include "collectives.h"
#undef COLLECTIVE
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

INLINE int blocking(gb_mpi_loop *l) { return begin(l, NULL); }

INLINE int begin_and_wait(gb_mpi_loop *l) {
	MPI_Request request;
	TRY(begin(l, &request));
	return mpi.Wait(&request, mpi.STATUS_IGNORE);
}

// lap adds the time since the mark to a sum, and moves the mark.
INLINE void lap(int64_t *mark, int64_t *sum) {
	int64_t now = gb_now();
	*sum += now - *mark;
	*mark = now;
}

// overlapped keeps the core busy between start and wait, in equal stretches that each end with a test.
// Its phases share their readings of the clock, so they add up to the sample.
INLINE int overlapped(gb_mpi_loop *l, double *seconds) {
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

// The ways in which the blocking form of a row of collectives.h can be timed.
#define BACK_TO_BACK back_to_back(&l, s, blocking)
#define ONE_BY_ONE one_by_one(&l, s, blocking, move_on)

static int time_collective(gb_mpi_loop l, samples s) {
	switch (l.operation) {
#define COLLECTIVE(Name, name, timing, params, args) \
	CASE(l.operation, GB_##Name, \
		l.form == GB_BLOCKING ? (l.form = GB_BLOCKING, timing) : (l.form = GB_NON_BLOCKING, one_by_one(&l, s, begin_and_wait, move_on)));
#include "collectives.h"
#undef COLLECTIVE
	}
	__builtin_trap();
}

// overlap_each adds up the phases in its copy of the loop, and hands the sums to the caller's.
INLINE int overlap_each(gb_mpi_loop *l, samples s, gb_mpi_loop *sums) {
	TRY(line_up());
	for (int i = 0; i < s.n; i++) {
		s.seconds[i] = 0;
		for (int j = 0; j < s.batch; j++)
			TRY(overlapped(l, &s.seconds[i]));
	}
	sums->starting = l->starting, sums->computing = l->computing, sums->testing = l->testing, sums->waiting = l->waiting;
	return 0;
}

static int time_overlap(gb_mpi_loop *loop, samples s) {
	gb_mpi_loop l = *loop;
	l.form = GB_NON_BLOCKING;
	switch (l.operation) {
#define COLLECTIVE(Name, name, timing, params, args) CASE(l.operation, GB_##Name, overlap_each(&l, s, loop));
#include "collectives.h"
#undef COLLECTIVE
	}
	__builtin_trap();
}
