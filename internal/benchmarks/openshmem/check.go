package openshmem

import (
	"fmt"

	"gobench/internal/benchmarks/commsweep"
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
func (e *pe) checkedLoop(op *shmem.Operation, dest commsweep.Buffer) measure.Loop {
	loop := e.loop(op)
	return func(seconds []float64, batch int) error {
		if op.LastShift == 0 || op.LastShift == mostShift || dest.Len() <= mostCleared {
			// The barrier that begins the loop keeps other PEs from writing any sooner.
			if e.receives() {
				dest.Clear()
			}
			op.LastShift = leastShift
		} else {
			op.LastShift += shiftStep
		}
		e.signals += uint64(op.LeadIn+len(seconds)*batch) * uint64(max(1, op.Window))
		return loop(seconds, batch)
	}
}

// check compares this PE's destination, which ends with its guard, with what the last timed operation took from the others' sources.
func (e *pe) check(op *shmem.Operation, dest commsweep.Buffer) error {
	// OpenSHMEM 1.4 leaves the destination of a broadcast's root alone.
	if !e.receives() || e.routine == shmem.Broadcast && e.Rank == 0 && !e.lib.HasTeams() {
		return nil
	}
	size, end, stride, shift := int(op.Elements)*op.Width, dest.Len()-guard, int(op.Stride), int(op.LastShift)
	if at := dest.From(end).FirstDifference(commsweep.Zeros); at >= 0 {
		return fmt.Errorf("at size %d, byte %d after the destination was overwritten", size, at)
	}
	if e.routine.Signals() && load(e.work, 8) != e.signals {
		return fmt.Errorf("at size %d, the signal has counted %d of %d puts", size, load(e.work, 8), e.signals)
	}
	if e.routine == shmem.SumReduce {
		if err := dest.Part(0, size).Compare(e.sumsOf(op.Width).Total.From(shift)); err != nil {
			return fmt.Errorf("at size %d, in the sum, %w", size, err)
		}
		return nil
	}
	for block := range end / size {
		sender, offset := e.Peer, block*size*stride
		switch e.routine {
		case shmem.Broadcast, shmem.Collect, shmem.FCollect:
			sender, offset = block, 0
		case shmem.AllToAll, shmem.AllToAllS:
			sender, offset = block, e.Rank*size*stride
		}
		want := commsweep.Payload(sender).From(offset+shift).Strided(op.Width, stride, size)
		if err := dest.Part(block*size, size).Compare(want); err != nil {
			return fmt.Errorf("at size %d, in message %d, from PE %d, %w", size, block, sender, err)
		}
	}
	return nil
}

// sumsOf returns the data of a reduction. It is kept, as it takes long to work out on many PEs.
func (e *pe) sumsOf(width int) *commsweep.Sums {
	if e.sums[width] == nil {
		elements := map[int]commsweep.Element{1: commsweep.UnsignedChar, 4: commsweep.Float, 8: commsweep.Long}
		e.sums[width] = commsweep.NewSums(elements[width], e.Size)
	}
	return e.sums[width]
}
