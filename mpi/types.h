// Every MPI type that the binding uses. The includer defines the macro.

// TYPE(name, in Open MPI, in MPICH, in the standard ABI)
TYPE(MPI_Comm, void *, int, void *)
TYPE(MPI_Datatype, void *, int, void *)
TYPE(MPI_Errhandler, void *, int, void *)
TYPE(MPI_Op, void *, int, void *)
