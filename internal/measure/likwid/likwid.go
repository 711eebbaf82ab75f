// Package likwid makes timed code a marker region of LIKWID, so that likwid-perfctr -m counts its events
// apart from set-up and checks. Under anything else it loads nothing and does nothing.
//
//	region := likwid.Start(p.Team, "gather", r.Warnf)
//	... the timed passes ...
//	region.Stop()
package likwid

/*
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>

static void gb_marker_begin(void) {
	((void (*)(void))dlsym(RTLD_DEFAULT, "likwid_markerInit"))();
	// This writes the file that likwid-perfctr reads.
	atexit((void (*)(void))dlsym(RTLD_DEFAULT, "likwid_markerClose"));
}

static void *gb_marker_find(const char *symbol) { return dlsym(RTLD_DEFAULT, symbol); }

static int gb_marker_call(void *function, const char *tag) { return ((int (*)(const char *))function)(tag); }
*/
import "C"

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"sync"
	"unsafe"

	"gobench/cgo"
	"gobench/internal/platform/machine"
	"gobench/internal/platform/team"
)

// library holds the calls that take a region's tag.
type library struct{ register, start, stop unsafe.Pointer }

var files = []string{"liblikwid.so.5", "liblikwid.so"}

var load = sync.OnceValues(func() (*library, error) {
	var cause error
	for _, name := range files {
		_, err := cgo.Open(name)
		if err == nil {
			return begin()
		}
		cause = cmp.Or(cause, err)
	}
	return nil, cause
})

func begin() (*library, error) {
	for _, name := range []string{"Init", "Close", "RegisterRegion", "StartRegion", "StopRegion"} {
		if find(name) == nil {
			return nil, fmt.Errorf("the library lacks likwid_marker%s", name)
		}
	}
	// As it starts, the library may pin the calling thread, which already has its place.
	mask, err := machine.Affinity()
	if err != nil {
		return nil, err
	}
	cgo.KeepSignals(func() { C.gb_marker_begin() })
	return &library{find("RegisterRegion"), find("StartRegion"), find("StopRegion")}, machine.SetAffinity(mask)
}

func find(name string) unsafe.Pointer {
	symbol := C.CString("likwid_marker" + name)
	defer C.free(unsafe.Pointer(symbol))
	return C.gb_marker_find(symbol)
}

// Region is one stay of a team in a marker region. Stays of the same name add up. A nil Region is
// valid, and stands for none.
type Region struct {
	warnf   func(format string, args ...any)
	team    *team.Team
	library *library
	name    string
	tag     *C.char
	codes   []C.int // by worker, of its first call that failed
}

// Start enters the named region on every worker. The name must hold no blanks. Under likwid-perfctr -m
// this and Stop take system calls, so keep both outside the clock. A region that cannot be counted
// raises a warning, and the benchmark goes on. It must be called on the main thread, outside Team.Do.
func Start(t *team.Team, name string, warnf func(format string, args ...any)) *Region {
	// likwid-perfctr names the file for the regions' counts only with -m.
	if os.Getenv("LIKWID_FILEPATH") == "" {
		return nil
	}
	l, err := load()
	if err != nil {
		warnf("there are no LIKWID marker regions: %v; put the folder of LIKWID's library in LD_LIBRARY_PATH", err)
		return nil
	}
	g := &Region{warnf: warnf, team: t, library: l, name: name, tag: C.CString(name), codes: make([]C.int, t.Size())}
	// All register before any starts, or the cost of one's set-up would be counted by the others.
	g.call(l.register)
	g.call(l.start)
	return g
}

// call passes over the workers for which an earlier call failed.
func (g *Region) call(function unsafe.Pointer) {
	g.team.Do(func(worker int) {
		if g.codes[worker] == 0 {
			g.codes[worker] = C.gb_marker_call(function, g.tag)
		}
	})
}

// Stop leaves the region on every worker.
func (g *Region) Stop() {
	if g == nil {
		return
	}
	g.call(g.library.stop)
	C.free(unsafe.Pointer(g.tag))
	if worker := slices.IndexFunc(g.codes, func(code C.int) bool { return code != 0 }); worker >= 0 {
		g.warnf("LIKWID did not count region %s on thread %d (error %d); it needs access to the counters, and likwid-perfctr -c must list every CPU that gobench pins to",
			g.name, worker, g.codes[worker])
	}
}
