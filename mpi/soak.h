// The soak's loop. Included by binding.h, once per ABI. Soak in soak.go describes it.
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

// soak_turns is how the kernel has treated this thread so far, in nanoseconds.
typedef struct {
	int64_t wall, running, waiting;
	long sleeps;
} soak_turns;

static soak_turns read_turns(int schedstat) {
	struct timespec running;
	struct rusage usage;
	char text[96] = {0}, *second;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &running);
	soak_turns t = {.wall = gb_now(), .running = (int64_t)running.tv_sec * 1000000000 + running.tv_nsec};
	if (pread(schedstat, text, sizeof text - 1, 0) > 0 && (second = strchr(text, ' ')))
		t.waiting = strtoll(second, NULL, 10);
	getrusage(RUSAGE_THREAD, &usage);
	t.sleeps = usage.ru_nvcsw;
	return t;
}

// held_back is the time for which the thread could have run, and did not. If it never slept, that is all the time
// off its CPU, which includes what a hypervisor took.
static int64_t held_back(soak_turns before, soak_turns after) {
	int64_t waited = after.waiting - before.waiting, off = after.wall - before.wall - (after.running - before.running);
	return after.sleeps == before.sleeps && off > waited ? off : waited;
}

static int call_soak_burst(gb_mpi_soak *s, double *seconds, double *held, int n) {
	soak_turns before = read_turns(s->schedstat);
	for (int i = 0; i < n; i++) {
		const char *data = s->data + s->done++ % s->steps * s->step;
		int bytes = i < n - s->large_count ? s->small : s->large;
		int64_t start = gb_now();
		if (s->origin)
			TRY(mpi.Send(data, bytes, mpi.CHAR, s->peer, TAG_DATA, mpi.COMM_WORLD));
		TRY(mpi.Recv(s->in, bytes, mpi.CHAR, s->peer, TAG_DATA, mpi.COMM_WORLD, mpi.STATUS_IGNORE));
		if (!s->origin)
			TRY(mpi.Send(data, bytes, mpi.CHAR, s->peer, TAG_DATA, mpi.COMM_WORLD));
		seconds[i] = (gb_now() - start) / 1e9;
		s->wrong += memcmp(s->in, data, bytes) != 0;
		soak_turns after = read_turns(s->schedstat);
		held[i] = held_back(before, after) / 1e9;
		before = after;
	}
	return 0;
}
