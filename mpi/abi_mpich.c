//go:build !site_mpi

// MPICH, Intel MPI, MVAPICH and Cray MPICH: a handle is a 32-bit constant.
#define GB_ABI gb_mpi_mpich
#define PICK(openmpi, mpich, standard) mpich
#define HANDLE_VALUE(symbol, mpich, standard) mpich
#include "binding.h"
