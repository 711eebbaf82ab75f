package measure

import (
	"fmt"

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

const tooShort = "samples are too short for the clock: the figures include the cost of starting and ending them"

// Timings are the samples of all ranks, for a Loop or a Series. They make metrics on rank 0; elsewhere
// those of a Loop are empty, so all ranks can run the same code.
type Timings struct {
	// Batch and Operations are those of the Samples.
	Batch      int
	Operations int64
	// Timers counts the ranks that timed the loop.
	Timers int
	// Warnings are for Result.Warnings.
	Warnings []string

	byRule, slowest []float64     // the job's time of each sample, and the longest of the ranks' own
	byRank          *record.Ranks // each rank's own time, on rank 0
	best            int           // the sample that gives a Series its figure under MeanOfRanks
	stat            bench.Stat
	percents        []float64
	inRounds        bool // the interval comes from the rounds
}

// Collect brings together what the ranks sampled. The metrics will have the given percentiles beside
// the usual ones.
func (ranks AllRanks) Collect(s Samples, percents ...float64) Timings {
	t := Timings{Batch: s.Batch, Operations: s.Operations, inRounds: true, stat: bench.Mean, percents: percents}
	t.Timers = int(ranks.Combine(float64(min(1, len(s.Times))), job.Sum))
	n := int(ranks.Combine(float64(len(s.Times)), job.Max))
	if n == 0 {
		ranks.Fatal(fmt.Errorf("the clock did not advance in %d operations; ask for more", s.Operations))
	}
	mean := ranks.combineEach(s.Times, n, job.Sum, func(seconds float64) float64 { return seconds / float64(t.Timers) })
	slowest := mean
	if t.Timers > 1 {
		slowest = ranks.combineEach(s.Times, n, job.Max, asIs)
	}
	t.byRank = ranks.gatherOwn(s.Mean, s.Times, t.Timers > 1 && n*t.Timers <= keptOwnSamples)
	busy := ranks.hostsWhere(WaitedLong(s.Waited, s.Elapsed))
	if ranks.Rank != 0 {
		return t
	}
	t.byRule, t.slowest = mean, slowest
	if len(busy) > 0 || inDoubt(mean) {
		t.Warnings = append(t.Warnings, record.OnHosts(disturbed, busy))
	}
	if stats.Sort(mean).Median()*float64(s.Batch) < 10*ClockTick().Seconds() {
		t.Warnings = append(t.Warnings, tooShort)
	}
	return t
}

// combineEach combines a term of the ranks' times, for each of n samples. A rank that has no times gives zeros.
func (ranks AllRanks) combineEach(times []float64, n int, op job.Op, term func(seconds float64) float64) []float64 {
	terms := make([]float64, n)
	for i, seconds := range times {
		terms[i] = term(seconds)
	}
	ranks.Reduce(terms, op)
	return terms
}

func asIs(seconds float64) float64 { return seconds }

// OwnTimes collects each rank's statistic of its own times, and the times themselves if they are few
// enough. A rank that timed nothing passes none. It returns nil off rank 0.
func (ranks AllRanks) OwnTimes(times []float64, stat bench.Stat) *record.Ranks {
	figure := 0.0
	if len(times) > 0 {
		figure = bench.Time.Of(times, stat).Value
	}
	return ranks.gatherOwn(figure, times, !ranks.Any(len(times)*ranks.Size > bench.KeptSamples))
}

func (ranks AllRanks) gatherOwn(figure float64, times []float64, keepTimes bool) *record.Ranks {
	mine := []float64{figure}
	if keepTimes {
		mine = append(mine, times...)
	}
	var figures []float64
	var samples [][]float64
	for _, theirs := range ranks.GatherFloats(mine) {
		figures, samples = append(figures, theirs[0]), append(samples, theirs[1:])
	}
	byRank := bench.Time.AcrossRanks(figures)
	if byRank != nil && keepTimes {
		byRank.Samples = samples
	}
	return byRank
}

// Time is the time of one operation. Its value is the mean of the ranks' means, and each of its
// samples is a mean over the ranks.
func (t Timings) Time() record.Metric { return t.Cost(bench.Time) }

// Cost is Time, for a metric of another name.
func (t Timings) Cost(m bench.Metric) record.Metric {
	out := t.describe(m, t.byRule, asIs, t.byRank)
	if t.byRank != nil {
		out.Value, out.Mean = t.byRank.Mean, t.byRank.Mean
	}
	return out
}

// Rate is the work that all ranks together do in one operation, over Time. Each rank that timed the
// loop is credited with an equal share.
func (t Timings) Rate(m bench.Metric, work float64) record.Metric {
	share := work / float64(t.Timers)
	out := t.describe(m, t.byRule, func(seconds float64) float64 { return work / seconds }, t.ratesByRank(m, func(int) float64 { return share }))
	if out.Ranks != nil {
		out.Value, out.Mean, out.Ranks.Mean = work/t.byRank.Mean, work/t.byRank.Mean, share/t.byRank.Mean
	}
	return out
}

// Slowest is the metric SlowestTime. It keeps its statistics, but not its samples.
func (t Timings) Slowest() record.Metric {
	out := t.describe(SlowestTime, t.slowest, asIs, nil)
	out.Samples = nil
	return out
}

// ratesByRank divides each rank's work by its own time.
func (t Timings) ratesByRank(m bench.Metric, work func(rank int) float64) *record.Ranks {
	if t.byRank == nil {
		return nil
	}
	rates := make([]float64, len(t.byRank.Values))
	for rank, seconds := range t.byRank.Values {
		if seconds > 0 {
			rates[rank] = work(rank) / seconds
		}
	}
	return m.AcrossRanks(rates)
}

func (t Timings) describe(m bench.Metric, times []float64, figure func(seconds float64) float64, byRank *record.Ranks) record.Metric {
	if times == nil {
		return record.Metric{}
	}
	out := m.Summarise(times, t.stat, figure)
	out.Ranks = byRank
	if t.inRounds {
		out.CI95 = intervalOfRounds(times, figure, out.Median)
	}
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

// intervalOfRounds is the 95% interval of the median within one launch. Neighbouring samples share the state of the
// machine, so only the rounds' medians count as evidence.
func intervalOfRounds(times []float64, figure func(seconds float64) float64, median float64) []float64 {
	_, medians := byRound(times)
	low, high, ok := stats.Sort(medians).MedianInterval()
	if !ok {
		return nil
	}
	return []float64{min(figure(low), figure(high), median), max(figure(low), figure(high), median)}
}
