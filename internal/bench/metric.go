package bench

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"gobench/internal/results/record"
	"gobench/internal/results/stats"
)

// Metric declares a measured quantity, in base units.
type Metric struct {
	Name   string `json:"name"`
	Unit   string `json:"unit"`
	Better string `json:"better,omitempty"`
}

// The directions of Metric.Better.
const (
	Higher = "higher"
	Lower  = "lower"
)

// The metrics that benchmarks share.
var (
	Bandwidth = Metric{"bandwidth", "B/s", Higher}
	Time      = Metric{"time", "s", Lower}        // of one operation or pass
	Flops     = Metric{"flops", "flop/s", Higher} // a fused multiply-add is two
	// MessageRate counts the transfers or atomic operations that all ranks together complete in a second.
	MessageRate = Metric{"message_rate", "1/s", Higher}
)

// Stat says which statistic of the samples a table shows.
type Stat string

// The statistics.
const (
	Best   Stat = "best"
	Mean   Stat = "mean"
	Median Stat = "median"
)

// KeptSamples bounds the samples that a metric stores, and those of all ranks together. Statistics
// always cover every sample.
const KeptSamples = 1 << 17

// Of summarises one or more samples of a cost, such as times.
func (m Metric) Of(costs []float64, stat Stat) record.Metric {
	return m.Summarise(costs, stat, func(cost float64) float64 { return cost })
}

// Rate summarises work/time for each of the times. Times are averaged, never rates.
func (m Metric) Rate(work float64, times []float64, stat Stat) record.Metric {
	return m.Summarise(times, stat, func(t float64) float64 { return work / t })
}

// Exactly returns a metric of one value, such as a count.
func (m Metric) Exactly(value float64) record.Metric {
	return record.Metric{Unit: m.Unit, Better: m.Better, Value: value, Stat: "exact", Min: value, Median: value, Max: value, Mean: value, N: 1}
}

// Summarise describes the figure of each cost. The figure must rise or fall steadily with the cost.
func (m Metric) Summarise(costs []float64, stat Stat, figure func(float64) float64) record.Metric {
	s := stats.Sort(costs)
	best, worst := figure(s.Min()), figure(s.Max())
	out := record.Metric{
		Unit: m.Unit, Better: m.Better, Stat: string(stat), N: len(s),
		Min: min(best, worst), Median: figure(s.Median()), Max: max(best, worst), Mean: figure(s.Mean()),
	}
	out.Value = map[Stat]float64{Best: best, Mean: out.Mean, Median: out.Median}[stat]
	if low, high, ok := s.MedianInterval(); ok {
		out.CI95 = []float64{figure(low), figure(high)}
		slices.Sort(out.CI95)
	}
	// A percentile that too few samples cannot tell from the maximum is left out.
	for _, p := range []int{90, 99} {
		if len(s)*(100-p) >= 100 {
			if out.Percentiles == nil {
				out.Percentiles = map[string]float64{}
			}
			out.Percentiles[fmt.Sprint("p", p)] = figure(s.Quantile(float64(p) / 100))
		}
	}
	for _, cost := range costs[:min(len(costs), KeptSamples)] {
		out.Samples = append(out.Samples, figure(cost))
	}
	return out
}

// AcrossRanks summarises each rank's own figure. A rank that timed nothing gives 0 and is passed over;
// if all do, the result is nil.
func (m Metric) AcrossRanks(values []float64) *record.Ranks {
	timed := slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return v == 0 })
	if len(timed) == 0 {
		return nil
	}
	s := stats.Sort(timed)
	worst := s.Max()
	if m.Better == Higher {
		worst = s.Min()
	}
	return &record.Ranks{Min: s.Min(), Mean: s.Mean(), Max: s.Max(), Slowest: slices.Index(values, worst), Values: values}
}

// TableUnit returns the unit in which tables show a base unit, and its size in that base unit.
func TableUnit(base string) (name string, size float64) {
	unit := map[string]struct {
		name string
		size float64
	}{"B/s": {"MB/s", 1e6}, "flop/s": {"Gflop/s", 1e9}, "s": {"us", 1e-6}}[base]
	return cmp.Or(unit.name, base), cmp.Or(unit.size, 1)
}

// Shown writes a figure to six digits in its table unit, without an exponent.
func Shown(value float64, base string) (figure, unit string) {
	unit, size := TableUnit(base)
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value/size, 'g', 6, 64), 64)
	return strconv.FormatFloat(value, 'f', -1, 64), unit
}
