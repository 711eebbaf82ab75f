package shmem

// #include "calls.h"
import "C"

import (
	"fmt"
	"strings"
	"time"
	"unsafe"
)

// Routine is a family of OpenSHMEM functions that differ only in the width of their elements. It is one
// of the constants below, whose numbers may change.
type Routine int

// The routines that can be timed: transfers, collectives and atomics.
const (
	Put    Routine = C.GB_PUT
	Get    Routine = C.GB_GET
	PutNBI Routine = C.GB_PUT_NBI
	GetNBI Routine = C.GB_GET_NBI
	IPut   Routine = C.GB_IPUT
	IGet   Routine = C.GB_IGET

	PutSignal    Routine = C.GB_PUT_SIGNAL
	PutSignalNBI Routine = C.GB_PUT_SIGNAL_NBI

	Broadcast  Routine = C.GB_BROADCAST // from PE 0
	Collect    Routine = C.GB_COLLECT
	FCollect   Routine = C.GB_FCOLLECT
	AllToAll   Routine = C.GB_ALLTOALL
	AllToAllS  Routine = C.GB_ALLTOALLS
	SumReduce  Routine = C.GB_REDUCE // of unsigned char, float or long
	BarrierAll Routine = C.GB_BARRIER_ALL

	Add         Routine = C.GB_ADD
	Inc         Routine = C.GB_INC
	Set         Routine = C.GB_SET
	Fetch       Routine = C.GB_FETCH
	FetchNBI    Routine = C.GB_FETCH_NBI
	FetchAdd    Routine = C.GB_FETCH_ADD
	FetchInc    Routine = C.GB_FETCH_INC
	Swap        Routine = C.GB_SWAP
	CompareSwap Routine = C.GB_COMPARE_SWAP

	And      Routine = C.GB_AND
	Or       Routine = C.GB_OR
	Xor      Routine = C.GB_XOR
	FetchAnd Routine = C.GB_FETCH_AND
	FetchOr  Routine = C.GB_FETCH_OR
	FetchXor Routine = C.GB_FETCH_XOR
)

var stems = [...]string{
	Put: "put", Get: "get", PutNBI: "put_nbi", GetNBI: "get_nbi", IPut: "iput", IGet: "iget",
	PutSignal: "put_signal", PutSignalNBI: "put_signal_nbi",
	Broadcast: "broadcast", Collect: "collect", FCollect: "fcollect", AllToAll: "alltoall", AllToAllS: "alltoalls",
	SumReduce: "reduce", BarrierAll: "barrier_all",
	Add: "atomic_add", Inc: "atomic_inc", Set: "atomic_set", Fetch: "atomic_fetch", FetchNBI: "atomic_fetch_nbi",
	FetchAdd: "atomic_fetch_add", FetchInc: "atomic_fetch_inc", Swap: "atomic_swap", CompareSwap: "atomic_compare_swap",
	And: "atomic_and", Or: "atomic_or", Xor: "atomic_xor", FetchAnd: "atomic_fetch_and", FetchOr: "atomic_fetch_or", FetchXor: "atomic_fetch_xor",
}

// String returns the routine's name without prefix or type, such as "put_nbi".
func (r Routine) String() string { return stems[r] }

// Bytewise returns the name of the routine's `mem` form, such as "putmem_nbi".
func (r Routine) Bytewise() string {
	verb, _, _ := strings.Cut(stems[r], "_")
	return verb + "mem" + stems[r][len(verb):]
}

// Signals reports whether the routine is a put with a signal.
func (r Routine) Signals() bool { return r == PutSignal || r == PutSignalNBI }

// Bitwise reports whether the routine is a bitwise atomic.
func (r Routine) Bitwise() bool { return r >= And }

// Function names the function that Time calls for elements of 1, 4 or 8 bytes, or says why this
// library cannot run it.
func (l *Library) Function(r Routine, width int) (string, error) {
	name := "shmem_" + function(r, width, l.teams)
	collective := r >= Broadcast && r <= SumReduce
	switch {
	case width != 1 && width != 4 && width != 8, width == 4 && r <= IGet, width == 1 && r >= Add:
		return "", fmt.Errorf("shmem_%s is not bound for elements of %d bytes", r, width)
	case !l.teams && (r == FetchNBI || r.Signals() || collective && width == 1):
		return "", fmt.Errorf("%s is new in OpenSHMEM 1.5, and %s implements %s", name, l.Product, l.Version)
	case r == CompareSwap && width == 4 && l.isOpenMPI4():
		return "", fmt.Errorf("%s overruns its stack in %s", name, l.Product)
	case r >= FetchAnd && l.isOpenMPI4(): // from C as well: 12 and 10 give 12, 12 or 10 give 12, and 12 xor 10 give 0
		return "", fmt.Errorf("%s does another operation than it should in %s", name, l.Product)
	}
	return name, nil
}

func function(r Routine, width int, teams bool) string {
	stem, integer := r.String(), map[int]string{4: "int_", 8: "long_"}[width]
	switch {
	case r == BarrierAll:
		return stem
	case r == SumReduce:
		form := map[bool]string{false: "to_all", true: "reduce"}[teams || width == 1]
		return map[int]string{1: "uchar", 4: "float", 8: "long"}[width] + "_sum_" + form
	case width == 1 && (r == IPut || r == IGet):
		return stem + "8"
	case width == 1:
		return r.Bytewise()
	case r.Bitwise():
		return "u" + integer + stem
	case r >= Broadcast && r < SumReduce && !teams:
		return fmt.Sprint(stem, 8*width)
	}
	return integer + stem
}

// Operation is a call to time. All PEs give the same one, but for Target and the fields after LeadIn.
type Operation struct {
	Routine Routine
	// Elements of Width bytes, at least one, go to each PE that receives any. They lie Stride elements apart
	// in the Source, which must be 1 unless the routine is strided, and side by side in Dest.
	Width            int
	Elements, Stride int64
	// The buffers lie apart, at the same places of blocks from Alloc on every PE. Their lengths go unchecked:
	// they hold a message for each transfer of a Window, and for each PE where a collective needs that.
	// An atomic acts on the first element of Dest, and FetchNBI fetches into the first of Source.
	// Work is a reduction's, of WorkBytes. A put with a signal adds 1 to its first 8 bytes on the Target.
	Dest, Source, Work []byte
	// Target is the PE that a transfer or an atomic acts on, or -1 on a PE that only waits.
	Target int
	// Window is the number of transfers, to successive addresses, that are completed together and count as
	// one operation. With 0, each transfer is completed by itself.
	Window int64
	// LeadIn is the number of untimed operations with which each call of Time begins. However long the
	// warm-up, the first operation after a pause takes microseconds more.
	LeadIn int
	// LastShift is added to an address in the last timed operation of each call of Time: to Dest in an atomic,
	// and otherwise to Source. So that operation can deliver data that no other does. It is in bytes, a multiple
	// of 8, and the buffer needs that much more room.
	LastShift int64

	// Operand is what Add and FetchAdd add, and a bitwise atomic applies. Set and Swap raise it by one before
	// each time that they store it. CompareSwap expects it, offers one more, and leaves what it next expects.
	Operand uint64
	// Time adds what atomics returned to Fetched, and the CompareSwaps that succeeded to Swapped. Both
	// include the LeadIn.
	Fetched, Swapped uint64

	// Compute is spent between the start of a PutNBI and its quiet. It needs a Width of 1 and no Window.
	// If it is positive, Time adds the phases of the timed operations to the three sums.
	Compute                      time.Duration
	Starting, Computing, Waiting time.Duration
}

// WorkBytes is the size of the Work that a reduction of so many bytes needs.
func WorkBytes(bytes int64) int64 { return bytes/2 + 8*C.GB_MIN_WORK }

// Time stores the seconds that each of len(seconds) samples of `batch` completed operations took, and
// leaves them alone on a PE that only waits. It is collective, with the same counts on all PEs, and begins
// and ends with a barrier. Go's runtime leaves the loop alone if GOMAXPROCS is 1.
func (l *Library) Time(o *Operation, seconds []float64, batch int) error {
	name, err := l.Function(o.Routine, o.Width)
	if err != nil {
		return err
	}
	if o.Compute > 0 && (o.Routine != PutNBI || o.Width != 1 || o.Window != 0) {
		return fmt.Errorf("only a single shmem_putmem_nbi can overlap a computation, and not this %s", name)
	}
	address := func(buffer []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(buffer)) }
	op := C.gb_shmem_op{
		routine: C.int(o.Routine), width: C.int(o.Width), target: C.int(o.Target), lead_in: C.int(o.LeadIn),
		dest: address(o.Dest), source: address(o.Source), work: address(o.Work),
		elements: C.size_t(o.Elements), stride: C.size_t(o.Stride), window: C.size_t(o.Window), last_shift: C.size_t(o.LastShift),
		operand: C.uint64_t(o.Operand), fetched: C.uint64_t(o.Fetched), swapped: C.uint64_t(o.Swapped),
		compute: C.int64_t(o.Compute),
	}
	code := C.gb_shmem_time(&op, (*C.double)(unsafe.SliceData(seconds)), C.int(len(seconds)), C.int(batch))
	o.Operand, o.Fetched, o.Swapped = uint64(op.operand), uint64(op.fetched), uint64(op.swapped)
	o.Starting += time.Duration(op.starting)
	o.Computing += time.Duration(op.computing)
	o.Waiting += time.Duration(op.waiting)
	return check(name, code)
}
