package measure

import (
	"fmt"
	"slices"

	"gobench/internal/bench"
	"gobench/internal/platform/job"
	"gobench/internal/results/record"
	"gobench/internal/results/stats"
)

// SlowestTime takes each sample from the rank that needed longest for it. Its percentiles show the
// stragglers that a mean over the ranks hides.
var SlowestTime = bench.Metric{Name: "slowest_time", Unit: "s", Better: bench.Lower}

// PercentileName is the key of a percentile in a metric: "p99.9".
func PercentileName(percent float64) string { return fmt.Sprintf("p%g", percent) }

// keptOwnSamples bounds the samples that a row keeps of all its ranks, as a sweep has many rows.
const keptOwnSamples = 1 << 12

// Timings are the samples of every rank that timed a loop. They make metrics on rank 0; elsewhere the
// metrics are empty, so all ranks can run the same code.
type Timings struct {
	// Batch and Operations are those of the Samples.
	Batch      int
	Operations int64
	// Timers counts the ranks that timed the loop.
	Timers int
	// Warnings are for Result.Warnings.
	Warnings []string

	mean, slowest []float64   // over the ranks, sample by sample
	means         []float64   // by rank
	own           [][]float64 // by rank, if they are few
	percents      []float64
}

// Collect brings together what the ranks sampled. The metrics will have the given percentiles beside
// the usual ones.
func (ranks AllRanks) Collect(s Samples, percents ...float64) Timings {
	r := ranks.run
	t := Timings{Batch: s.Batch, Operations: s.Operations, percents: percents}
	t.Timers = int(ranks.Combine(float64(min(1, len(s.Times))), job.Sum))
	n := int(ranks.Combine(float64(len(s.Times)), job.Max))
	if n == 0 {
		r.Must(fmt.Errorf("the clock did not advance in %d operations; ask for more", s.Operations))
	}
	mean := make([]float64, n)
	copy(mean, s.Times)
	slowest := mean
	ranks.Reduce(mean, job.Sum)
	if t.Timers > 1 {
		for i := range mean {
			mean[i] /= float64(t.Timers)
		}
		slowest = make([]float64, n)
		copy(slowest, s.Times)
		ranks.Reduce(slowest, job.Max)
	}
	mine := []float64{s.Mean}
	keep := t.Timers > 1 && n*t.Timers <= keptOwnSamples
	if keep {
		mine = append(mine, s.Times...)
	}
	for _, theirs := range ranks.GatherFloats(mine) {
		t.means = append(t.means, theirs[0])
		if keep {
			t.own = append(t.own, theirs[1:])
		}
	}
	if r.Rank != 0 {
		return t
	}
	t.mean, t.slowest = mean, slowest
	if s.Noisy {
		t.Warnings = append(t.Warnings, "noisy: a median was not known to within 2% when its time was up; look for other work on the nodes, or give a count of iterations")
	}
	sorted := stats.Sort(mean)
	if len(sorted) >= leastSamples && sorted.Mean() > 1.25*sorted.Median() {
		t.Warnings = append(t.Warnings, "disturbed: slow samples lift a mean time more than a quarter above its median; look for other work on the nodes, or use the median in the record")
	}
	t.Warnings = append(t.Warnings, tooShort(sorted.Median()*float64(s.Batch), ClockTick().Seconds(), "their figures include the cost of reading it")...)
	return t
}

// Time is the time of one operation. Its value is the mean of the ranks' means, and each of its
// samples is a mean over the ranks.
func (t Timings) Time() record.Metric { return t.Cost(bench.Time) }

// Cost is Time, for a metric of another name.
func (t Timings) Cost(m bench.Metric) record.Metric {
	out := t.overRanks(m, asIs, asIs)
	if out.Ranks != nil {
		out.Ranks.Samples = t.own
	}
	return out
}

// Rate is the work that all ranks together do in one operation, over Time. Each rank that timed the
// loop is credited with an equal share.
func (t Timings) Rate(m bench.Metric, work float64) record.Metric {
	return t.overRanks(m, func(seconds float64) float64 { return work / seconds },
		func(seconds float64) float64 { return work / float64(t.Timers) / seconds })
}

// Slowest is the metric SlowestTime. It keeps its statistics, but not its samples.
func (t Timings) Slowest() record.Metric {
	out := t.describe(SlowestTime, t.slowest, asIs)
	out.Samples = nil
	return out
}

func asIs(seconds float64) float64 { return seconds }

func (t Timings) overRanks(m bench.Metric, figure, share func(seconds float64) float64) record.Metric {
	out := t.describe(m, t.mean, figure)
	times := bench.Time.AcrossRanks(t.means)
	if times == nil {
		return out
	}
	out.Value, out.Mean = figure(times.Mean), figure(times.Mean)
	shares := slices.Clone(t.means)
	for rank, seconds := range shares {
		if seconds > 0 {
			shares[rank] = share(seconds)
		}
	}
	out.Ranks = m.AcrossRanks(shares)
	if out.Ranks != nil {
		out.Ranks.Mean = share(times.Mean)
	}
	return out
}

func (t Timings) describe(m bench.Metric, times []float64, figure func(seconds float64) float64) record.Metric {
	if times == nil {
		return record.Metric{}
	}
	out := m.Summarise(times, bench.Mean, figure)
	if t.Batch > 1 {
		out.Batch = t.Batch
	}
	if len(t.percents) > 0 {
		if out.Percentiles == nil {
			out.Percentiles = map[string]float64{}
		}
		sorted := stats.Sort(times)
		for _, p := range t.percents {
			out.Percentiles[PercentileName(p)] = figure(sorted.Quantile(p / 100))
		}
	}
	return out
}

// OwnTimes collects each rank's statistic of its own times, and the times themselves if they are few
// enough. A rank that timed nothing passes none. It returns nil off rank 0.
func (ranks AllRanks) OwnTimes(times []float64, stat bench.Stat) *record.Ranks {
	mine := []float64{0}
	if len(times) > 0 {
		mine[0] = bench.Time.Of(times, stat).Value
	}
	keep := !ranks.Any(len(times)*ranks.Size > bench.KeptSamples)
	if keep {
		mine = append(mine, times...)
	}
	var values []float64
	var samples [][]float64
	for _, theirs := range ranks.GatherFloats(mine) {
		values, samples = append(values, theirs[0]), append(samples, theirs[1:])
	}
	across := bench.Time.AcrossRanks(values)
	if across != nil && keep {
		across.Samples = samples
	}
	return across
}
