package osu

import (
	"maps"
	"slices"
	"strings"
	"time"

	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/results/record"
)

// The metrics of an operation that runs beside a computation: its whole time, its phases, and the share of
// its time alone that the computation hides.
var (
	OverallTime = bench.Metric{Name: "overall_time", Unit: "s", Better: bench.Lower}
	InitTime    = bench.Metric{Name: "init_time", Unit: "s", Better: bench.Lower}
	ComputeTime = bench.Metric{Name: "compute_time", Unit: "s"}
	TestTime    = bench.Metric{Name: "test_time", Unit: "s", Better: bench.Lower}
	WaitTime    = bench.Metric{Name: "wait_time", Unit: "s", Better: bench.Lower}
	Overlap     = bench.Metric{Name: "overlap", Unit: "%", Better: bench.Higher}
)

// OverlapLegend stands under the title of a table of those.
const OverlapLegend = "# Overall = Coll. Init + Compute + MPI_Test + MPI_Wait\n\n"

// AddOverlap adds them to a result that has the bench.Time of the operation alone. The phases are what this
// rank spent in all the overall Timings' operations. It is collective.
func AddOverlap(r *measure.Run, res *record.Result, overall measure.Timings, phases map[bench.Metric]time.Duration) {
	metrics := slices.SortedFunc(maps.Keys(phases), func(a, b bench.Metric) int { return strings.Compare(a.Name, b.Name) })
	var sums []float64
	for _, m := range metrics {
		sums = append(sums, phases[m].Seconds())
	}
	if r.All.Reduce(sums, job.Sum); r.Rank != 0 {
		return
	}
	mean := func(m bench.Metric, value float64) {
		out := m.Exactly(value)
		out.Stat = string(bench.Mean)
		res.Metrics[m.Name] = out
	}
	for i, m := range metrics {
		mean(m, sums[i]/float64(overall.Operations)/float64(overall.Timers))
	}
	res.Metrics[OverallTime.Name] = overall.Cost(OverallTime)
	exposed := res.Metrics[OverallTime.Name].Value - res.Metrics[ComputeTime.Name].Value
	mean(Overlap, max(0, 100-100*exposed/res.Metrics[bench.Time.Name].Value))
	for _, warning := range overall.Warnings {
		if !slices.Contains(res.Warnings, warning) {
			res.Warnings = append(res.Warnings, warning)
		}
	}
}
