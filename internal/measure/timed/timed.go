// Package timed measures and prints a kernel that runs on the threads of every rank, whether it is
// built in or a user's.
package timed

import (
	"cmp"
	"math"
	"slices"
	"time"

	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/measure/likwid"
	"gobench/internal/platform/job"
	"gobench/internal/results/record"
	"gobench/internal/results/stats"
)

// The parameters that Measure reads, with TPBench's names and defaults.
var (
	NTest = bench.Count(bench.Param{Name: "ntest", Default: "10", Min: 1, Max: 100_000, Help: "samples to take"})
	TWarm = bench.Count(bench.Param{Name: "twarm", Default: "1", Max: 600_000, Help: "milliseconds of warm-up"})
)

// PerRank is the size of arrays, given so that it need not change with the number of ranks.
var PerRank = bench.Size(bench.Param{Name: "per_rank", Multiple: 8, Min: 8, Max: 1 << 44, Help: "bytes in each array on each rank, such as 512MiB"})

// Kernel is work that all ranks repeat side by side.
type Kernel struct {
	Case string // of the result and of its LIKWID region, so without blanks
	// Bytes and Flops are this rank's in one pass, over all of its threads. Where no rank has any,
	// the metric is left out.
	Bytes, Flops float64
	// Run makes some passes, as many on every rank. It is called on the main thread and must not
	// allocate. Each makes one from the work of a single thread.
	Run func(passes int)
	// Reset, if set, is called between the warm-up and the samples.
	Reset func()
	// Check verifies this rank's data, given the passes since the warm-up ended.
	Check func(passes int64) error
	// Repeat is the number of passes in a sample. With 0, a sample has as many as it needs.
	Repeat int
	Stat   bench.Stat // Best if empty
}

// Each returns a Kernel.Run in which the threads make their passes without waiting for each other.
func Each(p *measure.Placement, work func(worker, passes int)) func(passes int) {
	var count int
	do := func(worker int) { work(worker, count) }
	return func(passes int) {
		count = passes
		p.Do(do)
	}
}

const (
	// A sample lasts this many times what it costs to take one, within the bounds below. The upper
	// bound is for ranks that take turns on a core, whose barriers last a time slice.
	overheadMultiple = 200
	shortestSample   = time.Millisecond
	longestSample    = 20 * time.Millisecond
	mostRepeats      = 1 << 30
)

// Sample returns the seconds from before one barrier to after the next, and of the passes alone. Even
// the least of the first over the ranks spans the slowest rank's passes. It is collective.
func Sample(r *measure.Run, run func(passes int), passes int) (whole, own float64) {
	t0 := measure.Now()
	r.All.Barrier()
	t1 := measure.Now()
	run(passes)
	t2 := measure.Now()
	r.All.Barrier()
	t3 := measure.Now()
	r.Progress()
	return (t3 - t0).Seconds(), (t2 - t1).Seconds()
}

// sampleCost is what the clock, the barriers and the threads' start add to a sample, on the worst rank.
func sampleCost(r *measure.Run, p *measure.Placement) float64 {
	nothing, least := Each(p, func(int, int) {}), math.Inf(1)
	for range 4 {
		whole, _ := Sample(r, nothing, 0)
		least = min(least, whole)
	}
	return r.All.Combine(least, job.Max)
}

// warm runs for twarm, and until it knows how many passes fill the wanted seconds.
func warm(r *measure.Run, k Kernel, wanted float64) (repeat int) {
	end := measure.Now() + time.Duration(TWarm.Get(r))*time.Millisecond
	repeat = max(1, k.Repeat)
	// One long sample may have been cold or interrupted, so it takes two in a row to settle the count.
	for long := 0; r.All.Any(measure.Now() < end) || k.Repeat == 0 && long < 2; {
		whole, _ := Sample(r, k.Run, repeat)
		if whole = r.All.Combine(whole, job.Min); whole >= wanted || k.Repeat > 0 || repeat == mostRepeats {
			long++
		} else {
			long, repeat = 0, int(min(math.Ceil(float64(repeat)*min(1.1*wanted/whole, 100)), mostRepeats))
		}
	}
	return repeat
}

// Measure warms a kernel up, takes ntest samples and checks its data. As in STREAM, a sample spans
// a barrier before and after the passes and counts with its least time over the ranks, and rates are
// the work of all ranks over that time. It is collective. The result is complete on rank 0, for Emit.
func Measure(r *measure.Run, p *measure.Placement, k Kernel) record.Result {
	whole, own := slices.Repeat([]float64{0}, int(NTest.Get(r))), slices.Repeat([]float64{0}, int(NTest.Get(r)))
	r.Timing("warming up " + k.Case)
	cost := sampleCost(r, p)
	repeat := warm(r, k, min(max(overheadMultiple*cost, shortestSample.Seconds()), longestSample.Seconds()))
	if k.Reset != nil {
		k.Reset()
	}
	r.Timing("timing " + k.Case)
	interference := WatchCPUs(r, p)
	region := likwid.Start(r, p.Team, k.Case)
	r.All.Barrier()
	for i := range whole {
		whole[i], own[i] = Sample(r, k.Run, repeat)
	}
	region.Stop()
	warnings := interference()
	r.Timing("checking " + k.Case)
	wrong := r.All.Agree(k.Check(int64(repeat) * int64(len(whole))))

	r.All.Reduce(whole, job.Min)
	res := record.Result{
		Case: k.Case, Valid: wrong == nil, Warnings: append(warnings, doubts(stats.Sort(whole), cost)...),
		Info: record.Values{"threads": record.Int(p.Size()), "passes": record.Int(repeat)},
	}
	if wrong != nil {
		res.Error = wrong.Error()
	}
	for i := range whole {
		whole[i], own[i] = whole[i]/float64(repeat), own[i]/float64(repeat)
	}
	res.Metrics = summarise(r, k, whole, own, repeat)
	return res
}

// summarise takes the seconds of a pass in each sample: of the job, and of this rank alone.
func summarise(r *measure.Run, k Kernel, whole, own []float64, repeat int) map[string]record.Metric {
	stat := cmp.Or(k.Stat, bench.Best)
	times, work := r.All.OwnTimes(own, stat), r.All.GatherFloats([]float64{k.Bytes, k.Flops})
	metrics := map[string]record.Metric{}
	add := func(name string, m record.Metric, ranks *record.Ranks) {
		if m.Ranks = ranks; repeat > 1 {
			m.Batch = repeat
		}
		metrics[name] = m
	}
	add(bench.Time.Name, bench.Time.Of(whole, stat), times)
	for i, m := range []bench.Metric{bench.Bandwidth, bench.Flops} {
		total, rates := 0.0, make([]float64, len(work))
		for rank, theirs := range work {
			if total += theirs[i]; times != nil && times.Values[rank] > 0 {
				rates[rank] = theirs[i] / times.Values[rank]
			}
		}
		if total > 0 {
			add(m.Name, m.Rate(total, whole, stat), m.AcrossRanks(rates))
		}
	}
	return metrics
}

func doubts(samples stats.Sorted, cost float64) (warnings []string) {
	if cost > samples.Min()/20 {
		warnings = append(warnings, "the clock, barriers and waiting take over 5% of a sample; give it more work, and each thread a core")
	}
	return append(warnings, Noise(samples)...)
}

// Noise gives a warning if the times of samples that do the same work are far apart.
func Noise(samples stats.Sorted) []string {
	if samples.Median() <= 1.2*samples.Min() {
		return nil
	}
	return []string{"the median sample is over 20% slower than the best; something else may be using the machine"}
}
