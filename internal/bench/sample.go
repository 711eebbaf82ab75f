package bench

import (
	"cmp"
	"math"
	"time"

	"gobench/internal/job"
	"gobench/internal/stats"
)

// Loop times len(seconds) samples of `batch` operations each, in one call into C, and stores how long
// each whole sample took. It is called with the same counts on every rank. A rank that takes part
// without timing, or stands by, leaves the zeros.
type Loop func(seconds []float64, batch int) error

// Sampling says how much of a Loop to run.
type Sampling struct {
	// Count is the exact number of timed operations. With 0, sampling goes on until the median is
	// known to within 2% on every rank, or the Budget is spent.
	Count  int64
	Budget time.Duration
	// Warmup is the exact number of untimed operations before them, or AutoWarmup.
	Warmup int64
	// Batched allows several operations in a sample, so that the clock costs under 1% of it.
	Batched bool
}

// AutoWarmup warms up for a tenth of the budget, and for at least two operations.
const AutoWarmup = -1

const (
	leastSamples  = 10
	precision     = 0.02
	defaultBudget = 50 * time.Millisecond
	// A sample of this many clock ticks spends 0.5% on its reading of the clock.
	ticksPerSample = 200
	// A call into C is long enough to hide the Go runtime, and short enough to show progress.
	callTime        = 500 * time.Millisecond
	mostPerCall     = 1 << 16
	mostBatch       = 1 << 16
	mostAutoSamples = 1 << 14
	// MostOperations is the limit for a parameter that sets Sampling.Count, since every sample is kept.
	MostOperations = 1e8
)

// Samples are what one rank timed.
type Samples struct {
	// Times are seconds for one operation, each the mean of a batch. They are nil on a rank that
	// timed nothing.
	Times []float64
	// Mean is the whole time over Operations. It differs from the mean of Times where an exact count
	// left a last, shorter batch.
	Mean float64
	// Batch and Operations are the same on all ranks.
	Batch      int
	Operations int64
	// Noisy says that the budget ran out before the median settled.
	Noisy bool
}

// sampler runs a loop and keeps what it timed. Whatever decides its counts is agreed between ranks.
type sampler struct {
	*Run
	loop  Loop
	each  float64 // seconds that an operation takes from the budget, with what is untimed around it
	timed float64 // seconds that the median sample showed for one
	out   Samples
	total float64
}

// Sample warms up and times a loop, under the current Timing phase. It is collective.
func (r *Run) Sample(plan Sampling, loop Loop) Samples {
	budget := cmp.Or(plan.Budget, defaultBudget).Seconds()
	s := &sampler{Run: r, loop: loop}
	s.warm(plan.Warmup, budget/10, plan.Batched)

	s.out = Samples{Batch: 1}
	s.total = 0
	switch {
	case !plan.Batched:
	case s.timed > 0:
		tick := r.Combine(ClockTick().Seconds(), job.Max)
		s.out.Batch = int(min(math.Ceil(ticksPerSample*tick/s.timed), mostBatch))
	default: // no warm-up has told how short an operation is
		s.out.Batch = int(min(max(plan.Count/leastSamples, 1), ticksPerSample))
	}
	if plan.Count > 0 {
		s.exactly(plan.Count)
	} else {
		s.adapt(budget)
	}
	if s.total == 0 {
		s.out.Times = nil
	}
	s.out.Mean = s.total / float64(s.out.Operations)
	return s.out
}

// call takes n samples, and returns the seconds that the slowest rank spent.
func (s *sampler) call(n, batch int) float64 {
	seconds := make([]float64, n)
	clear(seconds) // its pages must not fault between samples
	start := Now()
	s.Must(s.loop(seconds, batch))
	agreed := []float64{(Now() - start).Seconds(), 0}
	s.Progress()
	for i, t := range seconds {
		s.total += t
		seconds[i] = t / float64(batch)
	}
	agreed[1] = stats.Sort(seconds).Median()
	s.Reduce(agreed, job.Max)
	s.each, s.timed = agreed[0]/float64(n*batch), agreed[1]
	s.out.Times = append(s.out.Times, seconds...)
	s.out.Operations += int64(n * batch)
	return agreed[0]
}

// fit returns how many samples fit into the given seconds, from 1 to most.
func (s *sampler) fit(seconds float64, batch int, most int64) int {
	if s.each == 0 {
		return 1
	}
	return int(max(1, min(min(seconds, callTime.Seconds())/(s.each*float64(batch)), float64(most), mostPerCall)))
}

// warm makes calls that grow, so that the last is free of first-time costs and tells what an
// operation takes.
func (s *sampler) warm(count int64, seconds float64, batched bool) {
	for calls, spent := 0, 0.0; ; calls++ {
		n := s.fit(seconds/2, 1, 8*s.out.Operations)
		if count != AutoWarmup {
			if s.out.Operations == count {
				return
			}
			n = s.fit(callTime.Seconds(), 1, count-s.out.Operations)
		} else if calls >= 2 && spent >= seconds {
			return
		}
		batch := 1
		if batched && n >= 2*leastSamples {
			n, batch = leastSamples, n/leastSamples
		}
		// The first call may set up connections, which says nothing about being warm.
		if took := s.call(n, batch); calls > 0 {
			spent += took
		}
	}
}

func (s *sampler) exactly(count int64) {
	batch := int(min(int64(s.out.Batch), count))
	s.out.Batch = batch
	for left := count; left > 0; left = count - s.out.Operations {
		batch = int(min(int64(batch), left))
		s.call(s.fit(callTime.Seconds(), batch, left/int64(batch)), batch)
	}
}

// adapt spends at least a quarter of the budget, since a median that settles within microseconds
// describes only that moment, and then doubles the samples until it has settled.
func (s *sampler) adapt(budget float64) {
	batch := s.out.Batch
	spent := s.call(max(leastSamples, s.fit(budget/4, batch, mostAutoSamples)), batch)
	for {
		n := len(s.out.Times)
		if !s.Any(s.total > 0 && !stats.Sort(s.out.Times).Within(precision)) {
			return
		}
		if spent >= budget || n >= mostAutoSamples {
			s.out.Noisy = true
			return
		}
		spent += s.call(s.fit(budget-spent, batch, int64(n)), batch)
	}
}
