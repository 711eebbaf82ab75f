//go:build !site_mpi

// Open MPI and its derivatives: a handle is the address of a symbol in the library.
#define GB_ABI gb_mpi_openmpi
#define PICK(openmpi, mpich, standard) openmpi
#define HANDLE_VALUE(symbol, mpich, standard) dlsym(RTLD_DEFAULT, symbol)
#include "binding.h"
