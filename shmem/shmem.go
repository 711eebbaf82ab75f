// Package shmem binds an OpenSHMEM 1.4 or 1.5 library that is loaded at run time. Every call must come
// from the main thread, locked with runtime.LockOSThread, and a Library's other methods between its Init
// and its Close. A collective call is made by all PEs, in the same order. After one has returned an error,
// the PEs may be out of step, and only Abort is safe.
package shmem

/*
#cgo CFLAGS: -O2 -Wall -D_GNU_SOURCE
#cgo site_shmem CFLAGS: -DGB_SITE_SHMEM
#cgo LDFLAGS: -ldl
#include "calls.h"
*/
import "C"

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"unsafe"

	"gobench/cgo"
)

// Library is a loaded OpenSHMEM library and, after Init, the job that it runs.
type Library struct {
	Path    string // empty when Linked
	Product string // such as "Open MPI 4.1.4"
	ABI     string // openmpi, sandia or site

	// Name and Version are what the library reports, after Init.
	Name, Version string

	rank, size int
	teams      bool
}

// linkedProduct stands for a site's library until it tells its name.
const linkedProduct = "the site's OpenSHMEM"

// Open loads an OpenSHMEM library, or returns the Linked one for an empty name. A process can open
// only one.
func Open(name string) (l *Library, err error) {
	l = &Library{}
	if Linked && name != "" {
		return nil, errors.New("this gobench was built with -tags site_shmem and can use only the OpenSHMEM library that it is linked to")
	}
	if !Linked {
		l.Path, err = cgo.Open(name)
		if err != nil {
			return nil, err
		}
	}
	// Libraries need not answer before shmem_init, so they are known by their symbols.
	var maker C.int
	switch {
	case Linked:
		maker, l.ABI, l.Product = C.GB_SITE, "site", linkedProduct
	case !cgo.Has("shmem_init"):
		return nil, fmt.Errorf("%s is not an OpenSHMEM library: it has no shmem_init", l.Path)
	case cgo.Has("oshmem_version_string"):
		maker, l.ABI = C.GB_OPENMPI, "openmpi"
	case cgo.Has("shmemx_register_gettid"):
		maker, l.ABI, l.Product = C.GB_SANDIA, "sandia", "Sandia OpenSHMEM"
	default:
		return nil, fmt.Errorf("%s is neither Open MPI's OpenSHMEM nor Sandia's; build for it with CC=<its compiler wrapper> go build -tags site_shmem", l.Path)
	}
	if release := C.gb_shmem_release(); release != nil {
		l.Product = "Open MPI " + C.GoString(release)
	}
	if missing := C.gb_shmem_bind(maker); missing != nil {
		return nil, fmt.Errorf("%s (%s) lacks %s, which OpenSHMEM 1.4 has", l.Path, l.Product, C.GoString(missing))
	}
	return l, nil
}

func (l *Library) isOpenMPI4() bool { return strings.HasPrefix(l.Product, "Open MPI 4.") }

// Init joins the job, once in a process. It is collective. The size of the symmetric heap must be in the
// environment by now, with 256 KiB to spare for the Library's own buffers. After an error the job has been left.
func (l *Library) Init() error {
	// With its patcher of memory calls, Open MPI 4 crashes in shmem_finalize, from C as well.
	if _, set := os.LookupEnv("OMPI_MCA_memory"); !set && l.isOpenMPI4() {
		if err := os.Setenv("OMPI_MCA_memory", "^patcher"); err != nil {
			return err
		}
	}
	var start C.gb_shmem_start
	cgo.KeepSignals(func() { C.gb_shmem_init(&start) })
	l.rank, l.size, l.teams = int(start.me), int(start.pes), start.teams != 0
	l.Name, l.Version = C.GoString(&start.name[0]), fmt.Sprintf("%d.%d", start.major, start.minor)
	if l.Product == linkedProduct {
		l.Product = l.Name
	}
	switch {
	case start.missing != nil:
		C.gb_shmem_finalize()
		return fmt.Errorf("%s reports OpenSHMEM %s, but lacks %s", l.Product, l.Version, C.GoString(start.missing))
	case start.no_heap != 0:
		C.gb_shmem_finalize()
		return errors.New("the symmetric heap has no room for the job's own buffers; raise SHMEM_SYMMETRIC_SIZE")
	}
	return nil
}

// Close leaves the job, and ends the life of every block from Alloc. It is collective.
func (l *Library) Close() error {
	C.gb_shmem_finalize()
	return nil
}

// Abort ends every PE with the exit code, by shmem_global_exit. Any one PE may call it.
func (l *Library) Abort(code int) { C.gb_shmem_abort(C.int(code)) }

// Rank is this PE's number, from 0.
func (l *Library) Rank() int { return l.rank }

// Size is the number of PEs.
func (l *Library) Size() int { return l.size }

// HasTeams reports whether the library is of OpenSHMEM 1.5 or later, by its own word.
func (l *Library) HasTeams() bool { return l.teams }

// Barrier returns once every PE has called it, with all that they sent delivered.
func (l *Library) Barrier() error {
	C.gb_shmem_sync()
	return nil
}

// Alloc returns a page-aligned block of the symmetric heap, with any contents, or nil if there is no room.
// It is collective, with the same positive size on all PEs, and so is free.
func (l *Library) Alloc(bytes int64) (block []byte, free func()) {
	const page = 4096
	start := C.gb_shmem_align(page, C.size_t(bytes))
	if start == nil {
		return nil, func() {}
	}
	return unsafe.Slice((*byte)(start), bytes), func() { C.gb_shmem_free(start) }
}

func check(call string, code C.int) error {
	if code != 0 {
		return fmt.Errorf("%s failed with code %d", call, code)
	}
	return nil
}

// Reduce replaces each value, on every PE, with its combination over all PEs, which each give as many. It is collective.
func (l *Library) Reduce(values []float64, op cgo.Op) error {
	for piece := range slices.Chunk(values, C.GB_STAGE/8) {
		if err := check("a reduction", C.gb_shmem_reduce((*C.double)(&piece[0]), C.int(len(piece)), C.int(op))); err != nil {
			return err
		}
	}
	return nil
}

// Broadcast fills data, which has the same length on every PE, with PE 0's. It is collective.
func (l *Library) Broadcast(data []byte) error {
	for piece := range slices.Chunk(data, C.GB_STAGE) {
		if err := check("a broadcast", C.gb_shmem_broadcast(unsafe.Pointer(&piece[0]), C.int(len(piece)))); err != nil {
			return err
		}
	}
	return nil
}

// Gather returns every PE's data, of any length, on PE 0, and nil elsewhere. It is collective.
func (l *Library) Gather(mine []byte) ([][]byte, error) {
	longest := []float64{float64(len(mine))}
	if err := l.Reduce(longest, cgo.Max); err != nil {
		return nil, err
	}
	var all [][]byte
	for l.rank == 0 && len(all) < l.size {
		all = append(all, make([]byte, 8))
	}
	gather(binary.LittleEndian.AppendUint64(nil, uint64(len(mine))), all, 8)
	for pe, length := range all {
		all[pe] = make([]byte, binary.LittleEndian.Uint64(length))
	}
	gather(mine, all, int(longest[0]))
	return all, nil
}

// gather fills the parts, which only PE 0 has, in as many rounds as the longest takes.
func gather(mine []byte, parts [][]byte, longest int) {
	for at := 0; at < longest; at += C.GB_STAGE {
		if n := min(len(mine)-at, C.GB_STAGE); n > 0 {
			C.gb_shmem_offer(unsafe.Pointer(&mine[at]), C.int(n))
		}
		C.gb_shmem_sync()
		for pe, part := range parts {
			if n := min(len(part)-at, C.GB_STAGE); n > 0 {
				C.gb_shmem_take(unsafe.Pointer(&part[at]), C.int(n), C.int(pe))
			}
		}
		C.gb_shmem_sync()
	}
}
