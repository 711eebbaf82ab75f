package mpi

/*
#include <dlfcn.h>

// gb_mpi_takes_cuda returns 1 or 0, or -1 if the library has neither query. MPICH aborts if asked before MPI_Init.
static int gb_mpi_takes_cuda(void) {
	int (*plain)(void) = (int (*)(void))dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support");
	int (*by_kind)(int, int *) = (int (*)(int, int *))dlsym(RTLD_DEFAULT, "MPIX_GPU_query_support");
	int yes;
	if (plain)
		return plain() != 0;
	return by_kind && by_kind(0, &yes) == 0 ? yes != 0 : -1;
}
*/
import "C"

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

// trustVariable overrules the library, whose answer can be wrong or missing.
const trustVariable = "GOBENCH_MPI_CUDA"

// RequireCUDA returns an error, with the switch to set, unless the library takes the addresses of NVIDIA's
// GPUs. One that does not would crash on them. Call it after Init.
func (l *Library) RequireCUDA() error {
	mapped, _ := os.ReadFile("/proc/self/maps")
	support := cudaSupport{l.Version, l.Transport(), string(mapped), int(C.gb_mpi_takes_cuda()), os.Getenv}
	if obstacle := support.obstacle(); obstacle != "" {
		return fmt.Errorf("the MPI library (%s) %s. If you know that it takes GPU buffers, set %s=1", l.Version, obstacle, trustVariable)
	}
	return nil
}

// cudaSupport is what a process can learn of its library.
type cudaSupport struct {
	version, transport string
	mapped             string // the files in the address space
	answer             int    // 1, 0, or -1 for none
	getenv             func(string) string
}

// obstacle says what keeps the library from taking GPU buffers, or is empty.
func (s cudaSupport) obstacle() string {
	const no = "does not take GPU buffers; "
	on := func(name string) bool {
		n, _ := strconv.Atoi(s.getenv(name))
		return n != 0
	}
	is := func(maker string) bool { return strings.Contains(s.version, maker) }
	unless := func(fine bool, obstacle string) string {
		if fine {
			return ""
		}
		return obstacle
	}
	switch {
	case on(trustVariable):
		return ""
	case is("CRAY MPICH"):
		return unless(on(crayGPUSupport) && s.answer != 0, no+"load the module craype-accel-nvidia80, or that of your GPU, and set "+crayGPUSupport+"=1")
	case is("Intel(R) MPI"):
		return unless(on("I_MPI_OFFLOAD"), no+"set I_MPI_OFFLOAD=1 and I_MPI_OFFLOAD_MODE=cuda")
	case is("MVAPICH"):
		return unless(s.answer == 1, no+"use a build for CUDA, and set MV2_USE_CUDA=1 or, from version 3 on, MVP_ENABLE_GPU=1")
	case s.answer < 0:
		return "does not say whether it takes GPU buffers"
	case is("MPICH"):
		return unless(s.answer == 1, no+"use one that was configured --with-cuda, and set MPIR_CVAR_ENABLE_GPU=1")
	case s.answer == 0:
		return no + "use one that was configured --with-cuda"
	// Up to version 4, Open MPI tells only how it was built (open-mpi/ompi#7963).
	case s.getenv("OMPI_MCA_opal_cuda_support") == "0" || s.getenv("OMPI_MCA_opal_cuda_support") == "false":
		return no + "set OMPI_MCA_opal_cuda_support=1"
	case s.transport == "pml ucx" && !strings.Contains(s.mapped, "/libuct_cuda"):
		return no + "its UCX has no CUDA module, so install that or set OMPI_MCA_pml=ob1"
	}
	return ""
}
