// Package scaling computes speed-up and efficiency from results at several numbers of ranks or nodes.
package scaling

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"gobench/internal/base/ordered"
	"gobench/internal/bench"
	"gobench/internal/results/record"
	"gobench/internal/results/stats"
)

// Kind says how the work of a study depends on the ranks.
type Kind string

// The kinds of study. All but the last two have a speed-up: the work done in a second, over that of the first step.
const (
	Strong     Kind = "strong"     // the ranks share a fixed amount of work
	Weak       Kind = "weak"       // each rank has a fixed amount
	Mixed      Kind = "mixed"      // the work changes in another way
	Throughput Kind = "throughput" // a rate of all ranks together, whose record does not tell the work
	// PerOperation is a latency, the rate of one pair, or a time whose work is not known. More ranks are not
	// meant to improve it, so it has only a slowdown.
	PerOperation Kind = "per-operation"
	// NoSpeed is a metric such as a count or a percentage. It has only its values.
	NoSpeed Kind = "none"
)

// Options are the choices of a user. The zero value takes each result's headline.
type Options struct {
	Metric string
	// Assume is Strong or Weak, for the times whose record does not tell the work.
	Assume Kind
}

// Study is one figure of one setting, at two or more sizes of the job.
type Study struct {
	Bench, Case string
	// Params tell the study from the others of its benchmark.
	Params       record.Values
	Metric, Unit string
	Kind         Kind
	Steps        []Step // by ranks, then by nodes
	Warnings     []string
}

// Step is one size of the job. A ratio that has no meaning is 0.
type Step struct {
	Nodes, Ranks int
	// Params are those that change with the size of the job, such as the total length of arrays in weak scaling.
	Params   record.Values
	Launches int
	// Value is the median of the launches' figures, in base units.
	Value, Min, Max float64
	// Speedup, Efficiency and Slowdown are against the first step. Efficiency is the speed-up over the growth in ranks.
	Speedup, Efficiency, Slowdown float64
	// NodeEfficiency is against the step with the fewest nodes among those with as many ranks on each.
	NodeEfficiency float64

	work float64 // of all ranks in one pass; 0 if it is not known
}

// Of returns the studies that the checked figures of some runs make, in the order of their tables.
func Of(runs []*record.Record, o Options) (studies []Study) {
	for _, ofBench := range ordered.GroupBy(figuresOf(runs, o.Metric), func(f figure) string { return f.Bench }) {
		first := len(studies)
		for _, figures := range settings(ofBench) {
			if s := study(figures, o.Assume); len(s.Steps) > 1 {
				studies = append(studies, s)
			}
		}
		keepWhatDiffers(studies[first:])
	}
	return studies
}

func study(figures []figure, assume Kind) Study {
	f := figures[0]
	s := Study{Bench: f.Bench, Case: f.Case, Params: f.setting, Metric: f.metric, Unit: f.Metrics[f.metric].Unit}
	for _, same := range ordered.GroupBy(figures, figure.size) {
		s.Steps = append(s.Steps, step(same))
	}
	slices.SortFunc(s.Steps, func(a, b Step) int { return cmp.Or(a.Ranks-b.Ranks, a.Nodes-b.Nodes) })
	for _, f := range figures {
		s.Warnings = append(s.Warnings, f.Warnings...)
	}
	s.Warnings = ordered.Unique(s.Warnings)

	m := f.Metrics[f.metric]
	switch known := !slices.ContainsFunc(s.Steps, func(step Step) bool { return step.work == 0 }); {
	case known && (isTotalRate(f.Result, m) || isTime(m)):
		s.Kind = s.kindOfWork()
	case isTotalRate(f.Result, m):
		s.Kind = Throughput
	case isTime(m):
		s.Kind = cmp.Or(assume, PerOperation)
	case isRate(m) || m.Unit == "cycle":
		s.Kind = PerOperation
	default:
		s.Kind = NoSpeed
	}
	s.setRatios(isRate(m))
	return s
}

func step(figures []figure) Step {
	var values, work []float64
	for _, ofLaunch := range ordered.GroupBy(figures, func(f figure) string { return f.launch }) {
		var repeats []float64 // a point that one launch measures twice counts once
		for _, f := range ofLaunch {
			repeats, work = append(repeats, f.Metrics[f.metric].Value), append(work, workOf(f.Result))
		}
		values = append(values, stats.Sort(repeats).Median())
	}
	f, sorted := figures[0], stats.Sort(values)
	return Step{
		Nodes: f.nodes, Ranks: f.ranks, Params: f.following, Launches: len(values),
		Value: sorted.Median(), Min: sorted.Min(), Max: sorted.Max(), work: stats.Sort(work).Median(),
	}
}

func isRate(m record.Metric) bool { return m.Better == bench.Higher && strings.HasSuffix(m.Unit, "/s") }
func isTime(m record.Metric) bool { return m.Better == bench.Lower && m.Unit == "s" }

// isTotalRate reports whether a rate is that of all ranks together.
func isTotalRate(res record.Result, m record.Metric) bool { return isRate(m) && !res.RateOfOne }

// workOf adds up each rank's rate times its own time. The job's figures would not do: Spatter's are different means.
func workOf(res record.Result) (work float64) {
	times := cmp.Or(res.Metrics[bench.Time.Name].Ranks, res.Metrics["loop_time"].Ranks)
	for _, rate := range []bench.Metric{bench.MessageRate, bench.Bandwidth, bench.Flops} {
		m := res.Metrics[rate.Name]
		if times != nil && isTotalRate(res, m) && m.Ranks != nil && len(m.Ranks.Values) == len(times.Values) {
			for rank, seconds := range times.Values {
				work += m.Ranks.Values[rank] * seconds
			}
			break
		}
	}
	return work
}

func (s *Study) kindOfWork() Kind {
	const rounding = 0.01 // of arrays that do not divide evenly
	first, fixed, growing := s.Steps[0], true, true
	for _, step := range s.Steps {
		fixed = fixed && math.Abs(step.work/first.work-1) <= rounding
		growing = growing && math.Abs(step.work/first.work/step.growth(first)-1) <= rounding
	}
	switch {
	case fixed:
		return Strong
	case growing:
		return Weak
	}
	return Mixed
}

func (s Step) growth(from Step) float64 { return float64(s.Ranks) / float64(from.Ranks) }

// speedup compares the work that two steps do in a second.
func (s *Study) speedup(of, over Step, rate bool) float64 {
	switch {
	case rate:
		return of.Value / over.Value
	case s.Kind == Weak:
		return over.Value / of.Value * of.growth(over)
	case s.Kind == Mixed:
		return over.Value / of.Value * of.work / over.work
	}
	return over.Value / of.Value
}

func (s *Study) setRatios(rate bool) {
	if s.Kind == NoSpeed {
		return
	}
	first, last := s.Steps[0], s.Steps[len(s.Steps)-1]
	for i := range s.Steps {
		step := &s.Steps[i]
		if s.Kind == PerOperation {
			step.Slowdown = 1 / s.speedup(*step, first, rate)
			continue
		}
		step.Speedup = s.speedup(*step, first, rate)
		if last.Ranks > first.Ranks { // else the same ranks are only spread over more nodes
			step.Efficiency = step.Speedup / step.growth(first)
		}
		asFull := slices.DeleteFunc(slices.Clone(s.Steps), func(other Step) bool { return other.Ranks*step.Nodes != step.Ranks*other.Nodes })
		if len(asFull) > 1 {
			step.NodeEfficiency = s.speedup(*step, asFull[0], rate) / step.growth(asFull[0])
		}
	}
}
