package mpi

// #include "calls.h"
import "C"

import (
	"time"
	"unsafe"
)

// TimeBarriers runs a barrier for each element of seconds, and stores its time there. hz is what
// cgo.CounterHz returned. The first finds the ranks out of step. It is collective.
func (l *Library) TimeBarriers(hz float64, seconds []float64) error {
	return check("MPI_Barrier", C.gb_mpi_time_barriers(C.double(hz), (*C.double)(unsafe.SliceData(seconds)), C.int(len(seconds))))
}

// PollBarriers is TimeBarriers for barriers that are polled, with a sleep of `work` between polls. It
// stores the seconds inside the library, the seconds from start to end, and the number of polls.
func (l *Library) PollBarriers(hz float64, work time.Duration, inside, elapsed, polls []float64) error {
	n := min(len(inside), len(elapsed), len(polls))
	return check("MPI_Ibarrier or MPI_Test", C.gb_mpi_poll_barriers(C.double(hz), C.int64_t(work),
		(*C.double)(unsafe.SliceData(inside)), (*C.double)(unsafe.SliceData(elapsed)), (*C.double)(unsafe.SliceData(polls)), C.int(n)))
}
