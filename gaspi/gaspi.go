// Package gaspi binds a GPI-2 library that is loaded at run time. Every call must come from the main
// thread, locked with runtime.LockOSThread. Calls wait without limit, because GPI-2 does not honour a
// time-out everywhere: the caller must keep the deadline, from another thread.
package gaspi

/*
#cgo CFLAGS: -O2 -Wall -D_GNU_SOURCE
#cgo LDFLAGS: -ldl -lpthread
#include "binding.h"
*/
import "C"

import (
	"fmt"
	"time"
	"unsafe"

	"gobench/cgo"
)

// Library is a loaded GPI-2 library and, after Init, the job that it runs.
type Library struct {
	Path    string // empty when Linked
	Version string // the release, such as "GPI-2 1.6.0"
	ABI     string // the first release with this layout of the configuration, or "site"
	// MPIPath is the MPI library that this one is linked to, if any.
	MPIPath string

	layout     layout
	rank, size int
	elements   int // the most that gaspi_allreduce takes at once
}

// The codes of GASPI that get words of their own.
const (
	errEnv     = 3
	errPort    = 4
	errConfig  = 5
	errInited  = 7
	errDevice  = 26
	errSockets = 27
)

// check turns the code that a call returned into an error in the library's words.
func check(call string, code C.int) error {
	if code == 0 {
		return nil
	}
	return fmt.Errorf("%s failed with code %d: %s", call, code, C.GoString(C.gb_gaspi_error_text(code)))
}

// hundredths is the version that the library reports: 160 for 1.6.0.
func hundredths() (int, error) {
	var version C.float
	err := check("gaspi_version", C.gb_gaspi_version(&version))
	return int(100*version + 0.5), err
}

func dotted(version int) string {
	return fmt.Sprintf("%d.%d.%d", version/100, version/10%10, version%10)
}

// Init joins the job, once in a process. The library finds its rank in the variables that gaspi_run sets or, if it was
// built with MPI, from an MPI library that has been started.
func (l *Library) Init() error {
	var rank, size, code C.int
	var elements C.uint
	cgo.KeepSignals(func() { code = C.gb_gaspi_init(&rank, &size, &elements) })
	l.rank, l.size, l.elements = int(rank), int(size), int(elements)
	err := check("gaspi_proc_init", code)
	switch code {
	case errEnv:
		return fmt.Errorf("%w; start the ranks with the gaspi_run of this release", err)
	case errPort, errSockets:
		return fmt.Errorf("%w; another GASPI job may be using the node's ports", err)
	case errDevice:
		return fmt.Errorf("%w; the device that the library was built for may be missing, down or in use", err)
	}
	return err
}

// Close leaves the job. It is collective.
func (l *Library) Close() error { return check("leaving the GASPI job", C.gb_gaspi_term()) }

// Kill ends the other ranks, as far as they can still be reached.
func (l *Library) Kill() {
	const patience = 100 // milliseconds for each
	for rank := range l.size {
		if rank != l.rank {
			C.gb_gaspi_kill(C.int(rank), patience)
		}
	}
}

// Rank is this process's number in the job.
func (l *Library) Rank() int { return l.rank }

// Size is the number of ranks.
func (l *Library) Size() int { return l.size }

// Barrier returns once every rank has called it.
func (l *Library) Barrier() error { return check("gaspi_barrier", C.gb_gaspi_barrier()) }

// TimeBarriers runs a barrier for each element of seconds, and stores its time there. hz is what
// cgo.CounterHz returned. The first finds the ranks out of step. It is collective.
func (l *Library) TimeBarriers(hz float64, seconds []float64) error {
	return check("gaspi_barrier", C.gb_gaspi_time_barriers(C.double(hz), (*C.double)(unsafe.SliceData(seconds)), C.int(len(seconds))))
}

// PollBarriers is TimeBarriers for barriers that are polled, with a sleep of `work` between polls. It
// stores the seconds inside the library, the seconds from start to end, and the number of polls.
func (l *Library) PollBarriers(hz float64, work time.Duration, inside, elapsed, polls []float64) error {
	n := min(len(inside), len(elapsed), len(polls))
	return check("gaspi_barrier", C.gb_gaspi_poll_barriers(C.double(hz), C.int64_t(work),
		(*C.double)(unsafe.SliceData(inside)), (*C.double)(unsafe.SliceData(elapsed)), (*C.double)(unsafe.SliceData(polls)), C.int(n)))
}
