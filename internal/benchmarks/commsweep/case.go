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

// infoRounds counts the visits to a size that was sampled in turns.
const infoRounds = "rounds"

// Case is one operation at one size. Its functions are collective, and their errors say what this rank
// finds wrong in the data. All but Report may be nil. A case without Sample is not measured.
type Case struct {
	Name        string // such as "MPI_Send of 8 bytes"
	Sampling    measure.Sampling
	Percentiles []float64
	// Bytes go one way between the ranks of a pair, in the time that a sample gives for an operation.
	Bytes int64

	// Before and After run once, outside the timing.
	Before, After func() error
	// Prepare comes before each visit, since other sizes use the same buffers between two visits.
	Prepare func()
	// Sample is one visit. With a count, it is the only one.
	Sample func(measure.Sampling) (measure.Samples, error)
	// Overlap makes the operation compute for so long between its start and its wait. Sample is then called again.
	// The two passes are compared with each other, so they are not sampled in turns with other sizes.
	Overlap func(compute time.Duration) Phases
	// Report adds the parameters, and the metrics that follow from the timings. The result is Valid on all ranks or on none.
	Report func(*record.Result, measure.Timings)
}

// Phases point to the sums in which a loop counts the parts of its operations. Test is nil if it makes no tests.
type Phases struct{ Init, Compute, Test, Wait *time.Duration }

// measurement is a case with what its visits have found so far.
type measurement struct {
	Case
	turns   measure.Turns
	samples measure.Samples
	wrong   error // the first, and the same on all ranks
}

func (m *measurement) wanted() bool { return m.wrong == nil && m.turns.Wanted() }

// beginAll checks a case, and makes the first visit.
func (d *Driver) beginAll(c Case) *measurement {
	m := &measurement{Case: c}
	if c.Sample == nil {
		return m
	}
	if c.Before != nil {
		d.Run.Phase("checking " + c.Name)
		m.wrong = d.Run.All.Agree(c.Before())
	}
	start := measure.Now()
	d.prepareAll(m)
	if c.Sampling.Count == 0 && c.Overlap == nil {
		// To clear and to check the buffers takes about as long again.
		m.turns.SetUp = 2 * d.Run.All.Combine((measure.Now()-start).Seconds(), job.Max)
		m.Sampling.Turns = &m.turns
	}
	d.visitAll(m)
	return m
}

func (d *Driver) prepareAll(m *measurement) {
	if m.Prepare != nil {
		d.Run.Phase("preparing " + m.Name)
		m.Prepare()
	}
}

func (d *Driver) visitAll(m *measurement) {
	d.Run.Timing("timing " + m.Name)
	samples, wrong := m.Sample(m.Sampling)
	m.samples.Add(samples)
	d.path.count(samples.Operations, m.Bytes)
	m.wrong = cmp.Or(m.wrong, d.Run.All.Agree(wrong))
}

// resultAll follows the last visit.
func (d *Driver) resultAll(m *measurement) (res record.Result) {
	if m.Sample == nil {
		m.Report(&res, measure.Timings{})
		return res
	}
	timings := d.Run.All.Collect(m.samples, m.Percentiles...)
	res = record.Result{Info: maps.Clone(d.Info), Metrics: map[string]record.Metric{}, Warnings: timings.Warnings}
	res.Info[InfoIterations] = record.Int(timings.Operations)
	if m.turns.Visits > 0 {
		res.Info[infoRounds] = record.Int(m.turns.Visits)
	}
	d.path.describe(&res, m.Bytes, timings)
	var wrong error
	if m.Overlap != nil {
		wrong = d.measureOverlapAll(m.Case, m.samples, timings, &res)
	}

	d.Run.Phase("checking " + m.Name)
	if m.After != nil {
		wrong = cmp.Or(wrong, m.After())
	}
	measure.SetVerdict(&res, cmp.Or(m.wrong, d.Run.All.Agree(wrong)))
	m.Report(&res, timings)
	return res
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
