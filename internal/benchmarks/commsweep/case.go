package commsweep

import (
	"cmp"
	"maps"
	"slices"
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

// Phases point to the sums in which a loop counts the parts of its operations. Test is nil if it makes no tests.
type Phases struct{ Init, Compute, Test, Wait *time.Duration }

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
	measure.SetVerdict(&res, cmp.Or(before, d.Run.All.Agree(wrong)))
	return res, timings
}

// measureOverlapAll repeats the operations just timed, each with a computation as long as this rank's mean.
// The metrics that it adds are valid on rank 0 only.
func (d *Driver) measureOverlapAll(c Case, own measure.Samples, alone measure.Timings, res *record.Result) error {
	phases := c.Overlap(max(1, time.Duration(own.Mean*float64(time.Second))))
	d.Run.Timing("timing " + c.Name)
	samples, wrong := c.Sample(measure.Sampling{Count: own.Operations, Batched: c.Sampling.Batched})
	overall := d.Run.All.Collect(samples, c.Percentiles...)

	mean := func(m bench.Metric, value float64) {
		out := m.Exactly(value)
		out.Stat = string(bench.Mean)
		res.Metrics[m.Name] = out
	}
	phaseAll := func(m bench.Metric, sum *time.Duration) {
		if sum != nil {
			mean(m, d.Run.All.Combine(sum.Seconds(), job.Sum)/float64(overall.Operations)/float64(overall.Timers))
		}
	}
	phaseAll(osu.InitTime, phases.Init)
	phaseAll(osu.ComputeTime, phases.Compute)
	phaseAll(osu.TestTime, phases.Test)
	phaseAll(osu.WaitTime, phases.Wait)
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
