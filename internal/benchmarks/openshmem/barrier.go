package openshmem

import (
	"cmp"
	"fmt"
	"time"

	"gobench/internal/benchmarks/commsweep"
	"gobench/internal/measure"
	"gobench/shmem"
)

func (e *pe) barrierOperation() *shmem.Operation {
	return &shmem.Operation{Routine: shmem.BarrierAll, Width: e.element, LeadIn: leadIn(0)}
}

func (e *pe) measureBarrierAll() {
	op := e.barrierOperation()
	res, _ := e.measureCaseAll(op, commsweep.Case{
		Name:   e.name,
		Sample: func(plan measure.Sampling) (measure.Samples, error) { return sample(e.Run.All, plan, e.loop(op)), nil },
		After:  func() error { return cmp.Or(e.checkWaitAll(0), e.checkWaitAll(e.Size-1)) },
	})
	e.Run.Emit(res)
}

// checkWaitAll has one PE write a word late. The others read it after the shmem_barrier_all that begins a
// loop, and so miss it if that lets them through early.
func (e *pe) checkWaitAll(late int) error {
	const word = 8
	source, dest := e.source.Part(0, word), e.dest.Part(0, word)
	source.Clear()
	dest.Clear()
	e.Run.All.Barrier()
	if e.Rank == late {
		time.Sleep(5 * time.Millisecond)
		source.Fill(commsweep.Payload(late))
	}
	get := e.operation(shmem.Get, word)
	get.Elements, get.Target = 1, late
	e.onceAll(*get)
	e.Run.All.Barrier()
	if dest.Compare(commsweep.Payload(late)) != nil {
		return fmt.Errorf("PE %d left the barrier before PE %d had entered it", e.Rank, late)
	}
	return nil
}
