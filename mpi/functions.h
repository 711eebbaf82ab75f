// Every MPI function that the binding calls, without its MPI_ prefix. All return int. A FUNCTION is in MPI 3.0.
// An OPTIONAL one came with MPI 4.0, and is NULL if the library lacks it. The includer defines the two macros.

#define SPREAD(...) __VA_ARGS__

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
FUNCTION(Send_init, (const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *))
FUNCTION(Recv_init, (void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *))
FUNCTION(Start, (MPI_Request *))
FUNCTION(Startall, (int, MPI_Request *))
FUNCTION(Request_free, (MPI_Request *))
OPTIONAL(Psend_init, (const void *, int, MPI_Count, MPI_Datatype, int, int, MPI_Comm, MPI_Info, MPI_Request *))
OPTIONAL(Precv_init, (void *, int, MPI_Count, MPI_Datatype, int, int, MPI_Comm, MPI_Info, MPI_Request *))
OPTIONAL(Pready, (int, MPI_Request))

// Datatypes and graphs.
FUNCTION(Type_contiguous, (int, MPI_Datatype, MPI_Datatype *))
FUNCTION(Type_vector, (int, int, int, MPI_Datatype, MPI_Datatype *))
FUNCTION(Type_indexed, (int, const int *, const int *, MPI_Datatype, MPI_Datatype *))
FUNCTION(Type_create_resized, (MPI_Datatype, MPI_Aint, MPI_Aint, MPI_Datatype *))
FUNCTION(Type_commit, (MPI_Datatype *))
FUNCTION(Type_free, (MPI_Datatype *))
FUNCTION(Dims_create, (int, int, int *))
FUNCTION(Dist_graph_create_adjacent, (MPI_Comm, int, const int *, const int *, int, const int *, const int *, MPI_Info, int, MPI_Comm *))

// Collectives.
#define COLLECTIVE(Name, name, timing, params, args) \
	FUNCTION(Name, params) \
	FUNCTION(I##name, (SPREAD params, MPI_Request *)) \
	OPTIONAL(Name##_init, (SPREAD params, MPI_Info, MPI_Request *))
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
FUNCTION(Get_accumulate, (const void *, int, MPI_Datatype, void *, int, MPI_Datatype, int, MPI_Aint, int, MPI_Datatype, MPI_Op, MPI_Win))
FUNCTION(Fetch_and_op, (const void *, void *, MPI_Datatype, int, MPI_Aint, MPI_Op, MPI_Win))
FUNCTION(Compare_and_swap, (const void *, const void *, void *, MPI_Datatype, int, MPI_Aint, MPI_Win))
