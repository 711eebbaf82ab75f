// Questions that any MPI library answers before its ABI is known.
#include <dlfcn.h>

#include "calls.h"

const gb_mpi_abi *gb_mpi_in_use;

int gb_mpi_version(char *text) {
	int (*version)(char *, int *) = (int (*)(char *, int *))dlsym(RTLD_DEFAULT, "MPI_Get_library_version");
	int length;
	return version ? version(text, &length) : -1;
}

// MPICH 5 has the function in both of its libraries, and answers -1 in the one with its own ABI.
int gb_mpi_standard_abi_major(void) {
	int (*version)(int *, int *) = (int (*)(int *, int *))dlsym(RTLD_DEFAULT, "MPI_Abi_get_version");
	int major = -1, minor = -1;
	return version && version(&major, &minor) == 0 ? major : -1;
}
