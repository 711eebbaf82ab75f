// Bare loops of barriers, for LD_PRELOAD: MPI's, or with -DSHMEM or -DGASPI those libraries'.
#if defined(SHMEM)
void shmem_barrier_all(void);
#define BARRIER() shmem_barrier_all()
#elif defined(GASPI)
int gaspi_barrier(unsigned char group, unsigned long timeout);
#define BARRIER() gaspi_barrier(0, ~0UL)
#define POLLED() while (gaspi_barrier(0, 0) != 0)
#else
#include <mpi.h>
#define BARRIER() MPI_Barrier(MPI_COMM_WORLD)
#define POLLED() \
	MPI_Request request; \
	MPI_Ibarrier(MPI_COMM_WORLD, &request); \
	for (int done = 0; !done;) \
		MPI_Test(&request, &done, MPI_STATUS_IGNORE)
#endif
#include "bare.h"

static inline long long ticks(void) {
#ifdef __x86_64__
	return __builtin_ia32_rdtsc();
#else
	long long count;
	__asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
	return count;
#endif
}

// A median of single barriers needs a reading of the counter after each.
BARE(barrier) {
	volatile long long readings[n];
	for (int i = 0; i < n; i++)
		readings[i] = 0;
	return WHOLE(BARRIER(); readings[i] = ticks());
}

// This one shows what that reading costs.
BARE(barrier_unread) { return WHOLE(BARRIER()); }

#ifdef POLLED
BARE(barrier_nb) { return WHOLE(POLLED()); }
#endif
