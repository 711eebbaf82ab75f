// A bare ping-pong of 8 bytes and a bare stream of 1 MiB, for LD_PRELOAD. They run inside
// MPI_Finalize, and so in the same launch as the program's own loops. BARE chooses one, and rank 0
// prints "bare" and its figure, in microseconds or MB/s.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WINDOW = 64, MIB = 1 << 20 };
static _Alignas(4096) char out[MIB], in[MIB];

static void ping_pong(int rank, int rounds) {
	for (int i = 0; i < rounds; i++) {
		if (rank == 0)
			MPI_Send(out, 8, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
		MPI_Recv(in, 8, MPI_CHAR, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
		if (rank == 1)
			MPI_Send(out, 8, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
	}
}

static void stream(int rank, int rounds) {
	MPI_Request requests[WINDOW];
	MPI_Status statuses[WINDOW];
	for (int i = 0; i < rounds; i++) {
		for (int j = 0; j < WINDOW; j++)
			if (rank == 0)
				MPI_Isend(out, MIB, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &requests[j]);
			else
				MPI_Irecv(in, MIB, MPI_CHAR, 0, 0, MPI_COMM_WORLD, &requests[j]);
		MPI_Waitall(WINDOW, requests, statuses);
		if (rank == 0)
			MPI_Recv(in, 1, MPI_CHAR, 1, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
		else
			MPI_Send(out, 1, MPI_CHAR, 0, 1, MPI_COMM_WORLD);
	}
}

int MPI_Finalize(void) {
	int rank, latency = strcmp(getenv("BARE"), "latency") == 0, rounds = latency ? 40000 : 12;
	void (*loop)(int, int) = latency ? ping_pong : stream;
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	memset(out, 1, MIB);
	loop(rank, rounds / 4);
	double start = MPI_Wtime();
	loop(rank, rounds);
	double each = (MPI_Wtime() - start) / rounds;
	if (rank == 0)
		printf("bare %g\n", latency ? each / 2 * 1e6 : WINDOW * (MIB / 1e6) / each);
	return PMPI_Finalize();
}
