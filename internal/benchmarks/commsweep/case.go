package commsweep

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"gobench/internal/bench"
	"gobench/internal/benchmarks/osu"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/results/record"
)

// InfoIterations is the key of a result's count of timed operations.
const InfoIterations = "iterations"

// Case is one operation at one size. Its functions are collective, and their errors say what this rank
// finds wrong in the data. All but Sample may be nil.
type Case struct {
	Name        string // such as "MPI_Send of 8 bytes"
	Sampling    measure.Sampling
	Percentiles []float64

	// Before and After run outside the timing.
	Before, After func() error
	Sample        func(measure.Sampling) (measure.Samples, error)
	// Overlap makes the operation compute for so long between its start and its wait. Sample is then called again.
	Overlap func(compute time.Duration) Phases
}

// Phases point to the sums in which a loop counts the parts of its operations.
type Phases map[bench.Metric]*time.Duration

// MeasureAll checks and times a case. The result is Valid on all ranks or on none. The caller adds its
// parameters, and the metrics that follow from the timings.
func (d *Driver) MeasureAll(c Case) (record.Result, measure.Timings) {
	var before error
	if c.Before != nil {
		d.Run.Phase("checking " + c.Name)
		before = d.Run.All.Agree(c.Before())
	}

	d.Run.Timing("timing " + c.Name)
	samples, wrong := c.Sample(c.Sampling)
	timings := d.Run.All.Collect(samples, c.Percentiles...)
	res := record.Result{Info: maps.Clone(d.Info), Metrics: map[string]record.Metric{}, Warnings: timings.Warnings}
	res.Info[InfoIterations] = record.Int(timings.Operations)
	if c.Overlap != nil {
		wrong = cmp.Or(wrong, d.measureOverlapAll(c, samples, timings, &res))
	}

	d.Run.Phase("checking " + c.Name)
	if c.After != nil {
		wrong = cmp.Or(wrong, c.After())
	}
	if err := cmp.Or(before, d.Run.All.Agree(wrong)); err != nil {
		res.Error = err.Error()
	}
	res.Valid = res.Error == ""
	return res, timings
}

// measureOverlapAll repeats the operations just timed, each with a computation as long as this rank's mean.
func (d *Driver) measureOverlapAll(c Case, own measure.Samples, alone measure.Timings, res *record.Result) error {
	phases := c.Overlap(max(1, time.Duration(own.Mean*float64(time.Second))))
	d.Run.Timing("timing " + c.Name)
	samples, wrong := c.Sample(measure.Sampling{Count: own.Operations, Batched: c.Sampling.Batched})
	overall := d.Run.All.Collect(samples, c.Percentiles...)

	metrics := slices.SortedFunc(maps.Keys(phases), func(a, b bench.Metric) int { return strings.Compare(a.Name, b.Name) })
	var sums []float64
	for _, m := range metrics {
		sums = append(sums, phases[m].Seconds())
	}
	d.Run.All.Reduce(sums, job.Sum)
	if d.Rank != 0 {
		return wrong
	}
	mean := func(m bench.Metric, value float64) {
		out := m.Exactly(value)
		out.Stat = string(bench.Mean)
		res.Metrics[m.Name] = out
	}
	for i, m := range metrics {
		mean(m, sums[i]/float64(overall.Operations)/float64(overall.Timers))
	}
	res.Metrics[osu.OverallTime.Name] = overall.Cost(osu.OverallTime)
	exposed := res.Metrics[osu.OverallTime.Name].Value - res.Metrics[osu.ComputeTime.Name].Value
	mean(osu.Overlap, max(0, 100-100*exposed/alone.Time().Value))
	for _, warning := range overall.Warnings {
		if !slices.Contains(res.Warnings, warning) {
			res.Warnings = append(res.Warnings, warning)
		}
	}
	return wrong
}
