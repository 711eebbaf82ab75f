package openshmem

import (
	"fmt"
	"maps"

	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/results/record"
	"gobench/shmem"
)

// pe is one PE's run of a plan.
type pe struct {
	*measure.Run
	*plan
	lib                *shmem.Library
	source, dest, work []byte
	// partner is the other PE of this one's pair, or -1. The origin is the lower of the two.
	partner int
	origin  bool
	info    record.Values
}

// setUp pins this PE, gives it its buffers and its partner, and has it do the work.
func (p *plan) setUp(r *measure.Run, work func(*pe) error) error {
	joined, _ := r.All.Job.(job.SHMEM)
	e := &pe{Run: r, plan: p, lib: joined.Library, partner: -1}
	if p.kind != allAtomics {
		if _, err := e.lib.Function(p.routine, p.element); err != nil {
			return fmt.Errorf("%s cannot run: %w%s", p.name, err, p.alternative())
		}
	}
	for _, note := range p.notes {
		r.Notef("%s", note)
	}
	place, err := r.All.Place(measure.Unthreaded)
	if err != nil {
		return err
	}
	defer place.Stop()
	free, err := e.allocate()
	if err != nil {
		return err
	}
	defer free()

	e.info = record.Values{"shmem_name": record.Text(e.lib.Name), "shmem_version": record.Text(e.lib.Version)}
	if p.kind != collective && p.kind != barrier && !p.contended {
		e.pair()
	}
	return work(e)
}

func (e *pe) run() error {
	switch e.kind {
	case barrier:
		e.barrier()
	case atomic:
		e.atomic(e.routine, e.element)
	case allAtomics:
		e.allAtomics()
	default:
		return e.sweep()
	}
	return nil
}

// alternative ends a refusal with the nearest test that an older library can run.
func (p *plan) alternative() string {
	switch {
	case p.kind == collective:
		return "; use shmem_" + p.routine.String()
	case p.routine == shmem.FetchNBI:
		return "; use shmem_atomic_fetch"
	}
	return "; use --element 8"
}

func (e *pe) allocate() (free func(), err error) {
	e.Phase("allocating symmetric memory")
	l := e.memory()
	if !e.sampling().Batched && e.count > 0 {
		const perSample = 64 // with the copies that the statistics need
		if err := e.All.Reserve(perSample*e.count, "ask for fewer operations"); err != nil {
			return nil, err
		}
	}
	block, free := e.lib.Alloc(l.total())
	if e.All.Any(block == nil) {
		return nil, fmt.Errorf("the symmetric heap has no room for %s on each PE; %s or more, or %s",
			number.FormatSize(l.total()), job.HeapAdvice(l.total()), askLess)
	}
	e.source, e.dest, e.work = block[:l.source], block[l.source:][:l.dest], block[l.source+l.dest:]
	return free, nil
}

// pair matches the halves of the job, which a launcher's usual mapping puts on different hosts.
func (e *pe) pair() {
	pairs := e.Size / 2
	switch {
	case e.Rank < pairs:
		e.partner, e.origin = e.Rank+pairs, true
	case e.Rank < 2*pairs:
		e.partner = e.Rank - pairs
	}
	maps.Copy(e.info, e.NotePairs(pairs, pairs, e.transport()))
	if e.Size%2 != 0 {
		e.Notef("PE %d has no partner, and stands by", e.Size-1)
	}
}

// transport says whether data from PE 0's partner travels over TCP. It is collective, and answers on PE 0.
// The buffers may be no longer than a page, so it gets one many times.
func (e *pe) transport() string {
	e.Phase("getting the first data")
	op := &shmem.Operation{Routine: shmem.Get, Width: 1, Elements: page, Stride: 1, Source: e.source, Dest: e.dest, Target: -1}
	get := func() { e.Must(e.lib.Time(op, make([]float64, 1), measure.ProbeBytes/page)) }
	if e.Rank != 0 {
		get()
		return ""
	}
	op.Target = e.partner
	return measure.ProbeTransport(get)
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

// once runs an operation outside the timing.
func (e *pe) once(op shmem.Operation) {
	op.LeadIn, op.LastShift = 0, 0
	e.Must(e.lib.Time(&op, make([]float64, 1), 1))
}

// result holds the time of an operation, and the verdict of its check, which all PEs must share.
func (e *pe) result(op *shmem.Operation, t measure.Timings, verdict error) record.Result {
	function, _ := e.lib.Function(op.Routine, op.Width) // it has run
	res := record.Result{
		Params: e.params(), Variant: function, Valid: verdict == nil, Warnings: t.Warnings, Info: maps.Clone(e.info),
		Metrics: map[string]record.Metric{bench.Time.Name: t.Time()},
	}
	if e.kind == collective || e.kind == barrier {
		res.Metrics[measure.SlowestTime.Name] = t.Slowest()
	}
	res.Info["iterations"] = record.Int(t.Operations)
	if verdict != nil {
		res.Error = function + ": " + verdict.Error()
	}
	return res
}
