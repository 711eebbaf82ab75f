package mpi

// #include "calls.h"
import "C"

import (
	"os"
	"unsafe"

	"gobench/cgo"
)

// Soak is one end of a ping-pong in which every message is compared with what it should be, and every round trip
// is timed by itself. It needs no other rank than the Peer.
type Soak struct {
	Peer   int
	Origin bool
	// Data is the same at both ends, and outside the Go heap as In is. Successive messages begin Step bytes apart
	// in it, as far as a Large one fits, and then start over.
	Data, In []byte
	Step     int
	// A burst has messages of Small bytes, and ends with LargeCount of Large bytes.
	Small, Large, LargeCount int
	// Done counts the round trips so far, and Wrong the messages that reached this end changed.
	Done, Wrong int64
}

// Burst makes len(seconds) round trips, and stores their times, which mean something at the origin. For each, held gets
// the seconds for which this thread was ready to run, but kept from its CPU.
func (l *Library) Burst(s *Soak, seconds, held []float64) error {
	cgo.RefuseGoMemory(s.Data)
	cgo.RefuseGoMemory(s.In)
	schedstat, _ := os.Open("/proc/thread-self/schedstat") // without it, only waits outside a sleep count
	defer func() { _ = schedstat.Close() }()
	c := C.gb_mpi_soak{
		data: (*C.char)(unsafe.Pointer(&s.Data[0])), in: (*C.char)(unsafe.Pointer(&s.In[:s.Large][0])),
		step: C.int(s.Step), steps: C.int((len(s.Data)-s.Large)/s.Step + 1),
		small: C.int(s.Small), large: C.int(s.Large), large_count: C.int(s.LargeCount),
		peer: C.int(s.Peer), origin: truth(s.Origin), schedstat: C.int(schedstat.Fd()),
		done: C.int64_t(s.Done), wrong: C.int64_t(s.Wrong),
	}
	code := C.gb_mpi_soak_burst(&c, (*C.double)(&seconds[0]), (*C.double)(&held[:len(seconds)][0]), C.int(len(seconds)))
	s.Done, s.Wrong = int64(c.done), int64(c.wrong)
	return check("the soak's loop", code)
}
