// Every MPI function that the binding calls, without its MPI_ prefix. All are in MPI 3.0 and return
// int. The includer defines the macro.

FUNCTION(Init_thread, (int *, char ***, int, int *))
FUNCTION(Finalize, (void))
FUNCTION(Abort, (MPI_Comm, int))
FUNCTION(Error_string, (int, char *, int *))
FUNCTION(Comm_set_errhandler, (MPI_Comm, MPI_Errhandler))
FUNCTION(Comm_dup, (MPI_Comm, MPI_Comm *))
FUNCTION(Comm_split, (MPI_Comm, int, int, MPI_Comm *))
FUNCTION(Comm_free, (MPI_Comm *))
FUNCTION(Comm_rank, (MPI_Comm, int *))
FUNCTION(Comm_size, (MPI_Comm, int *))

// Point to point.
FUNCTION(Send, (const void *, int, MPI_Datatype, int, int, MPI_Comm))
FUNCTION(Recv, (void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Status *))
FUNCTION(Sendrecv, (const void *, int, MPI_Datatype, int, int, void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Status *))
FUNCTION(Isend, (const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *))
FUNCTION(Irecv, (void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *))
FUNCTION(Test, (MPI_Request *, int *, MPI_Status *))
FUNCTION(Wait, (MPI_Request *, MPI_Status *))
FUNCTION(Waitall, (int, MPI_Request *, MPI_Status *))

// Collectives.
#define COLLECTIVE(name, timing, params, args) FUNCTION(name, params)
#include "collectives.h"
#undef COLLECTIVE

// One-sided.
FUNCTION(Comm_group, (MPI_Comm, MPI_Group *))
FUNCTION(Group_incl, (MPI_Group, int, const int *, MPI_Group *))
FUNCTION(Group_free, (MPI_Group *))
FUNCTION(Get_address, (const void *, MPI_Aint *))
FUNCTION(Win_create, (void *, MPI_Aint, int, MPI_Info, MPI_Comm, MPI_Win *))
FUNCTION(Win_allocate, (MPI_Aint, int, MPI_Info, MPI_Comm, void *, MPI_Win *))
FUNCTION(Win_create_dynamic, (MPI_Info, MPI_Comm, MPI_Win *))
FUNCTION(Win_attach, (MPI_Win, void *, MPI_Aint))
FUNCTION(Win_detach, (MPI_Win, const void *))
FUNCTION(Win_set_errhandler, (MPI_Win, MPI_Errhandler))
FUNCTION(Win_free, (MPI_Win *))
FUNCTION(Win_lock, (int, int, int, MPI_Win))
FUNCTION(Win_unlock, (int, MPI_Win))
FUNCTION(Win_lock_all, (int, MPI_Win))
FUNCTION(Win_unlock_all, (MPI_Win))
FUNCTION(Win_flush, (int, MPI_Win))
FUNCTION(Win_flush_local, (int, MPI_Win))
FUNCTION(Win_fence, (int, MPI_Win))
FUNCTION(Win_post, (MPI_Group, int, MPI_Win))
FUNCTION(Win_start, (MPI_Group, int, MPI_Win))
FUNCTION(Win_complete, (MPI_Win))
FUNCTION(Win_wait, (MPI_Win))
FUNCTION(Put, (const void *, int, MPI_Datatype, int, MPI_Aint, int, MPI_Datatype, MPI_Win))
FUNCTION(Get, (void *, int, MPI_Datatype, int, MPI_Aint, int, MPI_Datatype, MPI_Win))
FUNCTION(Accumulate, (const void *, int, MPI_Datatype, int, MPI_Aint, int, MPI_Datatype, MPI_Op, MPI_Win))
FUNCTION(Fetch_and_op, (const void *, void *, MPI_Datatype, int, MPI_Aint, MPI_Op, MPI_Win))
FUNCTION(Compare_and_swap, (const void *, const void *, void *, MPI_Datatype, int, MPI_Aint, MPI_Win))
