package measure

import (
	"cmp"
	"math"
	"runtime"
	"slices"
	"time"

	"gobench/internal/platform/job"
	"gobench/internal/results/stats"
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
	// Warmup is the number of untimed operations before them, or AutoWarmup. It is exact if Count is;
	// otherwise AutoWarmup follows it, to learn what an operation takes.
	Warmup int64
	// Batched allows several operations in a sample, so that the clock costs under 1% of it.
	Batched bool
	// AfterWarmup, if not nil, is called once, between the last untimed operation and the first timed one.
	// It is the place to remove what the warm-up delivered.
	AfterWarmup func()
}

// AutoWarmup warms up for a tenth of the budget, and for at least two operations. It goes on to ten if
// they fit into the budget, since a buffer of megabytes takes that many passes to settle in the caches.
const AutoWarmup = -1

const (
	leastSamples  = 10
	precision     = 0.02
	defaultBudget = 50 * time.Millisecond
	// A sample of this many clock ticks spends 0.1% on its reading of the clock, and one of the least 1%.
	ticksPerSample = 1000
	leastTicks     = 100
	// A call into C is long enough to hide the Go runtime, and short enough to show progress.
	callTime    = 500 * time.Millisecond
	mostPerCall = 1 << 16
	mostBatch   = 1 << 16
	// Without a count, the first round takes at most so many samples, since every one is stored.
	// Batches grow so that theirs fill the round.
	firstBatches    = 250
	firstSingles    = 2000
	mostAutoSamples = 4 * firstSingles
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
	now   func() time.Duration
	each  float64 // seconds that an operation takes from the budget, with what is untimed around it
	timed float64 // seconds that the median sample showed for one
	calls int
	out   Samples
	total float64
}

// Sample warms up and times a loop, under the current Timing phase. It is collective.
func (ranks AllRanks) Sample(plan Sampling, loop Loop) Samples {
	r := ranks.run
	// Go's runtime then leaves a loop in C alone (see cgo/monitor.h), and the watchdog still runs while C does.
	// To change this stops all threads, so it stays until the Placement ends.
	runtime.GOMAXPROCS(1)
	return (&sampler{Run: r, loop: loop, now: Now}).run(plan, ClockTick())
}

func (s *sampler) run(plan Sampling, tick time.Duration) Samples {
	budget := cmp.Or(plan.Budget, defaultBudget).Seconds()
	sampleTime := ticksPerSample * s.All.Combine(tick.Seconds(), job.Max)
	if plan.Warmup != AutoWarmup {
		s.warmExactly(plan.Warmup, plan.Batched)
	}
	if plan.Warmup == AutoWarmup || plan.Count == 0 {
		s.warmFor(budget, plan.Batched)
	}

	batch := 1
	if plan.Batched {
		if plan.Count == 0 {
			sampleTime = max(sampleTime, budget/4/firstBatches)
		}
		batch = s.batchFor(sampleTime, plan.Count)
	}
	s.out, s.total = Samples{Batch: batch}, 0
	if plan.AfterWarmup != nil {
		plan.AfterWarmup()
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

// batchFor returns how many operations make a sample last the given seconds.
func (s *sampler) batchFor(seconds float64, count int64) int {
	batch := 1.0
	if s.timed > 0 {
		batch = min(math.Ceil(seconds/s.timed), mostBatch)
		if count > 0 {
			// A median needs samples for its interval.
			batch = min(batch, max(math.Ceil(batch*leastTicks/ticksPerSample), float64(count/leastSamples)))
		}
	}
	if s.calls < 2 || s.timed == 0 {
		// No warm call has told how short an operation is, so it is taken to last one tick.
		guess := float64(min(count/leastSamples, ticksPerSample))
		if s.each > 0 {
			guess = min(guess, callTime.Seconds()/s.each)
		}
		batch = max(batch, guess)
	}
	if count > 0 {
		batch = min(batch, float64(count))
	}
	return int(batch)
}

// call takes n samples, and returns the seconds that the slowest rank spent.
func (s *sampler) call(n, batch int) float64 {
	from := len(s.out.Times)
	s.out.Times = slices.Grow(s.out.Times, n)[:from+n]
	seconds := s.out.Times[from:]
	clear(seconds) // its pages must not fault between samples
	start := s.now()
	s.Must(s.loop(seconds, batch))
	agreed := []float64{(s.now() - start).Seconds(), 0}
	s.Progress()
	for i, t := range seconds {
		s.total += t
		seconds[i] = t / float64(batch)
	}
	agreed[1] = stats.Sort(seconds[max(0, n-firstBatches):]).Median()
	s.All.Reduce(agreed, job.Max)
	s.each, s.timed = agreed[0]/float64(n*batch), agreed[1]
	s.out.Operations += int64(n * batch)
	s.calls++
	return agreed[0]
}

// fit returns how many samples fit into the given seconds, from 1 to most.
func (s *sampler) fit(seconds float64, batch int, most int64) int {
	if s.each == 0 {
		return 1
	}
	return int(max(1, min(min(seconds, callTime.Seconds())/(s.each*float64(batch)), float64(most), mostPerCall)))
}

// warm runs up to n operations, and keeps no samples. Batches keep the clock out of its estimate.
func (s *sampler) warm(n int, batched bool) float64 {
	s.out.Times = s.out.Times[:0]
	if batched && n >= 2*leastSamples {
		return s.call(leastSamples, n/leastSamples)
	}
	return s.call(n, 1)
}

// warmExactly runs the first operation apart, since it may set up connections.
func (s *sampler) warmExactly(count int64, batched bool) {
	for left := count; left > 0; left = count - s.out.Operations {
		n := s.fit(callTime.Seconds(), 1, left)
		if batched && n >= 2*leastSamples && n%leastSamples != 0 {
			n %= leastSamples // the odd ones go first, so that the estimate comes from batches
		}
		s.warm(n, batched)
	}
}

// warmFor makes calls that grow, so that the last is free of first-time costs and tells what an
// operation takes. The first does not count towards the time.
func (s *sampler) warmFor(budget float64, batched bool) {
	const leastOperations = 10
	seconds := budget / 10
	s.warm(1, batched)
	for spent := 0.0; spent < seconds || s.out.Operations < leastOperations && spent < budget; {
		spent += s.warm(s.fit(seconds/2, 1, 8*s.out.Operations), batched)
	}
}

func (s *sampler) exactly(count int64) {
	batch := s.out.Batch
	s.out.Times = make([]float64, 0, count/int64(batch)+1)
	for left := count; left > 0; left = count - s.out.Operations {
		batch = int(min(int64(batch), left))
		s.call(s.fit(callTime.Seconds(), batch, left/int64(batch)), batch)
	}
}

// adapt aims at a quarter of the budget first, since a median that settles within microseconds
// describes only that moment, and then doubles the samples until it has settled.
func (s *sampler) adapt(budget float64) {
	batch := s.out.Batch
	spent := s.call(max(leastSamples, s.fit(budget/4, batch, firstSingles)), batch)
	for {
		n := len(s.out.Times)
		unsettled := s.All.Any(s.total > 0 && !stats.Sort(s.out.Times).Within(precision))
		switch {
		case spent >= budget || n >= mostAutoSamples:
			s.out.Noisy = unsettled
			return
		case unsettled:
			spent += s.call(s.fit(budget-spent, batch, int64(min(n, mostAutoSamples-n))), batch)
		case spent < budget/5 && n < firstSingles: // the warm-up was slower, or the calls are capped
			spent += s.call(s.fit(budget/4-spent, batch, int64(firstSingles-n)), batch)
		default:
			return
		}
	}
}
