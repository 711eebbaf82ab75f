package openshmem

import (
	"fmt"
	"time"

	"gobench/internal/bench"
	"gobench/internal/benchmarks/commsweep"
	"gobench/internal/measure"
	"gobench/internal/results/record"
	"gobench/shmem"
)

// measureSizesAll measures a transfer or a collective at each size, until a check fails.
func (e *pe) measureSizesAll() error {
	// Sizes double, so if any is a multiple of the element, the last is.
	sizes := e.Sizes()
	if _, err := e.lib.Function(e.routine, e.widthAt(sizes[len(sizes)-1])); err != nil {
		return fmt.Errorf("no size from %d to %d is a multiple of %d bytes, and %w", e.Min, e.Max, e.element, err)
	}
	e.Run.Phase("filling the buffers")
	if e.sends() && e.routine != shmem.SumReduce {
		e.source.Fill(commsweep.Payload(e.Rank))
	}
	if e.routine.Signals() {
		e.work.Clear()
	}
	e.SweepAll(sizes, func(size int64) commsweep.Case {
		if _, err := e.lib.Function(e.routine, e.widthAt(size)); err != nil {
			return commsweep.Case{Report: func(res *record.Result, _ measure.Timings) {
				res.Params, res.Skipped = e.params(), fmt.Sprintf("sizes that are no multiple of %d bytes, because %v", e.element, err)
				res.Params["size"] = record.Int(size)
			}}
		}
		if e.windowed() && e.windowAt(size) < e.window {
			e.Run.Notef("windows hold fewer than %d transfers where those would span over %d MiB; --window sets the number", e.window, e.windowSpan()>>20)
		}
		return e.caseAt(size)
	})
	return nil
}

func (p *plan) gets() bool {
	return p.routine == shmem.Get || p.routine == shmem.GetNBI || p.routine == shmem.IGet
}

// sends and receives report whether data leaves this PE's source, and arrives in its destination.
func (e *pe) sends() bool { return e.bothWays() || e.Peer >= 0 && e.Origin != e.gets() }

func (e *pe) receives() bool { return e.bothWays() || e.Peer >= 0 && e.Origin == e.gets() }

func (e *pe) bothWays() bool { return e.kind == collective || e.benchtype == bibw && e.Peer >= 0 }

// sizedOperation is this PE's part at a size.
func (e *pe) sizedOperation(size int64) *shmem.Operation {
	_, blocks := e.blocksAt(size)
	op := e.operation(e.routine, e.widthAt(size))
	op.Elements, op.Stride, op.LeadIn = size/int64(op.Width), e.stride, leadIn(blocks*size)
	if e.Origin || e.bothWays() {
		op.Target = e.Peer
	}
	if e.windowed() {
		op.Window = e.windowAt(size)
	}
	if e.routine == shmem.SumReduce {
		e.source.Part(0, int(size)+mostShift).Fill(e.sumsOf(op.Width).Terms(e.Rank))
	}
	return op
}

func (e *pe) caseAt(size int64) commsweep.Case {
	op, slots := &shmem.Operation{}, e.windowAt(size)
	_, blocks := e.blocksAt(size)
	dest := e.dest.Part(0, int(blocks*size+guard))
	timed := commsweep.Case{Name: fmt.Sprintf("%s on %d bytes", e.name, size), Bytes: size}
	timed.Prepare = func() { *op = *e.sizedOperation(size) }
	timed.Sample = func(plan measure.Sampling) (measure.Samples, error) {
		samples := sample(e.Run.All, plan, e.checkedLoop(op, dest))
		e.Run.Phase("checking " + timed.Name)
		// The figures are those of one transfer, and not of a window.
		for i := range samples.Times {
			samples.Times[i] /= float64(slots)
		}
		samples.Mean, samples.Batch = samples.Mean/float64(slots), samples.Batch*int(slots)
		return samples, e.check(op, dest)
	}
	if e.kind == overlap {
		timed.Overlap = func(compute time.Duration) commsweep.Phases {
			// One untimed transfer brings the destination back from the caches that the check moved it to.
			once := *op
			once.LeadIn, once.LastShift = 0, 0
			e.Run.Must(e.lib.Time(&once, []float64{0}, 1))
			op.Compute = compute
			return commsweep.Phases{Init: &op.Starting, Compute: &op.Computing, Wait: &op.Waiting}
		}
	}
	timed.Report = func(res *record.Result, t measure.Timings) {
		res.Params["size"] = record.Int(size)
		if e.windowed() {
			res.Params[window.Name] = record.Int(slots)
		}
		e.addRates(res, t, size)
	}
	return e.completeCase(op, timed)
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
