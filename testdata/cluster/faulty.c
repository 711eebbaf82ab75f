// A PMPI library for LD_PRELOAD, which makes the rank $FAULTY_RANK rarely fail. Of the blocking calls with 1 KiB or more,
// every $FLIP_EVERY-th receive gets one bit changed, and every $STALL_EVERY-th send sleeps for 50 ms.
#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>

static int due(const char *variable, long *calls, int count) {
	int rank;
	PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
	const char *every = getenv(variable);
	return every && rank == atoi(getenv("FAULTY_RANK")) && count >= 1024 && ++*calls % atol(every) == 0;
}

int MPI_Send(const void *out, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
	static long calls;
	if (due("STALL_EVERY", &calls, count))
		usleep(50000);
	return PMPI_Send(out, count, type, to, tag, comm);
}

int MPI_Recv(void *in, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm, MPI_Status *status) {
	static long calls;
	int code = PMPI_Recv(in, count, type, from, tag, comm, status);
	if (due("FLIP_EVERY", &calls, count))
		((char *)in)[count - 1] ^= 4;
	return code;
}
