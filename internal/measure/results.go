package measure

import (
	"cmp"
	"slices"

	"gobench/internal/bench"
	"gobench/internal/platform/job"
	"gobench/internal/results/record"
	"gobench/internal/results/stats"
)

// Rule says how the ranks' times of a sample make the job's. All ranks begin a sample together, after a barrier.
type Rule int

const (
	// BetweenBarriers is STREAM's rule: the least time over the ranks from before one barrier to after
	// the next. Even that spans the slowest rank's passes.
	BetweenBarriers Rule = iota
	// SlowestRank takes the longest of the ranks' own times, as if all had begun at the same instant.
	SlowestRank
	// MeanOfRanks is Spatter's rule: the time is the mean of the ranks' own, and the rate the sum of theirs. The best
	// sample is that with the least time.
	MeanOfRanks
)

// LoopTime is the slowest rank's own time. It leaves out the barriers, so it tells ranks apart.
var LoopTime = bench.Metric{Name: "loop_time", Unit: "s", Better: bench.Lower}

// OwnSeconds returns this rank's seconds for a pass in each sample of a series. It alone is not collective.
func (s *Sampler) OwnSeconds(series int) []float64 { return s.tracks[series].own }

// CollectResults ends the sampling, and returns a result for each series. Those are complete on rank 0, for Emit.
func (s *Sampler) CollectResults() []record.Result {
	s.ranks.run.Phase("collecting the times")
	busy := s.watch.collectWarnings(s.ranks)
	results := make([]record.Result, len(s.tracks))
	var wrong error
	for i, t := range slices.Backward(s.tracks) {
		if t.Check != nil || t.CheckSample != nil {
			wrong = s.ranks.Agree(cmp.Or(t.wrong, t.wrongSample))
		} else if i == len(s.tracks)-1 {
			panic("the series " + t.Name + " has no check")
		}
		times := s.collectTimings(t)
		results[i] = record.Result{
			Case: t.Name, Info: record.Values{}, Metrics: s.collectMetrics(t, times), Warnings: slices.Concat(busy, s.warnings(t, times)),
		}
		SetVerdict(&results[i], wrong)
	}
	return results
}

// SetVerdict makes a result valid, or gives it what a check found.
func SetVerdict(res *record.Result, wrong error) {
	res.Valid = wrong == nil
	if wrong != nil {
		res.Error = wrong.Error()
	}
}

// collectTimings applies the plan's Rule.
func (s *Sampler) collectTimings(t *track) Timings {
	own, size := t.own[s.plan.Discard:], float64(s.ranks.Size)
	times := Timings{Batch: t.Batch, stat: cmp.Or(t.Stat, bench.Best), slowest: s.ranks.combineEach(own, len(own), job.Max, asIs)}
	switch s.plan.Rule {
	case BetweenBarriers:
		times.byRule = s.ranks.combineEach(t.out.Times[s.plan.Discard:], len(own), job.Min, asIs)
	case SlowestRank:
		times.byRule = times.slowest
	case MeanOfRanks:
		times.byRule = s.ranks.combineEach(own, len(own), job.Sum, func(seconds float64) float64 { return seconds / size })
		times.best = job.FromRankZero(s.ranks.Group, slices.Index(times.byRule, slices.Min(times.byRule)))
		times.byRank = s.ranks.gatherOwn(own[times.best], nil, false)
		return times
	}
	times.byRank = s.ranks.OwnTimes(own, times.stat)
	return times
}

func (s *Sampler) collectMetrics(t *track, times Timings) map[string]record.Metric {
	metrics := map[string]record.Metric{bench.Time.Name: times.describe(bench.Time, times.byRule, asIs, times.byRank)}
	if s.plan.LoopTime {
		metrics[bench.Time.Name] = times.describe(bench.Time, times.byRule, asIs, nil)
		metrics[LoopTime.Name] = times.describe(LoopTime, times.slowest, asIs, times.byRank)
	}
	forRates := times.byRule
	if s.plan.Rule == MeanOfRanks { // the work of all ranks over the harmonic mean of their times is the sum of their rates
		forRates = s.ranks.combineEach(t.own[s.plan.Discard:], len(forRates), job.Sum, func(seconds float64) float64 { return 1 / seconds })
		for i, speed := range forRates {
			forRates[i] = float64(s.ranks.Size) / speed
		}
	}
	work := s.ranks.GatherFloats([]float64{t.Bytes, t.Flops})
	for i, m := range []bench.Metric{bench.Bandwidth, bench.Flops} {
		total := 0.0
		for _, theirs := range work {
			total += theirs[i]
		}
		if total == 0 {
			continue
		}
		byRank := times.ratesByRank(m, func(rank int) float64 { return work[rank][i] })
		rate := times.describe(m, forRates, func(seconds float64) float64 { return total / seconds }, byRank)
		if s.plan.Rule == MeanOfRanks {
			rate.Value = total / forRates[times.best]
		}
		metrics[m.Name] = rate
	}
	return metrics
}

// warnings are worded alike for all series, so that each is printed once.
func (s *Sampler) warnings(t *track, times Timings) (warnings []string) {
	passes := stats.Sort(times.byRule)
	sample, tick := passes.Min()*float64(t.Batch), cmp.Or(t.Tick, ClockTick().Seconds())
	if sample < leastTicks*tick || s.overhead > sample/20 || slices.Min(times.slowest) < 0.9*passes.Min() {
		warnings = append(warnings, tooShort+"; "+s.plan.Advice)
	}
	if !s.plan.Uneven && passes.Median() > 1.2*passes.Min() {
		warnings = append(warnings, "the median sample is over 20% slower than the best; something else may be using the machine")
	}
	return warnings
}
