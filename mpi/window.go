package mpi

// #include "calls.h"
import "C"

import (
	"fmt"
	"unsafe"
)

var (
	windowKinds = map[string]C.int{"create": C.GB_CREATE, "allocate": C.GB_ALLOCATE, "dynamic": C.GB_DYNAMIC}
	windowSyncs = map[string]C.int{
		"lock": C.GB_LOCK, "lock_all": C.GB_LOCK_ALL, "flush": C.GB_FLUSH, "flush_local": C.GB_FLUSH_LOCAL,
		"fence": C.GB_FENCE, "pscw": C.GB_PSCW,
	}
)

// Window is the memory that one-sided loops reach. A process has one open at a time.
type Window struct {
	rank  C.int
	bytes []byte
}

// OpenWindow makes a window for a job of two ranks. The kind is create, allocate or dynamic, and loops
// will synchronise with lock, lock_all, flush, flush_local, fence or pscw. The memory is outside the Go
// heap; of it, allocate takes only the length. It is collective.
func (l *Library) OpenWindow(kind, sync string, memory []byte) (*Window, error) {
	k, isKind := windowKinds[kind]
	s, isSync := windowSyncs[sync]
	if !isKind || !isSync || l.size != 2 {
		return nil, fmt.Errorf("there is no %q window with %q on %d ranks", kind, sync, l.size)
	}
	base := unsafe.Pointer(unsafe.SliceData(memory))
	if err := check("making the window", C.gb_mpi_open_window(k, s, 1-l.rank, C.size_t(len(memory)), &base)); err != nil {
		return nil, err
	}
	return &Window{l.rank, unsafe.Slice((*byte)(base), len(memory))}, nil
}

// Access lets use read and write this rank's memory, between loops.
func (w *Window) Access(use func(memory []byte)) error {
	if err := check("MPI_Win_lock", C.gb_mpi_own_window(w.rank, 1)); err != nil {
		return err
	}
	use(w.bytes)
	return check("MPI_Win_unlock", C.gb_mpi_own_window(w.rank, 0))
}

// Close frees the window. It is collective.
func (w *Window) Close() error { return check("MPI_Win_free", C.gb_mpi_close_window()) }
