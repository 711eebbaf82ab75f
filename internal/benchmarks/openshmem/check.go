package openshmem

import (
	"fmt"

	"gobench/internal/measure"
	"gobench/shmem"
)

const (
	// The last operation of a stretch takes its data from at least a page further on in the source.
	leastShift, mostShift = page, 2 * page
	shiftStep             = 64
	// A destination of up to this size is cleared before each stretch. The lead-in brings it back into the
	// caches, and one shift serves every stretch, so the source stays there too.
	mostCleared = 64 << 10
)

// checkedLoop is a loop whose last timed operation delivers data that the destination has not held since it
// was last cleared. So the warm-up, the lead-in and earlier samples leave nothing that passes the check.
func (e *pe) checkedLoop(op *shmem.Operation) measure.Loop {
	loop := e.loop(op)
	return func(seconds []float64, batch int) error {
		if op.LastShift == 0 || op.LastShift == mostShift || len(op.Dest) <= mostCleared {
			// The barrier that begins the loop keeps other PEs from writing any sooner.
			if e.receives() {
				clear(op.Dest)
			}
			op.LastShift = leastShift
		} else {
			op.LastShift += shiftStep
		}
		return loop(seconds, batch)
	}
}

// check compares this PE's destination with what the last timed operation took from the others' sources.
func (e *pe) check(op *shmem.Operation) error {
	// OpenSHMEM 1.4 leaves the destination of a broadcast's root alone.
	if !e.receives() || e.routine == shmem.Broadcast && e.Rank == 0 && !e.lib.HasTeams() {
		return nil
	}
	size, end := op.Elements*int64(op.Width), int64(len(op.Dest)-guard)
	if at := firstDifference(op.Dest[end:], make([]byte, guard)); at >= 0 {
		return fmt.Errorf("at size %d, byte %d after the destination was overwritten", size, at)
	}
	if e.routine == shmem.SumReduce {
		return checkSums(op.Dest[:end], op.LastShift, op.Width, e.Size)
	}
	for block := range end / size {
		from := extract{pe: e.partner, offset: block * size * e.stride, width: op.Width, stride: e.stride}
		switch e.routine {
		case shmem.Broadcast, shmem.Collect, shmem.FCollect:
			from.pe, from.offset = int(block), 0
		case shmem.AllToAll, shmem.AllToAllS:
			from.pe, from.offset = int(block), int64(e.Rank)*size*e.stride
		}
		from.offset += op.LastShift
		if err := from.check(op.Dest[block*size:][:size]); err != nil {
			return fmt.Errorf("at size %d, in message %d, from PE %d, %w", size, block, from.pe, err)
		}
	}
	return nil
}
