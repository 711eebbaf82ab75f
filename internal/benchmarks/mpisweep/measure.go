package mpisweep

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"gobench/internal/bench"
	"gobench/internal/benchmarks/osu"
	"gobench/internal/measure"
	"gobench/internal/results/record"
	"gobench/mpi"
)

// The facts of a row.
const (
	infoDatatype   = "datatype"
	infoIterations = "iterations"
	// infoMessages and infoBytes are what all pairs together sent in the timed iterations.
	infoMessages = "messages"
	infoBytes    = "bytes"
	// opensBlock marks the first row of each datatype after the first.
	opensBlock = "opens_block"
)

// batched says whether a sample may hold several operations. Percentiles are asked of single ones.
func (s *sweep) batched() bool {
	return !s.Given(osu.Tail) && !s.checksAll() && !s.inStep() && (s.class != collective || s.call == "MPI_Barrier")
}

// checksAll says that the data of every iteration is checked.
func (s *sweep) checksAll() bool { return validation.Get(s) && !s.isBarrier() }

// defaultBudget is longer where samples are: a window of messages, or a call and its barrier.
func (t *test) defaultBudget() time.Duration {
	if t.flow == mpi.PingPong {
		return 30 * time.Millisecond
	}
	return 100 * time.Millisecond
}

// warmupFor knows that a message of megabytes goes on getting quicker for some forty passes, as it settles in
// the last-level cache, and that the budget has room for ten. A window makes many passes in one operation.
func (s *sweep) warmupFor(size int) int64 {
	switch {
	case s.Given(warmup):
		return warmup.Get(s)
	case s.class != collective && !s.streams && size > 1<<20 && size <= 16<<20:
		return 40
	}
	return measure.AutoWarmup
}

// measure checks and times one size. Valid is the same on all ranks. It is collective.
func (s *sweep) measure(c contents, size int) record.Result {
	what := s.call
	res := record.Result{Info: record.Values{}, Metrics: map[string]record.Metric{}}
	maps.Copy(res.Info, s.info)
	if !s.isBarrier() {
		what = fmt.Sprintf("%s of %d bytes", s.call, size)
		res.Params = record.Values{"size": record.Int(size), datatype.Name: record.Text(c.word)}
		res.Info[infoDatatype] = record.Text(s.datatype(c.element))
	}
	s.Phase("checking " + what)
	wrong := s.All.Agree(s.checkUntimed(c, size))

	r := s.timedRound(c.element, size)
	s.prepare(r, c)
	s.Timing("timing " + what)
	plan := measure.Sampling{
		Count: iterations.Get(s), Warmup: s.warmupFor(size), Batched: s.batched(),
		Budget: cmp.Or(time.Duration(budget.Get(s)*float64(time.Second)), s.defaultBudget()),
	}
	samples, wrongTimed := s.sample(r, c, plan)
	timings := s.All.Collect(samples, osu.Percentiles(s.Values())...)
	s.report(&res, r, timings)
	if s.overlaps {
		wrongTimed = cmp.Or(wrongTimed, s.measureOverlap(&res, r, c, samples))
	}

	s.Phase("checking " + what)
	if !s.checksAll() {
		// The timed iterations overwrite each other, so their buffers cannot show that the network stopped part way.
		wrongTimed = cmp.Or(wrongTimed, within("an untimed iteration after timing", s.checkUntimed(c, size)))
	}
	if err := cmp.Or(wrong, s.All.Agree(wrongTimed)); err != nil {
		res.Error = err.Error()
	}
	res.Valid = res.Error == ""
	return res
}

// sample times a round, and returns what this rank finds wrong in the data that it delivered. It is collective.
func (s *sweep) sample(r *round, c contents, plan measure.Sampling) (samples measure.Samples, wrong error) {
	loop := s.loop(r)
	switch {
	case s.isBarrier():
		return s.All.Sample(plan, loop), nil
	case !s.checksAll():
		plan.AfterWarmup = func() { s.renew(r, c) }
		if s.class == oneSided && s.sums {
			clear(r.Send.Bytes) // the warm-up must leave the window as it is
			if c.element == chars {
				loop = s.checkBeforeWrap(loop, r, c, &wrong)
			}
		}
		samples = s.All.Sample(plan, loop)
		return samples, cmp.Or(wrong, within("the last timed iteration", s.checkOperations(r, c, r.Done-1)))
	}
	// The loop stops, with its clock, before a receive buffer would be used again. A sample is one iteration.
	samples = s.All.Sample(plan, func(seconds []float64, _ int) error {
		for some := range slices.Chunk(seconds, min(r.Receive.Slots/r.Messages, mostBetweenChecks)) {
			first := r.Done
			if err := loop(some, 1); err != nil {
				return err
			}
			wrong = cmp.Or(wrong, s.checkOperations(r, c, first))
			s.erase(r, c, first)
		}
		return nil
	})
	return samples, within("a warm-up or timed iteration", wrong)
}

// loop counts a round trip as two operations' time.
func (s *sweep) loop(r *round) measure.Loop {
	return func(seconds []float64, batch int) error {
		err := s.library.Time(&r.Loop, seconds, batch)
		if s.flow == mpi.PingPong {
			for i := range seconds {
				seconds[i] /= 2
			}
		}
		return err
	}
}

func (s *sweep) report(res *record.Result, r *round, t measure.Timings) {
	res.Warnings, res.Info[infoIterations] = t.Warnings, record.Int(t.Operations)
	messages := s.pairs * r.Messages
	if s.flow != mpi.OneWay {
		messages *= 2
	}
	if s.class != collective {
		sent := t.Operations * int64(messages)
		res.Info[infoMessages], res.Info[infoBytes] = record.Int(sent), record.Int(sent*int64(r.size))
	}
	if s.streams {
		rate := t.Rate(bench.MessageRate, float64(messages))
		if r.size > 0 {
			rate.Samples = nil // they are the bandwidth's
		}
		res.Metrics[bench.MessageRate.Name] = rate
		res.Metrics[bench.Bandwidth.Name] = t.Rate(bench.Bandwidth, float64(messages)*float64(r.size))
		return
	}
	res.Metrics[bench.Time.Name] = t.Time()
	if s.class == collective || s.class == manyPairs {
		res.Metrics[measure.SlowestTime.Name] = t.Slowest()
	}
}

// measureOverlap repeats the operations just timed, with a computation as long as this rank's mean
// between each start and its wait. It returns what this rank finds wrong in their data.
func (s *sweep) measureOverlap(res *record.Result, r *round, c contents, pure measure.Samples) error {
	r.Compute, r.Tests = max(1, time.Duration(pure.Mean*float64(time.Second))), int(testCalls.Get(s))
	samples, wrong := s.sample(r, c, measure.Sampling{Count: pure.Operations})
	timings := s.All.Collect(samples, osu.Percentiles(s.Values())...)
	osu.AddOverlap(s.Run, res, timings, map[bench.Metric]time.Duration{
		osu.InitTime: r.Starting, osu.ComputeTime: r.Computing, osu.TestTime: r.Testing, osu.WaitTime: r.Waiting,
	})
	return wrong
}
