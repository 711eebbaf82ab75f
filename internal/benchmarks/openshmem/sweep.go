package openshmem

import (
	"cmp"
	"fmt"
	"time"

	"gobench/internal/bench"
	"gobench/internal/benchmarks/osu"
	"gobench/internal/measure"
	"gobench/internal/results/record"
	"gobench/shmem"
)

// sweep measures a transfer or a collective at each size, until a check fails.
func (e *pe) sweep() error {
	// Sizes double, so if any is a multiple of the element, the last is.
	sizes := e.Sizes()
	if _, err := e.lib.Function(e.routine, e.widthAt(sizes[len(sizes)-1])); err != nil {
		return fmt.Errorf("no size from %d to %d is a multiple of %d bytes, and %w", e.Min, e.Max, e.element, err)
	}
	e.Phase("filling the buffers")
	if e.sends() && e.routine != shmem.SumReduce {
		fill(e.source, e.Rank, 0)
	}
	for _, size := range sizes {
		if _, err := e.lib.Function(e.routine, e.widthAt(size)); err != nil {
			res := record.Result{Params: e.params(), Skipped: fmt.Sprintf("sizes that are no multiple of %d bytes, because %v", e.element, err)}
			res.Params["size"] = record.Int(size)
			e.Emit(res)
			continue
		}
		if e.windowed() && e.windowAt(size) < e.window {
			e.Notef("windows hold fewer than %d transfers where those would span over %d MiB; --window sets the number", e.window, e.windowSpan()>>20)
		}
		res := e.measure(size)
		if e.Emit(res); !res.Valid {
			break
		}
	}
	return nil
}

func (p *plan) gets() bool {
	return p.routine == shmem.Get || p.routine == shmem.GetNBI || p.routine == shmem.IGet
}

// acts reports whether this PE calls the routine.
func (e *pe) acts() bool {
	return e.kind == collective || e.origin || e.benchtype == bibw && e.partner >= 0
}

// sends and receives report whether data leaves this PE's source, and arrives in its destination.
func (e *pe) sends() bool { return e.bothWays() || e.partner >= 0 && e.origin != e.gets() }

func (e *pe) receives() bool { return e.bothWays() || e.partner >= 0 && e.origin == e.gets() }

func (e *pe) bothWays() bool { return e.kind == collective || e.benchtype == bibw && e.partner >= 0 }

// operation is this PE's part at a size.
func (e *pe) operation(size int64) *shmem.Operation {
	width := e.widthAt(size)
	_, blocks := e.blocksAt(size)
	op := &shmem.Operation{
		Routine: e.routine, Width: width, Elements: size / int64(width), Stride: e.stride,
		Source: e.source, Dest: e.dest[:blocks*size+guard], Work: e.work, Target: -1, LeadIn: leadIn(blocks * size),
	}
	if e.acts() {
		op.Target = e.partner
	}
	if e.windowed() {
		op.Window = e.windowAt(size)
	}
	if e.routine == shmem.SumReduce {
		fillTerms(e.source[:size+mostShift], width, e.Rank)
	}
	return op
}

func (e *pe) measure(size int64) record.Result {
	op, slots := e.operation(size), e.windowAt(size)
	checked := func(plan measure.Sampling) (measure.Samples, error) {
		e.Timing(fmt.Sprintf("timing %s on %d bytes", e.name, size))
		samples := sample(e.All, plan, e.checkedLoop(op))
		e.Phase(fmt.Sprintf("checking %d bytes", size))
		return samples, e.check(op)
	}
	samples, wrong := checked(e.sampling())
	var overall measure.Samples
	if e.kind == overlap { // the same operations again, each with a computation as long as this PE's mean
		e.once(*op) // the check has moved the destination to other caches
		op.Compute = max(1, time.Duration(samples.Mean*float64(time.Second)))
		var wrongOverall error
		overall, wrongOverall = checked(measure.Sampling{Count: samples.Operations, Batched: true})
		wrong = cmp.Or(wrong, wrongOverall)
	}
	verdict := e.All.Agree(wrong)

	for i := range samples.Times {
		samples.Times[i] /= float64(slots)
	}
	samples.Mean, samples.Batch = samples.Mean/float64(slots), samples.Batch*int(slots)
	t := e.All.Collect(samples)
	res := e.result(op, t, verdict)
	res.Params["size"] = record.Int(size)
	if e.windowed() {
		res.Params[window.Name] = record.Int(slots)
	}
	e.addRates(&res, t, size)
	if e.kind == overlap {
		osu.AddOverlap(e.Run, &res, e.All.Collect(overall), map[bench.Metric]time.Duration{
			osu.InitTime: op.Starting, osu.ComputeTime: op.Computing, osu.WaitTime: op.Waiting,
		})
	}
	return res
}

// addRates gives the bandwidth of one pair, or into one PE of a collective, and a message rate's over
// all pairs.
func (e *pe) addRates(res *record.Result, t measure.Timings, size int64) {
	each, timers := float64(size), float64(t.Timers)
	if _, blocks := e.blocksAt(size); e.kind == collective && blocks > 1 {
		each *= float64(blocks - 1) // a PE's block for itself crosses no link
	}
	bytes := each
	switch {
	case e.kind == messageRate:
		bytes *= timers
		res.Metrics[bench.MessageRate.Name] = t.Rate(bench.MessageRate, timers)
	case e.benchtype == bibw:
		bytes *= 2
	}
	res.Info["bytes"] = record.Float(bytes)
	if e.benchtype != latency {
		bandwidth := t.Rate(bench.Bandwidth, bytes)
		bandwidth.Ranks = t.Rate(bench.Bandwidth, each*timers).Ranks
		res.Metrics[bench.Bandwidth.Name] = bandwidth
	}
}
