// A row for each collective: its name without MPI_, the same as it follows MPI_I, how its blocking form is timed,
// its prototype, and its arguments in the terms of begin in collective_loops.h. The non-blocking and persistent
// forms follow from the row. The includer defines the macro. Each row needs one in collectives.go.
// Barrier must come first, as the numbers of the other operations lie below it.

#define P_ONE int, MPI_Datatype
#define P_V const int *, const int *, MPI_Datatype
#define P_W(offset) const int *, const offset *, const MPI_Datatype *

COLLECTIVE(Barrier, barrier, BACK_TO_BACK, (MPI_Comm), (all))
COLLECTIVE(Bcast, bcast, ONE_BY_ONE, (void *, P_ONE, int, MPI_Comm), (l->rank == root ? out : in, n, type, root, all))

COLLECTIVE(Reduce, reduce, ONE_BY_ONE, (const void *, void *, P_ONE, MPI_Op, int, MPI_Comm), (ROOT_IN_PLACE(out), in, n, type, mpi.SUM, root, all))
COLLECTIVE(Allreduce, allreduce, ONE_BY_ONE, (const void *, void *, P_ONE, MPI_Op, MPI_Comm), (OR_IN_PLACE(out), in, n, type, mpi.SUM, all))
COLLECTIVE(Reduce_scatter, reduce_scatter, ONE_BY_ONE, (const void *, void *, const int *, MPI_Datatype, MPI_Op, MPI_Comm),
	(OR_IN_PLACE(out), in, counts, type, mpi.SUM, all))
COLLECTIVE(Reduce_scatter_block, reduce_scatter_block, ONE_BY_ONE, (const void *, void *, P_ONE, MPI_Op, MPI_Comm),
	(OR_IN_PLACE(out), in, counts[0], type, mpi.SUM, all))

COLLECTIVE(Gather, gather, ONE_BY_ONE, (const void *, P_ONE, void *, P_ONE, int, MPI_Comm), (ROOT_IN_PLACE(out), n, type, in, n, type, root, all))
COLLECTIVE(Gatherv, gatherv, ONE_BY_ONE, (const void *, P_ONE, void *, P_V, int, MPI_Comm), (ROOT_IN_PLACE(out), n, type, in, counts, starts, type, root, all))
COLLECTIVE(Scatter, scatter, ONE_BY_ONE, (const void *, P_ONE, void *, P_ONE, int, MPI_Comm), (out, n, type, ROOT_IN_PLACE(in), n, type, root, all))
COLLECTIVE(Scatterv, scatterv, ONE_BY_ONE, (const void *, P_V, void *, P_ONE, int, MPI_Comm), (out, counts, starts, type, ROOT_IN_PLACE(in), n, type, root, all))

COLLECTIVE(Allgather, allgather, ONE_BY_ONE, (const void *, P_ONE, void *, P_ONE, MPI_Comm), (OR_IN_PLACE(out), n, type, in, n, type, all))
COLLECTIVE(Allgatherv, allgatherv, ONE_BY_ONE, (const void *, P_ONE, void *, P_V, MPI_Comm), (OR_IN_PLACE(out), n, type, in, counts, starts, type, all))
COLLECTIVE(Alltoall, alltoall, ONE_BY_ONE, (const void *, P_ONE, void *, P_ONE, MPI_Comm), (OR_IN_PLACE(out), n, type, in, n, type, all))
COLLECTIVE(Alltoallv, alltoallv, ONE_BY_ONE, (const void *, P_V, void *, P_V, MPI_Comm),
	(OR_IN_PLACE(out), counts, starts, type, in, counts, starts, type, all))
COLLECTIVE(Alltoallw, alltoallw, ONE_BY_ONE, (const void *, P_W(int), void *, P_W(int), MPI_Comm),
	(OR_IN_PLACE(out), counts, starts, l->types, in, counts, starts, l->types, all))

COLLECTIVE(Neighbor_allgather, neighbor_allgather, ONE_BY_ONE, (const void *, P_ONE, void *, P_ONE, MPI_Comm), (out, n, type, in, n, type, graph))
COLLECTIVE(Neighbor_allgatherv, neighbor_allgatherv, ONE_BY_ONE, (const void *, P_ONE, void *, P_V, MPI_Comm), (out, n, type, in, counts, starts, type, graph))
COLLECTIVE(Neighbor_alltoall, neighbor_alltoall, ONE_BY_ONE, (const void *, P_ONE, void *, P_ONE, MPI_Comm), (out, n, type, in, n, type, graph))
COLLECTIVE(Neighbor_alltoallv, neighbor_alltoallv, ONE_BY_ONE, (const void *, P_V, void *, P_V, MPI_Comm),
	(out, counts, starts, type, in, counts, starts, type, graph))
COLLECTIVE(Neighbor_alltoallw, neighbor_alltoallw, ONE_BY_ONE, (const void *, P_W(MPI_Aint), void *, P_W(MPI_Aint), MPI_Comm),
	(out, counts, l->long_starts, l->types, in, counts, l->long_starts, l->types, graph))
