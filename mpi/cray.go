package mpi

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"gobench/cgo"
)

// Under this variable, which the GPU modules of Cray's sites set, Cray MPICH aborts in MPI_Init unless its
// GPU transport layer (GTL) was loaded before it, even if all buffers are the host's (JuliaParallel/MPI.jl#716).
const crayGPUSupport = "MPICH_GPU_SUPPORT_ENABLED"

// CrayFiles are the patterns of Cray MPICH's file names, which follow the compiler: libmpi_gnu_123.so.12.
var CrayFiles = []string{
	"libmpi_cray.so.12", "libmpi_gnu*.so.12", "libmpi_intel.so.12", "libmpi_nvidia.so.12", "libmpi_amd.so.12", "libmpi_aocc.so.12",
}

func crayGPUSupportWanted() bool {
	n, _ := strconv.Atoi(os.Getenv(crayGPUSupport))
	return n != 0
}

func isCrayFile(name string) bool {
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	for _, pattern := range CrayFiles {
		if ok, _ := filepath.Match(pattern, filepath.Base(name)); ok {
			return true
		}
	}
	return false
}

// loadGTL loads the GTL that Cray's compiler wrapper would have linked, if the library of this name needs one.
func loadGTL(name string) {
	if !crayGPUSupportWanted() || !isCrayFile(name) {
		return
	}
	target := os.Getenv("CRAY_ACCEL_TARGET")
	folder := strings.TrimPrefix(strings.TrimSpace(os.Getenv("PE_MPICH_GTL_DIR_"+target)), "-L")
	if library, ok := strings.CutPrefix(strings.TrimSpace(os.Getenv("PE_MPICH_GTL_LIBS_"+target)), "-l"); ok {
		_, _ = cgo.Open(filepath.Join(folder, "lib"+library+".so")) // requireGTL deals with a failure
	}
}

// requireGTL turns Cray MPICH's GPU support off if the process has no GTL, as on a node without the GPU's
// driver. Host buffers do not need it.
func requireGTL(version string) error {
	if !crayGPUSupportWanted() || !strings.Contains(version, "CRAY MPICH") {
		return nil
	}
	mapped, err := os.ReadFile("/proc/self/maps")
	if err != nil || strings.Contains(string(mapped), "/libmpi_gtl_") {
		return err
	}
	return os.Setenv(crayGPUSupport, "0")
}
