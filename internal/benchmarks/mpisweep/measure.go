package mpisweep

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"gobench/internal/bench"
	"gobench/internal/benchmarks/commsweep"
	"gobench/internal/benchmarks/osu"
	"gobench/internal/measure"
	"gobench/internal/results/record"
	"gobench/mpi"
)

// The facts of a row.
const (
	infoDatatype = "datatype"
	// infoMessages and infoBytes are what all pairs together sent in the timed iterations.
	infoMessages = "messages"
	infoBytes    = "bytes"
	// opensBlock marks the first row of each datatype after the first.
	opensBlock = "opens_block"
)

// validates says that the data of every iteration is checked.
func (s *sweep) validates() bool { return validation.Get(s.Run) && !s.isBarrier() }

// repeats is the number of untimed operations before each one that -c checks.
func (s *sweep) repeats() int {
	if !s.validates() {
		return 0
	}
	return int(repeats.Get(s.Run))
}

func (s *sweep) sampling(size int) measure.Sampling {
	plan := measure.Sampling{
		Count: iterations.Get(s.Run), Warmup: measure.AutoWarmup, Budget: 100 * time.Millisecond,
		// Percentiles are asked of single operations.
		Batched: !s.Run.Given(osu.Tail) && !s.validates() && !s.inStep() && s.threads[0] < 2 &&
			(s.class != collective || s.isBarrier() && !s.overlaps()),
	}
	switch {
	case s.Run.Given(budget):
		plan.Budget = time.Duration(budget.Get(s.Run) * float64(time.Second))
	case s.test.flow == mpi.PingPong:
		// Its samples are shorter than a window of messages, or a call and its barrier.
		plan.Budget = 30 * time.Millisecond
	}
	switch {
	case s.Run.Given(warmup):
		plan.Warmup = warmup.Get(s.Run)
	case s.class != collective && !s.streams && size > 1<<20 && size <= 16<<20:
		// A message of megabytes gets quicker for some forty passes, as it settles in the last-level cache,
		// and the budget has room for ten. A window makes many passes in one operation.
		plan.Warmup = 40
	}
	return plan
}

// measureSizesAll measures each datatype at each size, up to the first that fails its check.
func (s *sweep) measureSizesAll() error {
	for block, one := range s.blocks {
		c := s.contents(one.element)
		s.messages = cmp.Or(one.window, s.messages)
		valid := s.SweepAll(one.sizes, func(size int64) commsweep.Case {
			return s.caseAt(c, int(size), block > 0 && one.window == 0 && size == one.sizes[0])
		})
		if !valid {
			return nil
		}
	}
	s.Run.All.CountHugePages()
	return nil
}

func (s *sweep) caseAt(c contents, size int, opens bool) commsweep.Case {
	var r *round // of the visit
	carried := size
	if s.shape != nil {
		_, carried = s.shape.at(c.element, size)
	}
	timed := commsweep.Case{
		Name: s.call, Sampling: s.sampling(size), Percentiles: osu.Tail.Get(s.Run), Bytes: int64(s.messages) * int64(carried),
		Before: func() error { return s.checkUntimedAll(c, size) },
		Prepare: func() {
			r = s.timedRound(c.element, size)
			s.prepare(r, c)
		},
		Sample: func(plan measure.Sampling) (measure.Samples, error) { return s.sampleAll(r, c, plan) },
	}
	if !s.isBarrier() {
		timed.Name = fmt.Sprintf("%s of %d bytes", s.call, size)
	}
	if !s.validates() {
		// The timed iterations overwrite each other, so their buffers cannot show that the network stopped part way.
		timed.After = func() error { return within("an untimed iteration after timing", s.checkUntimedAll(c, size)) }
	}
	if s.overlaps() {
		timed.Overlap = func(compute time.Duration) commsweep.Phases {
			r.Compute, r.Tests = compute, int(testCalls.Get(s.Run))
			return commsweep.Phases{Init: &r.Starting, Compute: &r.Computing, Test: &r.Testing, Wait: &r.Waiting}
		}
	}
	timed.Report = func(res *record.Result, t measure.Timings) {
		s.report(res, r, c, t)
		if opens {
			res.Info[opensBlock] = record.Bool(true)
		}
	}
	return timed
}

// sampleAll times a round, and returns what this rank finds wrong in the data that it delivered.
func (s *sweep) sampleAll(r *round, c contents, plan measure.Sampling) (samples measure.Samples, wrong error) {
	loop := s.seeding(s.loop(r), r, c)
	switch {
	case s.isBarrier():
		return s.Run.All.Sample(plan, loop), nil
	case !s.validates():
		plan.AfterWarmup = func() { s.renew(r, c) }
		if s.class == oneSided && s.sums {
			r.send.Clear() // the warm-up must leave the window as it is
			if c.element == chars {
				loop = s.checkBeforeWrap(loop, r, c, &wrong)
			}
		}
		samples = s.Run.All.Sample(plan, loop)
		return samples, cmp.Or(wrong, within("the last timed iteration", s.checkOperations(r, c, r.Done-1)))
	}
	// The loop stops, with its clock, before a receive buffer would be used again. A sample is one iteration.
	chunk, untimed := r.perCheck, s.repeats()
	if untimed > 0 {
		loop, chunk = repeating(loop, r, untimed), 1
	}
	samples = s.Run.All.Sample(plan, func(seconds []float64, _ int) error {
		for some := range slices.Chunk(seconds, chunk) {
			first := r.Done
			if err := loop(some, 1); err != nil {
				return err
			}
			wrong = cmp.Or(wrong, s.checkOperations(r, c, first+int64(untimed)))
			s.erase(r, c, first)
		}
		return nil
	})
	return samples, within("a warm-up or timed iteration", wrong)
}

// repeating returns a loop of one sample, which n untimed operations come straight before.
func repeating(loop measure.Loop, r *round, n int) measure.Loop {
	all := make([]float64, n+1)
	return func(seconds []float64, _ int) error {
		if compute := r.Compute; compute != 0 { // the sums of the phases must not count them
			r.Compute = 0
			err := loop(all[:n], 1)
			r.Compute = compute
			return cmp.Or(err, loop(seconds, 1))
		}
		err := loop(all, 1)
		seconds[0] = all[n]
		return err
	}
}

// loop counts a round trip as two operations' time.
func (s *sweep) loop(r *round) measure.Loop {
	return s.returningPages(func(seconds []float64, batch int) error {
		err := s.library.Time(&r.Loop, seconds, batch)
		if s.flow == mpi.PingPong {
			for i := range seconds {
				seconds[i] /= 2
			}
		}
		return s.withKnownFault(err)
	})
}

func (s *sweep) report(res *record.Result, r *round, c contents, t measure.Timings) {
	if !s.isBarrier() {
		res.Params = record.Values{"size": record.Int(r.size), datatype.Name: record.Text(c.word)}
		res.Info[infoDatatype] = record.Text(r.Datatype)
	}
	if varyWindow.Get(s.Run) {
		res.Params[windowSize.Name] = record.Int(r.Messages)
	}
	if s.shape != nil {
		res.Info[infoTransmitted] = record.Int(r.carried)
	}
	messages := s.links * r.Messages
	if s.flow != mpi.OneWay {
		messages *= 2
	}
	if s.class != collective {
		sent := t.Operations * int64(messages)
		res.Info[infoMessages], res.Info[infoBytes] = record.Int(sent), record.Int(sent*int64(r.carried))
	}
	if s.streams {
		rate := t.Rate(bench.MessageRate, float64(messages))
		if r.size > 0 {
			rate.Samples = nil // they are the bandwidth's
		}
		res.Metrics[bench.MessageRate.Name] = rate
		res.Metrics[bench.Bandwidth.Name] = t.Rate(bench.Bandwidth, float64(messages)*float64(r.carried))
		return
	}
	res.Metrics[bench.Time.Name] = t.Time()
	if s.class == collective || s.class == manyPairs {
		res.Metrics[measure.SlowestTime.Name] = t.Slowest()
	}
}
