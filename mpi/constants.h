// Every MPI constant that the binding uses, without its MPI_ prefix, in the three built-in ABIs.
// The includer defines the two macros. TestHeaders holds each row against real mpi.h files.

// HANDLE(name, type, Open MPI's symbol, MPICH's value, the standard ABI's value)
HANDLE(COMM_WORLD, MPI_Comm, ompi_mpi_comm_world, 0x44000000, 0x101)
HANDLE(ERRORS_RETURN, MPI_Errhandler, ompi_mpi_errors_return, 0x54000001, 0x143)
HANDLE(BYTE, MPI_Datatype, ompi_mpi_byte, 0x4c00010d, 0x247)
HANDLE(DOUBLE, MPI_Datatype, ompi_mpi_double, 0x4c00080b, 0x214)
HANDLE(SUM, MPI_Op, ompi_mpi_op_sum, 0x58000003, 0x21)
HANDLE(MIN, MPI_Op, ompi_mpi_op_min, 0x58000002, 0x22)
HANDLE(MAX, MPI_Op, ompi_mpi_op_max, 0x58000001, 0x23)

// VALUE(name, type, Open MPI's, MPICH's, the standard ABI's)
VALUE(THREAD_FUNNELED, int, 1, 1, 1024)
VALUE(IN_PLACE, void *, 1, -1, 1)
