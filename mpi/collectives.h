// A row for each collective: its name without MPI_, how it is timed, its prototype, and its arguments in
// the terms of begin in collective_loops.h. The includer defines the macro. Each row needs one in collectives.go.
// Barrier must come first, as the numbers of the other operations lie below it.

COLLECTIVE(Barrier, BACK_TO_BACK, (MPI_Comm), (all))
COLLECTIVE(Bcast, BLOCKING, (void *, int, MPI_Datatype, int, MPI_Comm), (l->rank == root ? out : in, n, type, root, all))
COLLECTIVE(Reduce, BLOCKING, (const void *, void *, int, MPI_Datatype, MPI_Op, int, MPI_Comm), (out, in, n, type, mpi.SUM, root, all))
COLLECTIVE(Allreduce, BLOCKING, (const void *, void *, int, MPI_Datatype, MPI_Op, MPI_Comm), (out, in, n, type, mpi.SUM, all))
COLLECTIVE(Reduce_scatter, BLOCKING, (const void *, void *, const int *, MPI_Datatype, MPI_Op, MPI_Comm), (out, in, counts, type, mpi.SUM, all))
COLLECTIVE(Gather, BLOCKING, (const void *, int, MPI_Datatype, void *, int, MPI_Datatype, int, MPI_Comm), (out, n, type, in, n, type, root, all))
COLLECTIVE(Gatherv, BLOCKING, (const void *, int, MPI_Datatype, void *, const int *, const int *, MPI_Datatype, int, MPI_Comm),
	(out, n, type, in, counts, starts, type, root, all))
COLLECTIVE(Scatter, BLOCKING, (const void *, int, MPI_Datatype, void *, int, MPI_Datatype, int, MPI_Comm), (out, n, type, in, n, type, root, all))
COLLECTIVE(Scatterv, BLOCKING, (const void *, const int *, const int *, MPI_Datatype, void *, int, MPI_Datatype, int, MPI_Comm),
	(out, counts, starts, type, in, n, type, root, all))
COLLECTIVE(Allgather, BLOCKING, (const void *, int, MPI_Datatype, void *, int, MPI_Datatype, MPI_Comm), (out, n, type, in, n, type, all))
COLLECTIVE(Allgatherv, BLOCKING, (const void *, int, MPI_Datatype, void *, const int *, const int *, MPI_Datatype, MPI_Comm),
	(out, n, type, in, counts, starts, type, all))
COLLECTIVE(Alltoall, BLOCKING, (const void *, int, MPI_Datatype, void *, int, MPI_Datatype, MPI_Comm), (out, n, type, in, n, type, all))
COLLECTIVE(Alltoallv, BLOCKING, (const void *, const int *, const int *, MPI_Datatype, void *, const int *, const int *, MPI_Datatype, MPI_Comm),
	(out, counts, starts, type, in, counts, starts, type, all))

COLLECTIVE(Ibarrier, NON_BLOCKING, (MPI_Comm, MPI_Request *), (all, request))
COLLECTIVE(Ibcast, NON_BLOCKING, (void *, int, MPI_Datatype, int, MPI_Comm, MPI_Request *), (l->rank == root ? out : in, n, type, root, all, request))
COLLECTIVE(Iallreduce, NON_BLOCKING, (const void *, void *, int, MPI_Datatype, MPI_Op, MPI_Comm, MPI_Request *), (out, in, n, type, mpi.SUM, all, request))
COLLECTIVE(Ialltoall, NON_BLOCKING, (const void *, int, MPI_Datatype, void *, int, MPI_Datatype, MPI_Comm, MPI_Request *),
	(out, n, type, in, n, type, all, request))
