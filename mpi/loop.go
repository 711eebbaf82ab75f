package mpi

// #include "calls.h"
import "C"

import (
	"cmp"
	"fmt"
	"math"
	"time"
	"unsafe"

	"gobench/cgo"
)

var datatypes = map[string]C.int{"MPI_CHAR": C.GB_CHAR, "MPI_SIGNED_CHAR": C.GB_SIGNED_CHAR, "MPI_INT": C.GB_INT, "MPI_FLOAT": C.GB_FLOAT}

// routine is what the C loops know a call by.
type routine struct {
	operation C.int
	form      Form
}

var routines = func() map[string]routine {
	all := map[string]routine{
		"MPI_Send": {C.GB_SEND, Blocking}, "MPI_Send_init": {C.GB_SEND, Persistent}, "MPI_Psend_init": {C.GB_SEND, Partitioned},
		"MPI_Put": {C.GB_PUT, Blocking}, "MPI_Get": {C.GB_GET, Blocking},
		"MPI_Accumulate": {C.GB_ACCUMULATE, Blocking}, "MPI_Get_accumulate": {C.GB_GET_ACCUMULATE, Blocking},
		"MPI_Fetch_and_op": {C.GB_FETCH_AND_OP, Blocking}, "MPI_Compare_and_swap": {C.GB_COMPARE_AND_SWAP, Blocking},
	}
	for _, c := range Collectives {
		for _, form := range []Form{Blocking, NonBlocking, Persistent} {
			all[c.Call(form)] = routine{c.operation, form}
		}
	}
	return all
}()

// FormOf returns the form of a value of Loop.Call.
func FormOf(call string) Form { return routines[call].form }

// Require returns an error if the library lacks what a loop of that call needs.
func (l *Library) Require(call string) error {
	if r := routines[call]; C.gb_mpi_lacks(r.operation, C.int(r.form)) != 0 {
		return fmt.Errorf("%s needs a library of MPI 4.0 or later, and this one lacks it: %s", call, l.Version)
	}
	return nil
}

// MostThreads is the limit for each rank of a Loop.
const MostThreads = C.GB_MOST_THREADS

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
	// plain point-to-point calls. A one-sided call needs OpenWindow, and a neighbourhood collective OpenGraph.
	// The first Time makes the requests of a persistent call, untimed. They last until Release or another loop's Time.
	Call, Datatype string
	Count          int // elements in a message
	// Derived, if not nil, makes a message one element of that type, whatever Count says. It lasts as requests do.
	Derived *Derived
	// Partitions divide the Count of MPI_Psend_init.
	Partitions int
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
	// Peers, if there are any, take the place of Peer in a OneWay loop of MPI_Send. All are sent the same
	// buffers. What they send lies Block bytes apart in a slot.
	Peers []int32
	Block int
	// CPUs, if there are any, deal the round trips of MPI_Send in turn to a thread on each; -1 leaves one unpinned.
	// This needs Library.Threads. The peer has PeerThreads, Receive needs Slots that are a multiple of the
	// threads, and an origin with several times no batches.
	CPUs        []int32
	PeerThreads int

	// Operation number i has the root Root, or Root+i modulo the ranks if it Rotates.
	Root    int
	Rotates bool
	// Counts and Starts have an element for each rank or neighbour, for the calls that take such arrays.
	// MPI_Reduce_scatter_block takes the first count.
	Counts, Starts []int32
	// InPlace passes MPI_IN_PLACE where the collective allows it.
	InPlace bool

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
	if err := loop.check(batch); err != nil {
		return err
	}
	// No memory of the Go heap may reach the library, which could keep it registered after Go has released it.
	cgo.RefuseGoMemory(loop.Send.Bytes)
	cgo.RefuseGoMemory(loop.Receive.Bytes)
	c, err := l.setUp(loop)
	if err != nil {
		return err
	}
	code := C.gb_mpi_time(c, (*C.double)(unsafe.SliceData(seconds)), C.int(len(seconds)), C.int(batch))
	loop.Done += int64(len(seconds) * batch)
	loop.Starting += time.Duration(c.starting)
	loop.Computing += time.Duration(c.computing)
	loop.Testing += time.Duration(c.testing)
	loop.Waiting += time.Duration(c.waiting)
	return check("the loop of "+loop.Call, code)
}

// check refuses a loop that C would run wrongly.
func (loop *Loop) check(batch int) error {
	const mostRequests = 1 << 24
	r, known := routines[loop.Call]
	_, typed := datatypes[loop.Datatype]
	messages := max(1, loop.Messages)
	switch {
	case !known || !typed || loop.Count < 0 || loop.Count > math.MaxInt32:
		return fmt.Errorf("there is no loop for %s of %d %s", loop.Call, loop.Count, loop.Datatype)
	case loop.Compute != 0 && r.form != NonBlocking:
		return fmt.Errorf("%s cannot overlap a computation", loop.Call)
	case r.operation >= C.GB_PUT && r.operation < C.GB_Barrier && !loop.Send.serves(messages, r.operation == C.GB_COMPARE_AND_SWAP):
		return fmt.Errorf("%d slots of %d bytes do not suit %d calls of %s at a time", loop.Send.Slots, loop.Send.Stride, messages, loop.Call)
	case r.form == Partitioned && (loop.Partitions < 1 || loop.Count%loop.Partitions != 0):
		return fmt.Errorf("%d elements do not make %d partitions", loop.Count, loop.Partitions)
	case r.form >= Persistent && loop.Rotates:
		return fmt.Errorf("%s cannot change its root", loop.Call)
	case loop.requests() > mostRequests:
		return fmt.Errorf("%s would need %d requests, and the limit is %d; use a smaller window", loop.Call, loop.requests(), mostRequests)
	case len(loop.CPUs) > MostThreads || len(loop.CPUs) > 1 && loop.Origin && batch > 1:
		return fmt.Errorf("%d threads cannot time batches of %d", len(loop.CPUs), batch)
	}
	return nil
}

// ring is the number of messages after which the persistent requests, or the threads on both sides, repeat.
func (loop *Loop) ring() int {
	switch {
	case len(loop.CPUs) > 0:
		return len(loop.CPUs) * max(1, loop.PeerThreads)
	case FormOf(loop.Call) < Persistent:
		return 1
	}
	ring := max(1, loop.Messages)
	for _, slots := range []int{loop.Send.Slots, loop.Receive.Slots} {
		for step := ring; ring%max(1, slots) != 0; {
			ring += step
		}
	}
	return ring
}

func (loop *Loop) requests() int { return max(2, len(loop.Peers)) * max(loop.Messages, loop.ring()) }

// setUp returns the loop as C sees it, with its datatype and requests made.
func (l *Library) setUp(loop *Loop) (*C.gb_mpi_loop, error) {
	if l.holder == loop {
		return l.stageLoop(loop), nil
	}
	if err := cmp.Or(l.Release(), l.Require(loop.Call)); err != nil {
		return nil, err
	}
	c := l.stageLoop(loop)
	if loop.Derived != nil {
		if err := loop.Derived.commit(datatypes[loop.Datatype]); err != nil {
			return nil, err
		}
		l.holder = loop
	}
	if c.form >= C.GB_PERSISTENT {
		l.holder = loop
		return c, check(loop.Call, C.gb_mpi_make_requests(c))
	}
	return c, nil
}

// Release frees the requests and the datatype of the last loop, if it has any. Call it before its buffers are freed.
func (l *Library) Release() (err error) {
	if l.holder == nil {
		return nil
	}
	l.holder = nil
	c := (*C.gb_mpi_loop)(unsafe.Pointer(&l.loopStage[0]))
	if c.form >= C.GB_PERSISTENT {
		err = check("MPI_Request_free", C.gb_mpi_free_requests(c))
	}
	if c.datatype == C.GB_DERIVED {
		err = cmp.Or(err, check("MPI_Type_free", C.gb_mpi_free_type()))
	}
	return err
}

// stageLoop puts a loop's state and arrays into C's memory, at the same places each time. They share one large block that
// is kept: small blocks held during the loop slow MPICH's own mallocs, and its non-blocking collectives by up to 3%.
func (l *Library) stageLoop(loop *Loop) *C.gb_mpi_loop {
	const stateWords, leastWords = (C.sizeof_gb_mpi_loop + 7) / 8, 32 << 10
	blocks, requests := len(loop.Starts), loop.requests()
	words := stateWords + requests + 2*blocks + len(loop.Counts) + blocks + len(loop.Peers) + len(loop.CPUs) + 1
	if len(l.loopStage) < words {
		cgo.Free(l.loopStage)
		l.loopStage = cgo.Stage[uint64](max(words, leastWords))
	}
	rest := l.loopStage
	take := func(words int) unsafe.Pointer {
		start := unsafe.Pointer(&rest[0])
		rest = rest[words:]
		return start
	}
	array := func(values []int32) *C.int {
		start := (*int32)(take(len(values)))
		copy(unsafe.Slice(start, len(values)), values)
		return (*C.int)(start)
	}

	r, messages := routines[loop.Call], max(1, loop.Messages)
	sent := loop.Done * int64(messages)
	c := (*C.gb_mpi_loop)(take(stateWords))
	*c = C.gb_mpi_loop{
		operation: r.operation, form: C.int(r.form), datatype: datatypes[loop.Datatype], count: C.int(loop.Count),
		send: loop.Send.after(sent), receive: loop.Receive.after(sent), moves: truth(max(loop.Send.Slots, loop.Receive.Slots) > 1),
		rank: l.rank, ranks: l.size, timed: truth(loop.Origin || r.operation >= C.GB_Barrier),
		flow: C.int(loop.Flow), peer: C.int(loop.Peer), origin: truth(loop.Origin), messages: C.int(messages), in_step: truth(loop.InStep),
		requests: take(requests), ring: C.int(loop.ring()), turn: C.int(sent % int64(loop.ring())), partitions: C.int(loop.Partitions),
		peer_count: C.int(len(loop.Peers)), peers: array(loop.Peers), block: C.size_t(loop.Block),
		threads: C.int(len(loop.CPUs)), cpus: array(loop.CPUs),
		root: C.int(loop.Root), root_step: truth(loop.Rotates), in_place: truth(loop.InPlace),
		blocks: C.int(blocks), counts: array(loop.Counts), starts: array(loop.Starts), types: take(blocks), long_starts: take(blocks),
		compute: C.int64_t(loop.Compute), tests: C.int(loop.Tests),
	}
	if loop.Rotates {
		c.root = C.int((int64(loop.Root) + loop.Done) % int64(l.size))
	}
	if loop.Derived != nil {
		c.datatype, c.count = C.GB_DERIVED, 1
	}
	return c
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

// WorldBarrier is one operation of the loop of MPI_Barrier in some form, without the barriers that Time puts around it.
func (l *Library) WorldBarrier(form Form) error {
	return check("the barrier", C.gb_mpi_world_barrier(C.int(form)))
}
