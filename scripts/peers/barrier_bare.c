// Bare loops of barriers, for LD_PRELOAD: MPI's, or with -DSHMEM or -DGASPI those libraries'. They read
// no clock between barriers, so gobench's reading for each one counts against it.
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

BARE(barrier) { return WHOLE(BARRIER()); }

#ifdef POLLED
BARE(barrier_nb) { return WHOLE(POLLED()); }
#endif
