//go:build !site_gaspi

package gaspi

/*
#include <stdlib.h>
#include "binding.h"
*/
import "C"

import (
	"cmp"
	"fmt"
	"unsafe"

	"gobench/cgo"
)

// Linked reports whether the binary was built with -tags site_gaspi, against one library.
const Linked = false

// layouts are by the first release that has them.
var layouts = map[string]layout{
	"1.1": {size: C.GB_GASPI_SIZE_1_1, logger: 0, net_info: 8, netdev: 12, mtu: 16, port_check: 20, user_net: 24, network: 28, queues: 36},
	"1.4": {size: C.GB_GASPI_SIZE_1_4, logger: 0, net_info: 8, user_net: 12, netdev: 36, mtu: 40, port_check: 44, network: 52, queues: 60},
	"1.6": {size: C.GB_GASPI_SIZE_1_6, logger: 0, net_info: 8, user_net: 12, netdev: 36, mtu: 40, port_check: 44, network: 64, queues: 72},
}

// releases are by the version that they report, in hundredths. Several did not raise theirs, and 1.4.0
// changed the layout without doing so; the size of the struct tells it from 1.3.
var releases = []struct {
	reports   int
	name, abi string
}{
	{111, "1.1.1 or 1.2.0", "1.1"},
	{130, "1.3", "1.1"},
	{130, "1.4.0", "1.4"},
	{150, "1.5.0", "1.4"},
	{151, "1.5.1", "1.4"},
	{160, "1.6.0", "1.6"},
}

// Open loads a GPI-2 library and works out its release. A process can open only one.
func Open(name string) (*Library, error) {
	path, err := cgo.Open(name)
	if err != nil {
		return nil, err
	}
	if missing := C.gb_gaspi_bind(); missing != nil {
		return nil, fmt.Errorf("%s is not a GPI-2 library: it lacks %s", path, C.GoString(missing))
	}
	version, err := hundredths()
	if err != nil {
		return nil, err
	}
	size, err := configSize()
	if err != nil {
		return nil, err
	}
	for _, r := range releases {
		if at := layouts[r.abi]; r.reports == version && int(at.size) == size {
			file := C.CString(path)
			defer C.free(unsafe.Pointer(file))
			return &Library{Path: path, Version: "GPI-2 " + r.name, ABI: r.abi, MPIPath: C.GoString(C.gb_gaspi_mpi_file(file)), layout: at}, nil
		}
	}
	return nil, fmt.Errorf("%s reports version %s and a configuration of %d bytes, a layout that gobench does not know; "+
		"build for it with go build -tags site_gaspi", path, dotted(version), size)
}

// configSize returns how many bytes gaspi_config_get writes, in whole words: those that come out the
// same whatever they held before.
func configSize() (size int, err error) {
	var zeros, ones image
	for i := range ones {
		ones[i] = ^uint64(0)
	}
	err = cmp.Or(zeros.get(), ones.get())
	for i := range ones {
		if zeros[i]^ones[i] != ^uint64(0) {
			size = 8 * (i + 1)
		}
	}
	return size, err
}
