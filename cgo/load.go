// Package cgo is what the bindings share. It loads native libraries into a Go process and keeps the two
// runtimes out of each other's way. Its callers must be on the main thread, locked with runtime.LockOSThread.
package cgo

/*
// Open MPI's OpenSHMEM registers every writable mapping below _end, and Sandia's needs _end and
// __data_start. Without -rdynamic they find their own, and shmem_init crashes.
#cgo LDFLAGS: -ldl -rdynamic
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>

// gb_open returns the file that was loaded, or NULL and the loader's reason.
static const char *gb_open(const char *name, const char **reason) {
	// Plug-ins of the library expect its symbols in the global scope.
	void *handle = dlopen(name, RTLD_NOW | RTLD_GLOBAL);
	struct link_map *map;
	if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, &map) != 0) {
		*reason = dlerror();
		return NULL;
	}
	return map->l_name;
}

static int gb_has(const char *symbol) { return dlsym(RTLD_DEFAULT, symbol) != NULL; }
*/
import "C"

import (
	"errors"
	"os"
	"strings"
	"unsafe"
)

// leaveSignalsAlone asks UCX, PSM and PSM2 not to install their crash handlers as they load.
var leaveSignalsAlone = [...][2]string{
	{"UCX_HANDLE_ERRORS", "none"},
	{"UCX_DEBUG_SIGNO", "0"},
	{"IPATH_NO_BACKTRACE", "1"},
	{"HFI_NO_BACKTRACE", "1"},
}

// Open loads a shared library, by path or by a name on the loader's path, for the life of the
// process. It returns the file that was loaded. Bindings resolve its symbols through the global
// scope, so that a profiler in LD_PRELOAD still interposes.
func Open(name string) (path string, err error) {
	for _, v := range leaveSignalsAlone {
		// A profiler in LD_PRELOAD may have brought UCX in already. It would call its variables unused, on stdout.
		late := strings.HasPrefix(v[0], "UCX_") && Has("ucs_global_opts")
		if _, set := os.LookupEnv(v[0]); !set && !late {
			if err := os.Setenv(v[0], v[1]); err != nil {
				return "", err
			}
		}
	}
	cname := C.CString(name)
	defer C.free(unsafe.Pointer(cname))
	KeepSignals(func() {
		var reason *C.char
		if file := C.gb_open(cname, &reason); file != nil {
			path = C.GoString(file)
		} else {
			err = errors.New(C.GoString(reason))
		}
	})
	return path, err
}

// Has reports whether a loaded library defines the symbol.
func Has(symbol string) bool {
	name := C.CString(symbol)
	defer C.free(unsafe.Pointer(name))
	return C.gb_has(name) != 0
}

// Exit ends the process through C's exit. Without their exit handlers some libraries kill the other
// ranks, lose the exit code and leak shared-memory files, even after they were finalised.
func Exit(code int) {
	C.exit(C.int(code))
}
