//go:build !site_mpi

package mpi

/*
#include "calls.h"
extern const gb_mpi_abi gb_mpi_openmpi, gb_mpi_mpich, gb_mpi_standard;
*/
import "C"

import (
	"fmt"

	"gobench/cgo"
)

// Linked reports whether the binary was built with -tags site_mpi, against one library.
const Linked = false

// opened is the library of this process. Its ABI is not worked out twice: by then an OpenSHMEM library may
// have brought in the symbols of another MPI.
var opened *Library

// Open loads an MPI library and works out its ABI. A process can have only one, so after a success
// every call returns that one.
func Open(name string) (*Library, error) {
	if opened != nil {
		return opened, nil
	}
	loadGTL(name)
	path, err := cgo.Open(name)
	if err != nil {
		return nil, err
	}
	version, ok := libraryVersion()
	if !ok {
		return nil, fmt.Errorf("%s is not a library of MPI 3 or later: it has no MPI_Get_library_version", path)
	}
	if err := requireGTL(version); err != nil {
		return nil, err
	}
	abi := abiOf(version, int(C.gb_mpi_standard_abi_major()), cgo.Has("ompi_mpi_comm_world"))
	table := map[string]*C.gb_mpi_abi{
		abiOpenMPI: &C.gb_mpi_openmpi, abiMPICH: &C.gb_mpi_mpich, abiStandard: &C.gb_mpi_standard,
	}[abi]
	if table == nil {
		return nil, fmt.Errorf("%s (%s) has an ABI that gobench does not know; build for it with CC=<its compiler wrapper> go build -tags site_mpi", path, version)
	}
	if missing := C.gb_mpi_bind(table); missing != nil {
		return nil, fmt.Errorf("%s (%s) lacks %s", path, version, C.GoString(missing))
	}
	opened = &Library{Path: path, Version: version, ABI: abi}
	return opened, nil
}
