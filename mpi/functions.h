// Every MPI function that the binding calls, without its MPI_ prefix. All are in MPI 3.0 and return
// int. The includer defines the macro.

FUNCTION(Init_thread, (int *, char ***, int, int *))
FUNCTION(Finalize, (void))
FUNCTION(Abort, (MPI_Comm, int))
FUNCTION(Error_string, (int, char *, int *))
FUNCTION(Comm_set_errhandler, (MPI_Comm, MPI_Errhandler))
FUNCTION(Comm_dup, (MPI_Comm, MPI_Comm *))
FUNCTION(Comm_free, (MPI_Comm *))
FUNCTION(Comm_rank, (MPI_Comm, int *))
FUNCTION(Comm_size, (MPI_Comm, int *))
FUNCTION(Barrier, (MPI_Comm))
FUNCTION(Bcast, (void *, int, MPI_Datatype, int, MPI_Comm))
FUNCTION(Allreduce, (const void *, void *, int, MPI_Datatype, MPI_Op, MPI_Comm))
FUNCTION(Gatherv, (const void *, int, MPI_Datatype, void *, const int *, const int *, MPI_Datatype, int, MPI_Comm))
