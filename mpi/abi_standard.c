//go:build !site_mpi

// The standard ABI of MPI 5: a handle is a small constant in a pointer.
#define GB_ABI gb_mpi_standard
#define PICK(openmpi, mpich, standard) standard
#define HANDLE_VALUE(symbol, mpich, standard) (intptr_t) standard
#include "binding.h"
