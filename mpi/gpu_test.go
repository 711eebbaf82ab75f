package mpi

import (
	"strings"
	"testing"
)

func TestEachLibraryIsToldItsSwitchForGPUs(t *testing.T) {
	const cray, intel, openMPI = "MPI VERSION : CRAY MPICH version 8.1.4", "Intel(R) MPI Library 2021.17", "Open MPI v4.1.4"
	for _, c := range []struct {
		cudaSupport
		set, want string
	}{
		{cudaSupport{version: cray, answer: -1}, "", "MPICH_GPU_SUPPORT_ENABLED=1"},
		{cudaSupport{version: cray, answer: -1}, "MPICH_GPU_SUPPORT_ENABLED=1", ""},
		{cudaSupport{version: cray, answer: 0}, "MPICH_GPU_SUPPORT_ENABLED=1", "craype-accel"},
		{cudaSupport{version: intel, answer: -1}, "I_MPI_OFFLOAD=0", "I_MPI_OFFLOAD=1"},
		{cudaSupport{version: intel, answer: -1}, "I_MPI_OFFLOAD=1", ""},
		{cudaSupport{version: "MVAPICH2 Version : 2.3.7", answer: 0}, "", "MV2_USE_CUDA=1"},
		{cudaSupport{version: "MVAPICH2 Version : 2.3.7", answer: 1}, "", ""},
		{cudaSupport{version: "MPICH Version: 4.0.2", answer: 0}, "", "MPIR_CVAR_ENABLE_GPU=1"},
		{cudaSupport{version: "MPICH Version: 4.0.2", answer: 1}, "", ""},
		{cudaSupport{version: "MPICH Version: 3.3", answer: -1}, "", "does not say"},
		{cudaSupport{version: openMPI, answer: 0}, "", "--with-cuda"},
		{cudaSupport{version: openMPI, answer: 0}, "GOBENCH_MPI_CUDA=1", ""},
		{cudaSupport{version: openMPI, answer: 1, transport: "pml ob1"}, "", ""},
		{cudaSupport{version: openMPI, answer: 1}, "OMPI_MCA_opal_cuda_support=0", "OMPI_MCA_opal_cuda_support=1"},
		{cudaSupport{version: openMPI, answer: 1, transport: "pml ucx", mapped: "/lib/ucx/libuct_ib.so.0"}, "", "UCX has no CUDA"},
		{cudaSupport{version: openMPI, answer: 1, transport: "pml ucx", mapped: "/lib/ucx/libuct_cuda.so.0"}, "", ""},
	} {
		name, value, _ := strings.Cut(c.set, "=")
		c.getenv = func(asked string) string { return map[string]string{name: value}[asked] }
		if got := c.obstacle(); !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s, answer %d, %s: got %q, want %q", c.version, c.answer, c.set, got, c.want)
		}
	}
}
