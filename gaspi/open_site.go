//go:build site_gaspi

package gaspi

/*
#cgo CFLAGS: -DGB_SITE
#cgo LDFLAGS: -lGPI2 -lpthread
#include "binding.h"
*/
import "C"

import "errors"

// Linked reports whether the binary was built with -tags site_gaspi, against one library.
const Linked = true

// Open returns the library that the binary is linked to. The name must be empty.
func Open(name string) (*Library, error) {
	if name != "" {
		return nil, errors.New("this gobench was built with -tags site_gaspi and can use only the GASPI library that it is linked to")
	}
	version, err := hundredths()
	return &Library{Version: "GPI-2 " + dotted(version), ABI: "site", layout: C.gb_gaspi_site_layout()}, err
}
