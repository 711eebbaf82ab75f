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
	disturbed := s.watch.collectWarnings(s.ranks)
	results := make([]record.Result, len(s.tracks))
	var wrong error
	for i, t := range slices.Backward(s.tracks) {
		if t.Check != nil || t.CheckSample != nil {
			wrong = s.ranks.Agree(cmp.Or(t.wrong, t.wrongSample))
		} else if i == len(s.tracks)-1 {
			panic("the series " + t.Name + " has no check")
		}
		times := s.reduce(t)
		results[i] = record.Result{
			Case: t.Name, Info: record.Values{}, Metrics: s.collectMetrics(t, times), Warnings: slices.Concat(disturbed, s.warnings(t, times)),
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

// jobTimes are the seconds of a pass in each sample, over all ranks.
type jobTimes struct {
	byRule   []float64
	forRates []float64     // the work of all ranks over these gives the rates
	slowest  []float64     // of the ranks' own times
	byRank   *record.Ranks // each rank's own figure, on rank 0
	best     int           // the sample that gives the figure under MeanOfRanks
}

// reduce applies the plan's Rule.
func (s *Sampler) reduce(t *track) (times jobTimes) {
	own, size := t.own[s.plan.Discard:], float64(s.ranks.Size)
	over := func(op job.Op, values []float64, term func(float64) float64) []float64 {
		terms := make([]float64, len(values))
		for i, v := range values {
			terms[i] = term(v)
		}
		s.ranks.Reduce(terms, op)
		return terms
	}
	times.slowest = over(job.Max, own, asIs)
	if s.plan.Rule == MeanOfRanks {
		times.byRule = over(job.Sum, own, func(seconds float64) float64 { return seconds / size })
		times.forRates = over(job.Sum, own, func(seconds float64) float64 { return 1 / seconds })
		for i, speed := range times.forRates {
			times.forRates[i] = size / speed
		}
		times.best = job.FromRankZero(s.ranks.Group, slices.Index(times.byRule, slices.Min(times.byRule)))
		times.byRank = bench.Time.AcrossRanks(slices.Concat(s.ranks.GatherFloats(own[times.best:][:1])...))
		return times
	}
	times.byRule = times.slowest
	if s.plan.Rule == BetweenBarriers {
		times.byRule = over(job.Min, t.out.Times[s.plan.Discard:], asIs)
	}
	times.forRates, times.byRank = times.byRule, s.ranks.OwnTimes(own, cmp.Or(t.Stat, bench.Best))
	return times
}

func (s *Sampler) collectMetrics(t *track, times jobTimes) map[string]record.Metric {
	stat, metrics := cmp.Or(t.Stat, bench.Best), map[string]record.Metric{}
	add := func(name string, m record.Metric, byRank *record.Ranks) {
		m.Ranks = byRank
		if t.Batch > 1 {
			m.Batch = t.Batch
		}
		metrics[name] = m
	}
	if s.plan.LoopTime {
		add(bench.Time.Name, bench.Time.Of(times.byRule, stat), nil)
		add(LoopTime.Name, LoopTime.Of(times.slowest, stat), times.byRank)
	} else {
		add(bench.Time.Name, bench.Time.Of(times.byRule, stat), times.byRank)
	}
	work := s.ranks.GatherFloats([]float64{t.Bytes, t.Flops})
	for i, m := range []bench.Metric{bench.Bandwidth, bench.Flops} {
		total, rates := 0.0, make([]float64, len(work))
		for rank, theirs := range work {
			total += theirs[i]
			if times.byRank != nil && times.byRank.Values[rank] > 0 {
				rates[rank] = theirs[i] / times.byRank.Values[rank]
			}
		}
		if total == 0 {
			continue
		}
		rate := m.Rate(total, times.forRates, stat)
		if s.plan.Rule == MeanOfRanks {
			rate.Value = total / times.forRates[times.best]
		}
		add(m.Name, rate, m.AcrossRanks(rates))
	}
	return metrics
}

// warnings are worded alike for all series, so that each is printed once.
func (s *Sampler) warnings(t *track, times jobTimes) []string {
	passes, batch := stats.Sort(times.byRule), float64(t.Batch)
	waiting := (passes.Min() - slices.Min(times.slowest)) * batch
	warnings := tooShort(passes.Min()*batch, max(t.Overhead, waiting), s.plan.Advice)
	if !s.plan.Uneven && passes.Median() > 1.2*passes.Min() {
		warnings = append(warnings, "the median sample is over 20% slower than the best; something else may be using the machine")
	}
	return warnings
}

// tooShort warns of a sample of so many seconds, if much of it is overhead: the clock, barriers, the start of threads or a launch.
func tooShort(seconds, overhead float64, advice string) []string {
	if overhead <= seconds/10 {
		return nil
	}
	return []string{"samples are too short for the clock: starting and ending one takes over a tenth of its time; " + advice}
}
