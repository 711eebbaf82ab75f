// Every MPI type that the binding uses. The includer defines the macro.

// TYPE(name, in Open MPI, in MPICH, in the standard ABI)
TYPE(MPI_Comm, void *, int, void *)
TYPE(MPI_Datatype, void *, int, void *)
TYPE(MPI_Errhandler, void *, int, void *)
TYPE(MPI_Op, void *, int, void *)
TYPE(MPI_Request, void *, int, void *)
TYPE(MPI_Win, void *, int, void *)
TYPE(MPI_Group, void *, int, void *)
TYPE(MPI_Info, void *, int, void *)
TYPE(MPI_Aint, intptr_t, intptr_t, intptr_t)
TYPE(MPI_Count, int64_t, int64_t, int64_t)
// No status is ever read, so only its size and alignment are described.
TYPE(MPI_Status, struct { size_t opaque[3]; }, struct { int opaque[5]; }, struct { int opaque[8]; })
