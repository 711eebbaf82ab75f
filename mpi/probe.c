// Questions that any MPI library answers before its ABI is known.
#include <dlfcn.h>
#include <string.h>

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

// Every component of Open MPI has begun like this since version 2.1 of its component architecture.
const char *gb_mpi_open_mpi_pml(void) {
	const struct {
		int architecture[3];
		struct { char name[16]; int version[3]; } project;
		struct { char name[32]; int version[3]; } framework;
		char name[64];
	} *pml = dlsym(RTLD_DEFAULT, "mca_pml_base_selected_component");
	return pml && strncmp(pml->framework.name, "pml", sizeof pml->framework.name) == 0 ? pml->name : "";
}
