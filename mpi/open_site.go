//go:build site_mpi

package mpi

/*
#include "calls.h"
extern const gb_mpi_abi gb_mpi_site;
*/
import "C"

import "errors"

// Linked reports whether the binary was built with -tags site_mpi, against one library.
const Linked = true

// Open returns the library that the binary is linked to. The name must be empty.
func Open(name string) (*Library, error) {
	if name != "" {
		return nil, errors.New("this gobench was built with -tags site_mpi and can use only the MPI library that it is linked to")
	}
	C.gb_mpi_bind(&C.gb_mpi_site)
	version, _ := libraryVersion()
	return &Library{Version: version, ABI: "site"}, requireGTL(version)
}
