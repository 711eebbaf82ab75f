package measure

import (
	"cmp"
	"math"
	"runtime"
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
	// Count is the exact number of timed operations. With 0, there are rounds of Turns, or else sampling goes
	// on until the median is known to within 2% on every rank, or the Budget is spent.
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
	// Turns, if not nil, makes a call without a Count one of several visits. AfterWarmup then comes before the
	// warm-up of each visit but the first.
	Turns *Turns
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
	// Elapsed is how long the sampling took, and Waited how much of that other work had this rank's CPU.
	Elapsed, Waited time.Duration
}

// Sample warms up and times a loop in C, within the current phase. Collect makes metrics of what it returns.
func (ranks AllRanks) Sample(plan Sampling, loop Loop) Samples {
	return ranks.sample(plan, loop, Now, ClockTick())
}

func (ranks AllRanks) sample(plan Sampling, loop Loop, now func() time.Duration, tick time.Duration) Samples {
	ranks.run.Timing("")
	// Go's runtime then leaves a loop in C alone (see cgo/monitor.h), and the watchdog still runs while C does.
	// To change this stops all threads, so it stays until the Placement ends.
	runtime.GOMAXPROCS(1)
	t := &track{ranks: ranks, loop: loop, now: now}
	budget := cmp.Or(plan.Budget, defaultBudget).Seconds()
	if !plan.Turns.begun() {
		t.warmLoop(plan, budget, ranks.Combine(tick.Seconds(), job.Max))
	}
	if plan.AfterWarmup != nil {
		plan.AfterWarmup()
	}
	start, waitedBefore := now(), waited()
	switch {
	case plan.Count > 0:
		t.exactly(plan.Count)
	case plan.Turns.begun() || plan.Turns != nil && plan.Turns.plan(t, budget, plan.Warmup):
		t.visit(plan.Turns)
	default:
		t.adapt(budget)
	}
	t.out.Elapsed, t.out.Waited = now()-start, waited()-waitedBefore
	if t.total == 0 {
		t.out.Times = nil
	}
	t.out.Mean = t.total / float64(t.out.Operations)
	return t.out
}

// warmLoop warms up, and leaves the track with no samples and with the batch to use.
func (t *track) warmLoop(plan Sampling, budget, tick float64) {
	if plan.Warmup != AutoWarmup {
		t.warmExactly(plan.Warmup, plan.Batched)
	}
	if plan.Warmup == AutoWarmup || plan.Count == 0 {
		t.warmFor(budget, plan.Batched)
	}
	batch, sampleTime := 1, ticksPerSample*tick
	if plan.Batched {
		if plan.Count == 0 {
			sampleTime = max(sampleTime, budget/4/firstBatches)
		}
		batch = t.batchFor(sampleTime, plan.Count)
	}
	t.out, t.total = Samples{Batch: batch}, 0
}

// batchFor returns how many operations make a sample last the given seconds.
func (t *track) batchFor(seconds float64, count int64) int {
	batch := 1.0
	if t.timed > 0 {
		batch = min(math.Ceil(seconds/t.timed), mostBatch)
		if count > 0 {
			// A median needs samples for its interval.
			batch = min(batch, max(math.Ceil(batch*leastTicks/ticksPerSample), float64(count/leastSamples)))
		}
	}
	if t.calls < 2 || t.timed == 0 {
		// No warm call has told how short an operation is, so it is taken to last one tick.
		guess := float64(min(count/leastSamples, ticksPerSample))
		if t.each > 0 {
			guess = min(guess, callTime.Seconds()/t.each)
		}
		batch = max(batch, guess)
	}
	if count > 0 {
		batch = min(batch, float64(count))
	}
	return int(batch)
}

// call takes n samples, and returns the seconds that the slowest rank spent.
func (t *track) call(n, batch int) float64 {
	agreed := []float64{t.take(n, batch), 0}
	agreed[1] = stats.Sort(t.out.Times[len(t.out.Times)-min(n, firstBatches):]).Median()
	t.ranks.Reduce(agreed, job.Max)
	t.each, t.timed = agreed[0]/float64(n*batch), agreed[1]
	t.calls++
	return agreed[0]
}

// fit returns how many samples fit into the given seconds, from 1 to most.
func (t *track) fit(seconds float64, batch int, most int64) int {
	if t.each == 0 {
		return 1
	}
	return int(max(1, min(min(seconds, callTime.Seconds())/(t.each*float64(batch)), float64(most), mostPerCall)))
}

// warm runs up to n operations, and keeps no samples. Batches keep the clock out of its estimate.
func (t *track) warm(n int, batched bool) float64 {
	t.out.Times = t.out.Times[:0]
	if batched && n >= 2*leastSamples {
		return t.call(leastSamples, n/leastSamples)
	}
	return t.call(n, 1)
}

// warmExactly runs the first operation apart, since it may set up connections.
func (t *track) warmExactly(count int64, batched bool) {
	for left := count; left > 0; left = count - t.out.Operations {
		n := t.fit(callTime.Seconds(), 1, left)
		if batched && n >= 2*leastSamples && n%leastSamples != 0 {
			n %= leastSamples // the odd ones go first, so that the estimate comes from batches
		}
		t.warm(n, batched)
	}
}

// warmFor makes calls that grow, so that the last is free of first-time costs and tells what an
// operation takes. The first does not count towards the time. Neither does a stall, which would also
// spoil the estimates, so those are the least that any call has shown.
func (t *track) warmFor(budget float64, batched bool) {
	const leastOperations = 10
	seconds := budget / 10
	t.warm(1, batched)
	for useful, spent := 0.0, 0.0; spent < budget && (useful < seconds || t.out.Operations < leastOperations); {
		each, timed, before := t.each, t.timed, t.out.Operations
		spent += t.warm(t.fit(seconds/2, 1, 8*before), batched)
		t.each, t.timed = min(t.each, each), min(t.timed, timed)
		useful += t.each * float64(t.out.Operations-before)
	}
}

func (t *track) exactly(count int64) {
	batch := t.out.Batch
	t.out.Times = make([]float64, 0, count/int64(batch)+1)
	for left := count; left > 0; left = count - t.out.Operations {
		batch = int(min(int64(batch), left))
		t.call(t.fit(callTime.Seconds(), batch, left/int64(batch)), batch)
	}
}

// adapt aims at a quarter of the budget first, since a median that settles within microseconds
// describes only that moment, and then doubles the samples until it has settled.
func (t *track) adapt(budget float64) {
	batch := t.out.Batch
	spent := t.call(max(leastSamples, t.fit(budget/4, batch, firstSingles)), batch)
	for {
		n := len(t.out.Times)
		switch {
		case spent >= budget || n >= mostAutoSamples:
			return
		case t.ranks.Any(t.total > 0 && !stats.Sort(t.out.Times).Within(precision)):
			spent += t.call(t.fit(budget-spent, batch, int64(min(n, mostAutoSamples-n))), batch)
		case spent < budget/5 && n < firstSingles: // the warm-up was slower, or the calls are capped
			spent += t.call(t.fit(budget/4-spent, batch, int64(firstSingles-n)), batch)
		default:
			return
		}
	}
}
