package openshmem

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"

	"gobench/internal/bench"
	"gobench/internal/benchmarks/commsweep"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/results/record"
	"gobench/shmem"
)

// osuAtomics are in the order of OSU's table.
var osuAtomics = []shmem.Routine{
	shmem.FetchAdd, shmem.FetchInc, shmem.Add, shmem.Inc, shmem.CompareSwap, shmem.Swap, shmem.Set, shmem.Fetch,
}

var bitwiseAtomics = []shmem.Routine{shmem.And, shmem.Or, shmem.Xor, shmem.FetchAnd, shmem.FetchOr, shmem.FetchXor}

const (
	initial = 1_000_003 // of the word that the atomics act on
	addend  = 3
	bits    = 0x5a5a5a5a5a5a5a5a // the operand of every bitwise atomic, which changes the initial word
)

// tally is what one PE did, and what its own word held at the end.
type tally struct {
	Target                  int    // -1 if it did nothing
	Calls, First            uint64 // First is the operand that it began with
	Fetched, Swapped, Final uint64
	Stretches               uint64 // calls of the loop
	// Apart says that the last Set of each stretch went to a word that only this PE sets.
	Apart bool
}

// Fetch, the bitwise atomics, and Set on a word that all PEs share, leave no trace of each operation. So the last one
// of a stretch acts on another word: Fetch on one that changes with each stretch, and the others on one for each PE.
const changingWord = 8

func ownWord(pe int) int { return 8 * (1 + pe) }

func store(to commsweep.Buffer, value uint64, width int) {
	to.Write(binary.LittleEndian.AppendUint64(nil, value)[:width])
}

func load(from commsweep.Buffer, width int) uint64 {
	var word [8]byte
	from.Read(word[:width])
	return binary.LittleEndian.Uint64(word[:])
}

func (e *pe) measureAtomicsAll() {
	for _, width := range []int{4, 8} {
		for _, routine := range osuAtomics {
			if _, err := e.lib.Function(routine, width); err != nil {
				e.Run.Emit(e.nameAtomic(record.Result{Params: e.params(), Skipped: err.Error()}, routine, width))
			} else {
				e.measureAtomicAll(routine, width)
			}
		}
	}
}

func (e *pe) nameAtomic(res record.Result, routine shmem.Routine, width int) record.Result {
	res.Case, res.Params[element.Name] = routine.String(), record.Text(strconv.Itoa(width))
	return res
}

// firstOperand gives each PE values of its own to store.
func firstOperand(routine shmem.Routine, pe int) uint64 {
	switch routine {
	case shmem.Set, shmem.Swap:
		return uint64(pe+1) * 0x9e3779b97f4a7c15 >> 34 // far apart, and small enough for an int
	case shmem.CompareSwap:
		return initial
	}
	if routine.Bitwise() {
		return bits
	}
	return addend
}

// atomicOperation is this PE's part in an atomic. It sets the PE's own word.
func (e *pe) atomicOperation(routine shmem.Routine, width int) *shmem.Operation {
	op := e.operation(routine, width)
	op.LeadIn, op.Operand = leadIn(0), firstOperand(routine, e.Rank)
	owner := e.Size - 1
	if e.contended {
		op.Target = owner
		e.Run.Notef("all PEs act on one word of PE %d, whose own operations are left out of the figures", owner)
	} else if e.Origin {
		op.Target = e.Peer
	}
	store(e.dest, initial, width)
	return op
}

func (e *pe) measureAtomicAll(routine shmem.Routine, width int) {
	op := e.atomicOperation(routine, width)
	mine := tally{Target: op.Target, First: op.Operand}
	fetches := routine == shmem.Fetch || routine == shmem.FetchNBI
	if fetches {
		op.LastShift = changingWord
	} else if routine == shmem.Set && e.contended {
		op.LastShift, mine.Apart = int64(ownWord(e.Rank)), true
		e.dest.From(ownWord(0)).Clear()
	} else if routine.Bitwise() {
		op.LastShift = int64(ownWord(e.Rank))
	}
	counted := func(seconds []float64, batch int) error {
		mine.Calls += uint64(op.LeadIn + len(seconds)*batch)
		mine.Stretches++
		if fetches {
			store(e.dest.From(changingWord), initial+mine.Stretches, width)
		}
		if routine.Bitwise() {
			for _, actor := range e.actors() {
				store(e.dest.From(ownWord(actor)), initial, width)
			}
		}
		return e.loop(op)(seconds, batch)
	}
	e.MeasureAll(e.completeCase(op, commsweep.Case{
		Name:   "shmem_" + routine.String(),
		Bytes:  int64(width),
		Sample: func(plan measure.Sampling) (measure.Samples, error) { return sample(e.Run.All, plan, counted), nil },
		After: func() error {
			mine.Fetched, mine.Swapped, mine.Final = op.Fetched, op.Swapped, load(e.dest, width)
			wrong := audit(routine, width, job.Gather(e.Run.All.Group, mine))
			if mine.Apart && op.Target == e.Rank {
				return cmp.Or(wrong, e.checkLast(width, func(pe int) uint64 { return firstOperand(routine, pe) + mine.Calls }))
			}
			if routine.Bitwise() {
				return cmp.Or(wrong, e.checkLast(width, func(int) uint64 { return afterBitwise(routine, 1) }))
			}
			return wrong
		},
		Report: func(res *record.Result, t measure.Timings) {
			*res = e.nameAtomic(*res, routine, width)
			res.Metrics[bench.MessageRate.Name] = t.Rate(bench.MessageRate, float64(t.Timers))
		},
	}))
}

// actors returns the PEs that aim their atomics at this one.
func (e *pe) actors() (pes []int) {
	if e.contended && e.Rank == e.Size-1 {
		for pe := range e.Size {
			pes = append(pes, pe)
		}
	} else if e.Peer >= 0 && !e.Origin {
		pes = []int{e.Peer}
	}
	return pes
}

// checkLast looks at the words on which the actors' last operations acted.
func (e *pe) checkLast(width int, wanted func(pe int) uint64) error {
	for _, pe := range e.actors() {
		got, want := load(e.dest.From(ownWord(pe)), width), wanted(pe)&maskOf(width)
		if got != want {
			return fmt.Errorf("the last operation of PE %d left %d, not %d", pe, got, want)
		}
	}
	return nil
}

func maskOf(width int) uint64 { return ^uint64(0) >> (64 - 8*width) }

// lastStored is the last value that a PE's Set or Swap gave to the word that is audited.
func (t tally) lastStored() uint64 {
	if t.Apart {
		return t.First + t.Calls - 1
	}
	return t.First + t.Calls
}

// audit checks every PE's word against what was done to it.
func audit(routine shmem.Routine, width int, all []tally) error {
	actors := make([][]tally, len(all))
	for _, t := range all {
		if t.Target >= 0 {
			actors[t.Target] = append(actors[t.Target], t)
		}
	}
	for pe, t := range all {
		if err := auditWord(routine, width, t.Final, actors[pe]); err != nil {
			return fmt.Errorf("on the word of PE %d, %w", pe, err)
		}
	}
	return nil
}

// triangle is 0 + 1 + … + (n-1), modulo 2^64.
func triangle(n uint64) uint64 {
	if n%2 == 0 {
		return n / 2 * (n - 1)
	}
	return (n - 1) / 2 * n
}

// afterBitwise is the word after so many operations.
func afterBitwise(routine shmem.Routine, n uint64) uint64 {
	switch {
	case n == 0:
		return initial
	case routine == shmem.And || routine == shmem.FetchAnd:
		return initial & bits
	case routine == shmem.Or || routine == shmem.FetchOr:
		return initial | bits
	}
	return initial ^ (n % 2 * bits)
}

// auditWord relies on sums, which are the same in whatever order the PEs' operations took effect.
func auditWord(routine shmem.Routine, width int, final uint64, actors []tally) error {
	var calls, fetched, swapped, stored, changes, stretches uint64
	for _, t := range actors {
		calls, fetched, swapped = calls+t.Calls, fetched+t.Fetched, swapped+t.Swapped
		stored += t.Calls*t.First + triangle(t.Calls+1)
		changes, stretches = changes+triangle(t.Stretches+1), stretches+t.Stretches
	}
	mask := maskOf(width)
	wantFinal, wantFetched := uint64(initial), fetched
	switch routine {
	case shmem.Inc:
		wantFinal += calls
	case shmem.Add:
		wantFinal += calls * addend
	case shmem.FetchInc:
		wantFinal, wantFetched = initial+calls, calls*initial+triangle(calls)
	case shmem.FetchAdd:
		wantFinal, wantFetched = initial+calls*addend, calls*initial+triangle(calls)*addend
	case shmem.Fetch, shmem.FetchNBI:
		wantFetched = calls*initial + changes
	case shmem.And, shmem.Or, shmem.Xor:
		wantFinal = afterBitwise(routine, calls-stretches)
	case shmem.FetchAnd, shmem.FetchOr, shmem.FetchXor:
		// The first operation on the word, and the last of each stretch, find the initial value. The rest find two in turn.
		n := calls - stretches
		wantFinal = afterBitwise(routine, n)
		if n > 0 {
			wantFetched = (1+stretches)*initial + n/2*afterBitwise(routine, 1) + (n-1)/2*afterBitwise(routine, 2)
		}
	case shmem.CompareSwap:
		// A PE fails only if another has succeeded since its last try.
		if len(actors) > 0 && swapped < actors[0].Calls {
			return fmt.Errorf("only %d of %d swaps succeeded", swapped, calls)
		}
		wantFinal += swapped
	case shmem.Set, shmem.Swap:
		// The word ends as some PE's last value, and every other value was swapped out once.
		if slices.ContainsFunc(actors, func(t tally) bool { return t.lastStored()&mask == final }) {
			wantFinal = final
		} else if len(actors) > 0 {
			wantFinal = actors[0].lastStored()
		}
		if routine == shmem.Swap {
			wantFetched = initial + stored - final
		}
	}
	switch {
	case final != wantFinal&mask:
		return fmt.Errorf("%d operations left %d, not %d", calls, final, wantFinal&mask)
	case fetched&mask != wantFetched&mask:
		return fmt.Errorf("%d operations returned values that sum to %d, not %d", calls, fetched&mask, wantFetched&mask)
	}
	return nil
}
