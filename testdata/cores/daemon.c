// A daemon that computes for BUSY ms and sleeps for REST ms. On SIGTERM it prints the percentage of the time for
// which it had a CPU, and its period in seconds. It ends by itself after ten minutes.
// Usage: daemon BUSY REST
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t ended;

static void end(int signal) { ended = signal; }

static double seconds(clockid_t clock) {
	struct timespec t;
	clock_gettime(clock, &t);
	return t.tv_sec + 1e-9 * t.tv_nsec;
}

int main(int argc, char **argv) {
	if (argc != 3)
		return 2;
	signal(SIGTERM, end);
	double start = seconds(CLOCK_MONOTONIC), now = start;
	long beats = 0;
	for (; !ended && now < start + 600; beats++, now = seconds(CLOCK_MONOTONIC)) {
		while (seconds(CLOCK_MONOTONIC) < now + 1e-3 * atof(argv[1])) {
		}
		usleep(1e3 * atof(argv[2]));
	}
	printf("%g %g\n", 100 * seconds(CLOCK_PROCESS_CPUTIME_ID) / (now - start), (now - start) / beats);
	return 0;
}
