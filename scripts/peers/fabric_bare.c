// The loops of mpi_ring, mpi_bisection and mpi_congestion on two ranks, as a C program would have them.
#include <mpi.h>

#define BARRIER() MPI_Barrier(MPI_COMM_WORLD)
#include "bare.h"

static int peer(void) {
	int rank;
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	return 1 - rank;
}

#define EXCHANGE(messages) ({ \
	MPI_Request requests[2 * messages]; \
	for (int m = 0; m < messages; m++) \
		MPI_Irecv(in + m * stride, size, MPI_CHAR, other, 0, MPI_COMM_WORLD, &requests[m]); \
	for (int m = 0; m < messages; m++) \
		MPI_Isend(out + m * stride, size, MPI_CHAR, other, 0, MPI_COMM_WORLD, &requests[messages + m]); \
	MPI_Waitall(2 * messages, requests, MPI_STATUSES_IGNORE); \
})

// EACH reads the clock after every operation, as a percentile needs. The first operation is not timed.
#define EACH(...) ({ \
	line_up(); \
	__VA_ARGS__; \
	double start = now(), last = start; \
	for (int i = 0; i < n; i++) { \
		__VA_ARGS__; \
		last = now(); \
	} \
	(last - start) / n; \
})

BARE(ring) {
	int other = peer(), stride = (size + 63) / 64 * 64;
	return EACH(EXCHANGE(2));
}

BARE(bisection) {
	int other = peer(), stride = (size + 63) / 64 * 64;
	return APART(EXCHANGE(8));
}

BARE(sum) { return EACH(MPI_Allreduce(out, in, size / sizeof(int), MPI_INT, MPI_SUM, MPI_COMM_WORLD)); }
