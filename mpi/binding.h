// One ABI's copy of the binding. The includer defines GB_ABI, the name of the table to export, and
// either GB_SITE, after including the site's mpi.h, or PICK and HANDLE_VALUE.
#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>

#include "calls.h"

#ifndef GB_SITE
#define TYPE(name, openmpi, mpich, standard) typedef PICK(openmpi, mpich, standard) name;
#include "types.h"
#undef TYPE
#endif

// mpi holds the library's functions and constants: mpi.Barrier(mpi.COMM_WORLD).
static struct {
#define FUNCTION(name, params) int (*name) params;
#define HANDLE(name, type, openmpi, mpich, standard) type name;
#define OPTIONAL FUNCTION
#define VALUE HANDLE
#include "constants.h"
#include "functions.h"
#undef FUNCTION
#undef OPTIONAL
#undef HANDLE
#undef VALUE
} mpi;

static const char *bind_symbols(void) {
#ifdef GB_SITE
#define FUNCTION(name, params) mpi.name = MPI_##name;
#define HANDLE(name, type, openmpi, mpich, standard) mpi.name = MPI_##name;
#define VALUE(name, type, openmpi, mpich, standard) mpi.name = MPI_##name;
#else
#define FUNCTION(name, params) \
	if (!(mpi.name = (int (*) params)dlsym(RTLD_DEFAULT, "MPI_" #name))) \
		return "MPI_" #name;
#define HANDLE(name, type, openmpi, mpich, standard) \
	if (!(mpi.name = (type)HANDLE_VALUE(#openmpi, mpich, standard))) \
		return #openmpi;
#define VALUE(name, type, openmpi, mpich, standard) mpi.name = (type)(intptr_t)PICK(openmpi, mpich, standard);
#endif
#if defined(GB_SITE) && MPI_VERSION >= 4
#define OPTIONAL(name, params) mpi.name = (int (*) params)MPI_##name;
#else
// Open MPI 4 has the persistent collectives as an extension.
#define OPTIONAL(name, params) mpi.name = (int (*) params)(dlsym(RTLD_DEFAULT, "MPI_" #name) ?: dlsym(RTLD_DEFAULT, "MPIX_" #name));
#endif
#include "constants.h"
#include "functions.h"
#undef FUNCTION
#undef OPTIONAL
#undef HANDLE
#undef VALUE
	return NULL;
}

// TRY returns MPI's code from the enclosing function if the call fails. MPI_SUCCESS is 0 everywhere.
#define TRY(call) \
	do { \
		int code_ = (call); \
		if (__builtin_expect(code_ != 0, 0)) \
			return code_; \
	} while (0)

#include "job.h"
#include "time_loop.h"
#include "barrier.h"
#include "soak.h"
#include "traffic_loops.h"

const gb_mpi_abi GB_ABI = {
	.bind = bind_symbols,
#define CALL(name, params, args) .name = call_##name,
	GB_MPI_CALLS(CALL)
#undef CALL
};
