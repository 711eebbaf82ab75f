package mpi

// #include "calls.h"
import "C"

import (
	"fmt"
	"math"
	"time"
	"unsafe"

	"gobench/cgo"
)

var datatypes = map[string]C.int{"MPI_CHAR": C.GB_CHAR, "MPI_SIGNED_CHAR": C.GB_SIGNED_CHAR, "MPI_INT": C.GB_INT, "MPI_FLOAT": C.GB_FLOAT}

var operations = func() map[string]C.int {
	all := map[string]C.int{
		"MPI_Send": C.GB_SEND,
		"MPI_Put":  C.GB_PUT, "MPI_Get": C.GB_GET, "MPI_Accumulate": C.GB_ACCUMULATE,
		"MPI_Fetch_and_op": C.GB_FETCH_AND_OP, "MPI_Compare_and_swap": C.GB_COMPARE_AND_SWAP,
	}
	for _, c := range Collectives {
		all[c.Call()] = c.operation
	}
	return all
}()

// Flow is the way that data goes between the two ranks of a pair in one operation.
type Flow int

// The flows. A one-sided operation has the last two only under fence and pscw.
const (
	OneWay   Flow = C.GB_ONE_WAY   // from the origin; messages are acknowledged
	PingPong Flow = C.GB_PING_PONG // there and then back
	BothWays Flow = C.GB_BOTH_WAYS // there and back at once
)

// Pool is a ring of buffers that lie Stride bytes apart. Bytes is outside the Go heap and, on a rank
// whose calls use it, long enough for the last of the Slots. MPI forbids pending receives to share a
// buffer, but with fewer Slots than Messages they do, as in OSU's programs.
type Pool struct {
	Bytes         []byte
	Stride, Slots int
}

// Loop describes an operation on MPI_COMM_WORLD for Time to repeat. Reductions are sums.
type Loop struct {
	// Call and Datatype are MPI's names: "MPI_Allreduce", "MPI_INT". "MPI_Send" stands for all
	// point-to-point calls. A one-sided call needs OpenWindow.
	Call, Datatype string
	Count          int // elements in a message
	// Message number i uses slot i of each pool, modulo its Slots. A one-sided call takes its offset in both
	// pools and in the window from Send, which needs a Stride, and Slots that are a multiple of Messages.
	// MPI_Compare_and_swap has one message and two slots, which take turns as the old and the new first
	// word of the window.
	Send, Receive Pool

	// The origin of a pair begins each operation, and alone times it. Peer is negative on a rank that
	// stands by. Messages go in each operation and direction; a point-to-point PingPong has one.
	Flow     Flow
	Peer     int
	Origin   bool
	Messages int
	// InStep puts an untimed barrier before each OneWay operation of MPI_Send, as there always is
	// before a collective other than MPI_Barrier.
	InStep bool

	// Operation number i has the root Root, or Root+i modulo the ranks if it Rotates.
	Root    int
	Rotates bool
	// Counts and Starts have an element for each rank, for the calls that take such arrays.
	Counts, Starts []int32

	// Compute is spent between the start of a non-blocking collective and the wait for it, with so
	// many Tests on the way. If it is not 0, Time adds to the four sums.
	Compute                               time.Duration
	Tests                                 int
	Starting, Computing, Testing, Waiting time.Duration

	// Done counts the operations so far.
	Done int64
}

// Time runs len(seconds) batches of the loop's operation in C, and stores how long each batch took on
// the ranks that time it. Go's runtime leaves the loop alone if GOMAXPROCS is 1. It is collective.
func (l *Library) Time(loop *Loop, seconds []float64, batch int) error {
	operation, known := operations[loop.Call]
	datatype, typed := datatypes[loop.Datatype]
	if !known || !typed || loop.Count < 0 || loop.Count > math.MaxInt32 {
		return fmt.Errorf("there is no loop for %s of %d %s", loop.Call, loop.Count, loop.Datatype)
	}
	if loop.Compute != 0 && !NonBlocking(loop.Call) {
		return fmt.Errorf("%s cannot overlap a computation", loop.Call)
	}
	messages := max(1, loop.Messages)
	if operation >= C.GB_PUT && operation < C.GB_Barrier && !loop.Send.serves(messages, operation == C.GB_COMPARE_AND_SWAP) {
		return fmt.Errorf("%d slots of %d bytes do not suit %d calls of %s at a time", loop.Send.Slots, loop.Send.Stride, messages, loop.Call)
	}
	// No memory of the Go heap may reach the library, which could keep it registered after Go has released it.
	cgo.RefuseGoMemory(loop.Send.Bytes)
	cgo.RefuseGoMemory(loop.Receive.Bytes)
	c, requests, counts, starts := l.stageLoop(loop, 2*messages)
	*c = C.gb_mpi_loop{
		operation: operation, datatype: datatype, count: C.int(loop.Count),
		send: loop.Send.after(loop.Done * int64(messages)), receive: loop.Receive.after(loop.Done * int64(messages)),
		moves: truth(max(loop.Send.Slots, loop.Receive.Slots) > 1),
		rank:  l.rank, ranks: l.size, timed: truth(loop.Origin || operation >= C.GB_Barrier),
		flow: C.int(loop.Flow), peer: C.int(loop.Peer), origin: truth(loop.Origin), messages: C.int(messages), in_step: truth(loop.InStep),
		requests: unsafe.Pointer(&requests[0]),
		root:     C.int(loop.Root), root_step: truth(loop.Rotates),
		counts: (*C.int)(unsafe.SliceData(counts)), starts: (*C.int)(unsafe.SliceData(starts)),
		compute: C.int64_t(loop.Compute), tests: C.int(loop.Tests),
	}
	if loop.Rotates {
		c.root = C.int((int64(loop.Root) + loop.Done) % int64(l.size))
	}
	code := C.gb_mpi_time(c, (*C.double)(unsafe.SliceData(seconds)), C.int(len(seconds)), C.int(batch))
	loop.Done += int64(len(seconds) * batch)
	loop.Starting += time.Duration(c.starting)
	loop.Computing += time.Duration(c.computing)
	loop.Testing += time.Duration(c.testing)
	loop.Waiting += time.Duration(c.waiting)
	return check("the loop of "+loop.Call, code)
}

// stageLoop returns a loop's state and arrays in C's memory, valid until the next call. They share one large block that
// is kept: small blocks held during the loop slow MPICH's own mallocs, and its non-blocking collectives by up to 3%.
func (l *Library) stageLoop(loop *Loop, requestCount int) (state *C.gb_mpi_loop, requests []uint64, counts, starts []int32) {
	const stateWords, leastWords = (C.sizeof_gb_mpi_loop + 7) / 8, 32 << 10
	arraysAt := stateWords + requestCount
	words := arraysAt + (len(loop.Counts)+len(loop.Starts))/2 + 1
	if len(l.loopStage) < words {
		cgo.Free(l.loopStage)
		l.loopStage = cgo.Stage[uint64](max(words, leastWords))
	}
	clear(l.loopStage[:words])
	arrays := unsafe.Slice((*int32)(unsafe.Pointer(&l.loopStage[arraysAt])), 2*(words-arraysAt))
	counts = append(arrays[:0], loop.Counts...)
	starts = append(arrays[len(counts):len(counts)], loop.Starts...)
	return (*C.gb_mpi_loop)(unsafe.Pointer(&l.loopStage[0])), l.loopStage[stateWords:arraysAt], counts, starts
}

// serves reports whether a one-sided loop can walk the pool. In any other it would leave calls out, or pass the end.
func (p Pool) serves(messages int, swaps bool) bool {
	if swaps {
		return p.Stride > 0 && p.Slots == 2 && messages == 1
	}
	return p.Stride > 0 && max(1, p.Slots)%messages == 0
}

// after returns the pool as it stands after so many messages.
func (p Pool) after(messages int64) C.gb_mpi_pool {
	slots := max(1, p.Slots)
	return C.gb_mpi_pool{
		base: (*C.char)(unsafe.Pointer(unsafe.SliceData(p.Bytes))), stride: C.size_t(p.Stride),
		span: C.size_t(slots * p.Stride), at: C.size_t(int(messages%int64(slots)) * p.Stride),
	}
}

func truth(b bool) C.int {
	if b {
		return 1
	}
	return 0
}

// WorldBarrier is one operation of the loop of MPI_Barrier or MPI_Ibarrier, without the barriers that
// Time puts around it.
func (l *Library) WorldBarrier(nonBlocking bool) error {
	return check("the barrier", C.gb_mpi_world_barrier(truth(nonBlocking)))
}
