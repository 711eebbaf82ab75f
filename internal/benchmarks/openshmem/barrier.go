package openshmem

import (
	"cmp"
	"fmt"
	"time"

	"gobench/shmem"
)

func (e *pe) barrierOperation() *shmem.Operation {
	return &shmem.Operation{Routine: shmem.BarrierAll, Width: e.element, LeadIn: leadIn(0)}
}

func (e *pe) barrier() {
	op := e.barrierOperation()
	e.Timing("timing " + e.name)
	samples := sample(e.All, e.sampling(), e.loop(op))
	e.Phase("checking the barrier")
	verdict := e.All.Agree(cmp.Or(e.waitsFor(0), e.waitsFor(e.Size-1)))
	e.Emit(e.result(op, e.All.Collect(samples), verdict))
}

// waitsFor has one PE write a word late. The others read it after the shmem_barrier_all that begins a
// loop, and so miss it if that lets them through early.
func (e *pe) waitsFor(late int) error {
	const word = 8
	clear(e.source[:word])
	clear(e.dest[:word])
	e.All.Barrier()
	if e.Rank == late {
		time.Sleep(5 * time.Millisecond)
		fill(e.source[:word], late, 0)
	}
	e.once(shmem.Operation{Routine: shmem.Get, Width: word, Elements: 1, Stride: 1, Source: e.source, Dest: e.dest, Target: late})
	e.All.Barrier()
	if (extract{pe: late, width: word, stride: 1}).check(e.dest[:word]) != nil {
		return fmt.Errorf("PE %d left the barrier before PE %d had entered it", e.Rank, late)
	}
	return nil
}
