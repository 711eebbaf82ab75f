// A ping-pong whose round trips are dealt in turn to the threads of each rank. A round trip's tag tells
// which two threads it is for.
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>

typedef struct {
	gb_mpi_loop loop;
	samples samples;
	int number, code;
	pthread_t thread;
} worker;

static atomic_int workers_ready, workers_go;

// take_every makes a pool give every nth buffer, from the one that is `first` ahead.
static void take_every(gb_mpi_pool *p, int first, int n) {
	p->at = (p->at + first * p->stride) % p->span;
	p->stride = n * p->stride % p->span;
}

static int take_turns(gb_mpi_loop l, samples s, int number) {
	const int first = (number + l.threads - l.turn % l.threads) % l.threads;
	take_every(&l.send, first, l.threads);
	take_every(&l.receive, first, l.threads);
	l.moves = 1;

	atomic_fetch_add(&workers_ready, 1);
	while (number == 0 ? workers_ready < l.threads : !workers_go)
		sched_yield();
	if (number == 0) {
		int code = line_up();
		workers_go = 1;
		TRY(code);
	}

	int turn = (l.turn + first) % l.ring, left = s.batch, sample = first;
	int64_t before = gb_now();
	for (int64_t i = first, end = (int64_t)s.n * s.batch; i < end; i += l.threads) {
		const int tag = TAG_THREADS + turn;
		if (l.origin)
			TRY(mpi.Send(next(&l, &l.send), l.count, element, l.peer, tag, mpi.COMM_WORLD));
		TRY(mpi.Recv(next(&l, &l.receive), l.count, element, l.peer, tag, mpi.COMM_WORLD, mpi.STATUS_IGNORE));
		if (!l.origin)
			TRY(mpi.Send(next(&l, &l.send), l.count, element, l.peer, tag, mpi.COMM_WORLD));
		if ((turn += l.threads) >= l.ring)
			turn -= l.ring;
		if (l.origin && --left == 0) {
			int64_t now = gb_now();
			s.seconds[sample] = (now - before) / 1e9;
			before = now, left = s.batch, sample += l.threads;
		}
	}
	return 0;
}

static void *work(void *given) {
	worker *w = given;
	w->code = take_turns(w->loop, w->samples, w->number);
	return NULL;
}

// start_worker returns an errno. Signals are left to Go's threads.
static int start_worker(worker *w, int cpu) {
	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	int code = pthread_create(&w->thread, NULL, work, w);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (code != 0 || cpu < 0)
		return code;
	cpu_set_t set[cpu / CPU_SETSIZE + 1];
	CPU_ZERO_S(sizeof set, set);
	CPU_SET_S(cpu, sizeof set, set);
	return pthread_setaffinity_np(w->thread, sizeof set, set);
}

// After a failure the job ends, so threads that wait for the failed one are left as they are.
static int time_threads(gb_mpi_loop *l, samples s) {
	static worker workers[GB_MOST_THREADS];
	workers_ready = -1; // until all are pinned
	workers_go = 0;
	for (int i = 0; i < l->threads; i++) {
		workers[i] = (worker){*l, s, i};
		TRY(-start_worker(&workers[i], l->cpus[i]));
	}
	atomic_fetch_add(&workers_ready, 1);
	for (int i = 0; i < l->threads; i++) {
		TRY(-pthread_join(workers[i].thread, NULL));
		TRY(workers[i].code);
	}
	return 0;
}
