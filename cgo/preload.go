package cgo

/*
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>

// gb_defines reports whether the loaded library itself, and none that it needs, defines the symbol.
static int gb_defines(const char *path, const char *symbol) {
	void *handle = dlopen(path, RTLD_NOW | RTLD_NOLOAD), *address;
	struct link_map *own, *holder;
	Dl_info info;
	return handle && dlinfo(handle, RTLD_DI_LINKMAP, &own) == 0 && (address = dlsym(handle, symbol)) &&
		dladdr1(address, &info, (void **)&holder, RTLD_DL_LINKMAP) && holder == own;
}

static int gb_defines_malloc(const char *path) { return gb_defines(path, "malloc"); }
*/
import "C"

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"unsafe"
)

// preloadSeparators divide the entries of LD_PRELOAD, which has no way to quote them.
const preloadSeparators = ": "

// PreloadAllocator makes a loaded library's own malloc that of the process, as it is in a program that is
// linked to the library. Loading it late does not. So the process starts again from its first line, with
// the library in LD_PRELOAD, and must not have done anything yet that cannot be done twice. The call
// returns nil at once if the library has no malloc, or is preloaded already.
func PreloadAllocator(path string) error {
	name := C.CString(path)
	defer C.free(unsafe.Pointer(name))
	preloaded := strings.FieldsFunc(os.Getenv("LD_PRELOAD"), func(r rune) bool { return strings.ContainsRune(preloadSeparators, r) })
	if C.gb_defines_malloc(name) == 0 || slices.Contains(preloaded, path) {
		return nil
	}
	if strings.ContainsAny(path, preloadSeparators) {
		return fmt.Errorf("%s must be preloaded, but LD_PRELOAD cannot hold a path with a blank or a colon; name it through a link", path)
	}
	self, err := os.Executable()
	if err == nil {
		// It comes last, so that a profiler still interposes.
		err = os.Setenv("LD_PRELOAD", strings.Join(append(preloaded, path), ":"))
	}
	if err == nil {
		err = syscall.Exec(self, os.Args, os.Environ())
	}
	return fmt.Errorf("cannot start again with %s preloaded: %w", path, err)
}
