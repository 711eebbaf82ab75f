// The two ways to time an operation, and what all operations share.
#include "../cgo/monitor.h"

// A put over shared memory takes some 200 cycles, so a few branches around it would show in the figure.
// Each operation is therefore folded into a copy of the loop that times it, which works on a local
// gb_mpi_loop. A field that is set to the value that it already has becomes a constant in that copy.
#define INLINE static inline __attribute__((always_inline))
#define CASE(field, value, loop) \
	case value: \
		field = value; \
		return loop
#define EITHER(flag, loop) (flag ? (flag = 1, loop) : (flag = 0, loop))

typedef struct {
	double *seconds;
	int n, batch;
} samples;

// element is the datatype of the loop that is running.
static MPI_Datatype element;

// next returns a pool's next buffer, and moves on.
INLINE char *next(gb_mpi_loop *l, gb_mpi_pool *p) {
	if (!l->moves)
		return p->base;
	size_t at = p->at, after = at + p->stride;
	p->at = after < p->span ? after : after - p->span;
	return p->base + at;
}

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
		for (int left = s.batch; left > 0; left--)
			TRY(operate(l));
		if (l->timed) {
			int64_t now = gb_now();
			s.seconds[i] = (now - before) / 1e9;
			before = now;
		}
	}
	return 0;
}

// one_by_one puts an untimed barrier before each operation, so that none overlaps the next. The step to
// the next operation's arguments is untimed too.
INLINE int one_by_one(gb_mpi_loop *l, samples s, int (*operate)(gb_mpi_loop *), void (*step)(gb_mpi_loop *)) {
	TRY(line_up());
	for (int i = 0; i < s.n; i++) {
		int64_t spent = 0;
		for (int j = 0; j < s.batch; j++) {
			TRY(mpi.Barrier(mpi.COMM_WORLD));
			int64_t before = gb_now();
			TRY(operate(l));
			spent += gb_now() - before;
			if (step)
				step(l);
		}
		if (l->timed)
			s.seconds[i] = spent / 1e9;
	}
	return 0;
}
