package shmem

// #include "calls.h"
import "C"

import "unsafe"

// TimeBarriers runs a shmem_barrier_all for each element of seconds, and stores its time there. It is
// collective. hz is what cgo.CounterHz returned. The error is always nil, as OpenSHMEM's barrier reports none.
func (l *Library) TimeBarriers(hz float64, seconds []float64) error {
	C.gb_shmem_time_barriers(C.double(hz), (*C.double)(unsafe.SliceData(seconds)), C.int(len(seconds)))
	return nil
}
