package mpi

// #include "calls.h"
import "C"

import (
	"errors"
	"time"
	"unsafe"

	"gobench/cgo"
)

// Role is a rank's part in Traffic.
type Role int

// The roles.
const (
	StandsBy Role = C.GB_STANDS_BY // it has no messages
	Times    Role = C.GB_TIMES     // it makes a given number of operations, and times each
	Loads    Role = C.GB_LOADS     // it repeats its operation from before the others' first until after their last
)

// Traffic is one rank's part in an operation that many make at once.
type Traffic struct {
	Role Role
	// An operation sends a message of Bytes to each rank in To, and receives one from each in From. It takes
	// the first InFlight of both lists, waits for them, and goes on to the next.
	To, From        []int32
	Bytes, InFlight int
	// Sums replaces the messages with an MPI_Allreduce of MPI_INT over the rank's group.
	Sums bool
	// Message i lies i*Stride bytes into its buffer, outside the Go heap. The last operation of each call of
	// TimeTraffic sends from LastShift bytes further on, so that it delivers data of its own.
	Send, Receive     []byte
	Stride, LastShift int

	// InStep puts an untimed barrier before each operation. Otherwise they follow each other at once,
	// after one that is untimed. InStep and Ramp are the same on all ranks, and exclude each other.
	InStep bool
	// Ramp is positive if any rank Loads. The others begin after the load has run that long.
	Ramp time.Duration
	// TimeTraffic adds to these on a rank that Loads.
	LoadOperations int64
	LoadTime       time.Duration
}

// OpenGroup puts the rank into the group of that number, where the ranks are in the order of their places.
// Traffic that Sums or Loads needs one. Like CloseGroup, it is collective.
func (l *Library) OpenGroup(number, place int) error {
	return check("MPI_Comm_split", C.gb_mpi_open_group(C.int(number), C.int(place)))
}

// CloseGroup undoes OpenGroup.
func (l *Library) CloseGroup() error { return check("MPI_Comm_free", C.gb_mpi_close_group()) }

// TimeTraffic runs len(seconds) operations in C, and stores the time of each on a rank that Times. It is collective.
func (l *Library) TimeTraffic(t *Traffic, seconds []float64) error {
	if t.InFlight < 1 || len(t.To)*t.Stride+t.LastShift > len(t.Send) || len(t.From)*t.Stride > len(t.Receive) || t.Bytes > t.Stride {
		return errors.New("the messages of the traffic do not fit its buffers")
	}
	cgo.RefuseGoMemory(t.Send)
	cgo.RefuseGoMemory(t.Receive)
	to, from, requests := cgo.StageCopy(t.To), cgo.StageCopy(t.From), cgo.Stage[uint64](2*t.InFlight)
	defer cgo.Free(to)
	defer cgo.Free(from)
	defer cgo.Free(requests)
	c := C.gb_mpi_traffic{
		role: C.int(t.Role), sums: truth(t.Sums), in_step: truth(t.InStep), ramp: C.int64_t(t.Ramp),
		send: (*C.char)(unsafe.Pointer(unsafe.SliceData(t.Send))), receive: (*C.char)(unsafe.Pointer(unsafe.SliceData(t.Receive))),
		stride: C.size_t(t.Stride), last_shift: C.size_t(t.LastShift), bytes: C.int(t.Bytes), in_flight: C.int(t.InFlight),
		to: (*C.int)(unsafe.SliceData(to)), sends: C.int(len(to)), from: (*C.int)(unsafe.SliceData(from)), receives: C.int(len(from)),
		requests: unsafe.Pointer(&requests[0]),
	}
	code := C.gb_mpi_traffic_loop(&c, (*C.double)(unsafe.SliceData(seconds)), C.int(len(seconds)))
	t.LoadOperations += int64(c.load_operations)
	t.LoadTime += time.Duration(c.load_ns)
	return check("the loop of traffic", code)
}
