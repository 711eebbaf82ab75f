// The two ways to time an operation, and what all operations share.
#include "../cgo/monitor.h"

// INLINE lets the compiler fold an operation into the loop that times it.
#define INLINE static inline __attribute__((always_inline))

typedef struct {
	double *seconds;
	int n, batch;
} samples;

// element is the datatype of the loop that is running.
static MPI_Datatype element;

static MPI_Datatype datatype(int which) {
	MPI_Datatype types[] = {[GB_CHAR] = mpi.CHAR, [GB_SIGNED_CHAR] = mpi.SIGNED_CHAR, [GB_INT] = mpi.INT, [GB_FLOAT] = mpi.FLOAT};
	return types[which];
}

// take returns the offset of a pool's next buffer, and moves on.
INLINE size_t take(gb_mpi_pool *p) {
	size_t at = p->at, after = at + p->stride;
	p->at = after < p->span ? after : 0;
	return at;
}

INLINE char *next(gb_mpi_pool *p) { return p->base + take(p); }

// line_up starts all ranks together, and keeps the Go code before a call out of its first sample.
static int line_up(void) {
	gb_outwait_monitor();
	return mpi.Barrier(control);
}

// back_to_back reads the clock once a batch. No time goes uncounted.
INLINE int back_to_back(gb_mpi_loop *l, samples s, int (*operate)(gb_mpi_loop *)) {
	TRY(line_up());
	int64_t before = gb_now();
	for (int i = 0; i < s.n; i++) {
		for (int j = 0; j < s.batch; j++)
			TRY(operate(l));
		if (l->timed) {
			int64_t now = gb_now();
			s.seconds[i] = (now - before) / 1e9;
			before = now;
		}
	}
	return 0;
}

// one_by_one puts an untimed barrier before each operation, so that none overlaps the next.
INLINE int one_by_one(gb_mpi_loop *l, samples s, int (*operate)(gb_mpi_loop *)) {
	TRY(line_up());
	for (int i = 0; i < s.n; i++) {
		int64_t spent = 0;
		for (int j = 0; j < s.batch; j++) {
			TRY(mpi.Barrier(mpi.COMM_WORLD));
			int64_t before = gb_now();
			TRY(operate(l));
			spent += gb_now() - before;
		}
		if (l->timed)
			s.seconds[i] = spent / 1e9;
	}
	return 0;
}
