// A PMPI library for LD_PRELOAD. It names each MPI call that is given a buffer in Go's memory, and at the
// end says how many buffers it has seen.
#include <mpi.h>
#include <stdio.h>

#include "../go_heap.h"

static long seen;

static void look(const char *call, const void *buffer) {
	seen++;
	if (in_go_heap(buffer))
		fprintf(stderr, "Go's memory reached MPI_%s at %p, near %s\n", call, buffer, getenv("TEST_GO_HEAP"));
}

int MPI_Finalize(void) {
	if (getenv("TEST_GO_HEAP"))
		fprintf(stderr, "%ld buffers seen\n", seen);
	return PMPI_Finalize();
}

// The parameters are a to l, of which two, or one named twice, are buffers.
#define WATCH(call, first, second, parameters, ...) \
	int MPI_##call parameters { \
		look(#call, first); \
		look(#call, second); \
		return PMPI_##call(__VA_ARGS__); \
	}
typedef const void *Out;
typedef void *In;
typedef const int *Ints;
typedef MPI_Datatype Type;
typedef MPI_Comm Comm;

WATCH(Send, a, a, (Out a, int b, Type c, int d, int e, Comm f), a, b, c, d, e, f)
WATCH(Recv, a, a, (In a, int b, Type c, int d, int e, Comm f, MPI_Status *g), a, b, c, d, e, f, g)
WATCH(Isend, a, a, (Out a, int b, Type c, int d, int e, Comm f, MPI_Request *g), a, b, c, d, e, f, g)
WATCH(Irecv, a, a, (In a, int b, Type c, int d, int e, Comm f, MPI_Request *g), a, b, c, d, e, f, g)
WATCH(Send_init, a, a, (Out a, int b, Type c, int d, int e, Comm f, MPI_Request *g), a, b, c, d, e, f, g)
WATCH(Recv_init, a, a, (In a, int b, Type c, int d, int e, Comm f, MPI_Request *g), a, b, c, d, e, f, g)
WATCH(Sendrecv, a, f, (Out a, int b, Type c, int d, int e, In f, int g, Type h, int i, int j, Comm k, MPI_Status *l), a, b, c, d, e, f, g, h, i, j, k, l)

WATCH(Bcast, a, a, (In a, int b, Type c, int d, Comm e), a, b, c, d, e)
WATCH(Reduce, a, b, (Out a, In b, int c, Type d, MPI_Op e, int f, Comm g), a, b, c, d, e, f, g)
WATCH(Allreduce, a, b, (Out a, In b, int c, Type d, MPI_Op e, Comm f), a, b, c, d, e, f)
WATCH(Reduce_scatter, a, b, (Out a, In b, Ints c, Type d, MPI_Op e, Comm f), a, b, c, d, e, f)
WATCH(Gather, a, d, (Out a, int b, Type c, In d, int e, Type f, int g, Comm h), a, b, c, d, e, f, g, h)
WATCH(Gatherv, a, d, (Out a, int b, Type c, In d, Ints e, Ints f, Type g, int h, Comm i), a, b, c, d, e, f, g, h, i)
WATCH(Scatter, a, d, (Out a, int b, Type c, In d, int e, Type f, int g, Comm h), a, b, c, d, e, f, g, h)
WATCH(Scatterv, a, e, (Out a, Ints b, Ints c, Type d, In e, int f, Type g, int h, Comm i), a, b, c, d, e, f, g, h, i)
WATCH(Allgather, a, d, (Out a, int b, Type c, In d, int e, Type f, Comm g), a, b, c, d, e, f, g)
WATCH(Allgatherv, a, d, (Out a, int b, Type c, In d, Ints e, Ints f, Type g, Comm h), a, b, c, d, e, f, g, h)
WATCH(Alltoall, a, d, (Out a, int b, Type c, In d, int e, Type f, Comm g), a, b, c, d, e, f, g)
WATCH(Alltoallv, a, e, (Out a, Ints b, Ints c, Type d, In e, Ints f, Ints g, Type h, Comm i), a, b, c, d, e, f, g, h, i)
WATCH(Ibcast, a, a, (In a, int b, Type c, int d, Comm e, MPI_Request *f), a, b, c, d, e, f)
WATCH(Iallreduce, a, b, (Out a, In b, int c, Type d, MPI_Op e, Comm f, MPI_Request *g), a, b, c, d, e, f, g)
WATCH(Ialltoall, a, d, (Out a, int b, Type c, In d, int e, Type f, Comm g, MPI_Request *h), a, b, c, d, e, f, g, h)

WATCH(Win_create, a, a, (In a, MPI_Aint b, int c, MPI_Info d, Comm e, MPI_Win *f), a, b, c, d, e, f)
WATCH(Win_attach, b, b, (MPI_Win a, In b, MPI_Aint c), a, b, c)
WATCH(Get_accumulate, a, d, (Out a, int b, Type c, In d, int e, Type f, int g, MPI_Aint h, int i, Type j, MPI_Op k, MPI_Win l), a, b, c, d, e, f, g, h, i, j, k, l)
WATCH(Put, a, a, (Out a, int b, Type c, int d, MPI_Aint e, int f, Type g, MPI_Win h), a, b, c, d, e, f, g, h)
WATCH(Get, a, a, (In a, int b, Type c, int d, MPI_Aint e, int f, Type g, MPI_Win h), a, b, c, d, e, f, g, h)
WATCH(Accumulate, a, a, (Out a, int b, Type c, int d, MPI_Aint e, int f, Type g, MPI_Op h, MPI_Win i), a, b, c, d, e, f, g, h, i)
WATCH(Fetch_and_op, a, b, (Out a, In b, Type c, int d, MPI_Aint e, MPI_Op f, MPI_Win g), a, b, c, d, e, f, g)
WATCH(Compare_and_swap, a, c, (Out a, Out b, In c, Type d, int e, MPI_Aint f, MPI_Win g), a, b, c, d, e, f, g)
