package mpi

import "strings"

const (
	abiOpenMPI  = "openmpi"
	abiMPICH    = "mpich"
	abiStandard = "standard"
)

// mpichFamily are words from the version strings of the libraries that share MPICH's ABI, such as
// "MPICH Version: 4.0.2", "MPI VERSION : CRAY MPICH version 8.1.4" and "Intel(R) MPI Library 2021.17".
var mpichFamily = []string{"MPICH", "MVAPICH", "Intel(R) MPI"}

// abiOf names a library's ABI, or returns "" for an unknown one: a wrong guess would crash.
// The standard ABI is asked first, because such a library keeps its maker's version string.
func abiOf(version string, standardMajor int, hasOpenMPIHandles bool) string {
	switch {
	case standardMajor == 1:
		return abiStandard
	case standardMajor > 1:
		return ""
	case hasOpenMPIHandles:
		return abiOpenMPI
	}
	for _, word := range mpichFamily {
		if strings.Contains(version, word) {
			return abiMPICH
		}
	}
	return ""
}

// firstLine shortens a version string, which in MPICH runs to a page, and folds its tabs.
func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.Join(strings.Fields(line), " ")
}
