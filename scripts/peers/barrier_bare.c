// A bare loop of barriers with a pair of counter readings around each, for LD_PRELOAD. It runs as the
// library is finalised, and so in the same launch as the program's own loop. Rank 0 prints "bare" and
// its median in microseconds. It is for MPI, or with -DSHMEM for OpenSHMEM.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef SHMEM
int shmem_my_pe(void);
void shmem_barrier_all(void), pshmem_finalize(void);
#define BARRIER() shmem_barrier_all()
#else
#include <mpi.h>
#define BARRIER() MPI_Barrier(MPI_COMM_WORLD)
#endif

enum { COUNT = 1000 };

static long long ticks(void) {
#ifdef __x86_64__
	return __builtin_ia32_rdtsc();
#else
	long long now;
	__asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(now));
	return now;
#endif
}

static double microseconds(void) {
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return 1e6 * t.tv_sec + 1e-3 * t.tv_nsec;
}

static int ascending(const void *a, const void *b) { return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b); }

static void measure(int rank) {
	double samples[COUNT] = {0}, start = microseconds();
	long long first = ticks();
	while (microseconds() < start + 10000) {
	}
	double tick = (microseconds() - start) / (ticks() - first);
	BARRIER();
	for (int i = 0; i < COUNT; i++) {
		long long before = ticks();
		BARRIER();
		samples[i] = tick * (ticks() - before);
	}
	qsort(samples, COUNT, sizeof *samples, ascending);
	if (rank == 0)
		printf("bare %f\n", samples[COUNT / 2]);
	fflush(stdout);
}

#ifdef SHMEM
void shmem_finalize(void) {
	measure(shmem_my_pe());
	pshmem_finalize();
}
#else
int MPI_Finalize(void) {
	int rank;
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	measure(rank);
	return PMPI_Finalize();
}
#endif
