package openshmem

import (
	"fmt"

	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/benchmarks/commsweep"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/results/record"
	"gobench/shmem"
)

// pe is one PE's run of a plan.
type pe struct {
	*commsweep.Driver
	*plan
	lib                *shmem.Library
	source, dest, work commsweep.Buffer
	sums               map[int]*commsweep.Sums // by the width of their elements
	signals            uint64                  // the puts with a signal that each sender has made so far
}

// runAll sets a PE up. Its buffers last until work returns.
func (p *plan) runAll(r *measure.Run, work func(*pe) error) error {
	e := &pe{Driver: commsweep.New(r), plan: p, lib: r.All.Job.(job.SHMEM).Library, sums: map[int]*commsweep.Sums{}}
	if p.kind != allAtomics {
		if _, err := e.lib.Function(p.routine, p.element); err != nil {
			return fmt.Errorf("%s cannot run: %w%s", p.name, err, p.alternative())
		}
	}
	for _, note := range p.notes {
		r.Notef("%s", note)
	}
	e.Info["shmem_name"], e.Info["shmem_version"] = record.Text(e.lib.Name), record.Text(e.lib.Version)
	if p.kind != collective && p.kind != barrier && !p.contended {
		e.FormPairs(e.Size / 2)
	}
	library := commsweep.Library{RankWord: "PE", AllocateAll: e.allocateAll, ProbeAll: e.probeAll}
	return e.RunAll(library, func() error { return work(e) })
}

func (e *pe) measureAll() error {
	switch e.kind {
	case barrier:
		e.measureBarrierAll()
	case atomic:
		e.measureAtomicAll(e.routine, e.element)
	case allAtomics:
		e.measureAtomicsAll()
	default:
		return e.measureSizesAll()
	}
	return nil
}

// alternative ends a refusal with the nearest test that an older library can run.
func (p *plan) alternative() string {
	switch {
	case p.kind == collective:
		return "; use shmem_" + p.routine.String()
	case p.routine.Bitwise():
		return "; use Open MPI 5"
	case p.routine.Signals():
		return "; use shmem_put"
	case p.routine == shmem.FetchNBI:
		return "; use shmem_atomic_fetch"
	}
	return "; use --element 8"
}

func (e *pe) allocateAll(*measure.Placement) (free func(), err error) {
	e.Run.Phase("allocating symmetric memory")
	l := e.memory()
	if bytes := commsweep.SampleBytes(e.sampling()); bytes > 0 {
		if err := e.Run.All.Reserve(bytes, "ask for fewer operations"); err != nil {
			return nil, err
		}
	}
	block, free := e.lib.Alloc(l.total())
	if e.Run.All.Any(block == nil) {
		return nil, fmt.Errorf("the symmetric heap has no room for %s on each PE; %s or more, or %s",
			number.FormatSize(l.total()), job.HeapAdvice(l.total()), askLess)
	}
	e.source, e.dest, e.work = commsweep.Host(block[:l.source]), commsweep.Host(block[l.source:][:l.dest]), commsweep.Host(block[l.source+l.dest:])
	return free, nil
}

// probeAll gets one page many times, as the buffers may be no longer than that.
func (e *pe) probeAll() {
	op := e.operation(shmem.Get, 1)
	op.Elements = page
	if e.Rank == 0 {
		op.Target = e.Peer
	}
	e.Run.Must(e.lib.Time(op, make([]float64, 1), measure.ProbeBytes/page))
}

// operation is a call on this PE's buffers, as yet without a target.
func (e *pe) operation(routine shmem.Routine, width int) *shmem.Operation {
	return &shmem.Operation{
		Routine: routine, Width: width, Stride: 1, Target: -1,
		Source: e.source.ForLibrary(), Dest: e.dest.ForLibrary(), Work: e.work.ForLibrary(),
	}
}

// sample is a variable so that tests can break the network once the warm-up is over.
var sample = measure.AllRanks.Sample

// loop gives no times on the PE that owns a contended word.
func (e *pe) loop(op *shmem.Operation) measure.Loop {
	return func(seconds []float64, batch int) error {
		err := e.lib.Time(op, seconds, batch)
		if e.contended && op.Target == e.Rank {
			clear(seconds)
		}
		return err
	}
}

// completeCase gives a case its sampling, and its result the time of one operation. The case's own Report, if any, adds to that.
func (e *pe) completeCase(op *shmem.Operation, c commsweep.Case) commsweep.Case {
	own := c.Report
	c.Sampling = e.sampling()
	c.Report = func(res *record.Result, t measure.Timings) {
		res.Params = e.params()
		res.Variant, _ = e.lib.Function(op.Routine, op.Width) // it has run
		res.Metrics[bench.Time.Name] = t.Time()
		if e.kind == collective || e.kind == barrier {
			res.Metrics[measure.SlowestTime.Name] = t.Slowest()
		}
		if !res.Valid {
			res.Error = res.Variant + ": " + res.Error
		}
		if own != nil {
			own(res, t)
		}
	}
	return c
}

func (e *pe) barrierOperation() *shmem.Operation {
	return &shmem.Operation{Routine: shmem.BarrierAll, Width: e.element, LeadIn: leadIn(0)}
}

func (e *pe) measureBarrierAll() {
	op := e.barrierOperation()
	e.MeasureAll(e.completeCase(op, commsweep.Case{
		Name:   e.name,
		Sample: func(plan measure.Sampling) (measure.Samples, error) { return sample(e.Run.All, plan, e.loop(op)), nil },
		After:  e.checkBarrierAll,
	}))
}

// checkBarrierAll delays the first PE and then the last. The error is on the PE that did not wait.
func (e *pe) checkBarrierAll() error {
	exit := commsweep.CheckBarrierAll(e.Run, []int{0, e.Size - 1}, 0, func() error { return e.lib.TimeBarriers(0, []float64{0}) })
	if exit != nil && exit.Early == e.Rank {
		return fmt.Errorf("PE %d left the barrier before PE %d had entered it", exit.Early, exit.Late)
	}
	return nil
}
