package suite

import (
	"fmt"
	"strings"

	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/results/record"
	"gobench/internal/results/stats"
)

// reducer makes one figure of a metric's samples.
type reducer func(record.Metric) (float64, error)

var statistics = map[string]func(record.Metric) float64{
	"value":  func(m record.Metric) float64 { return m.Value },
	"mean":   func(m record.Metric) float64 { return m.Mean },
	"median": func(m record.Metric) float64 { return m.Median },
	"min":    func(m record.Metric) float64 { return m.Min },
	"max":    func(m record.Metric) float64 { return m.Max },
	"total":  func(m record.Metric) float64 { return m.Mean * float64(m.N) },
}

// reducerOf also reads pX and Q=X, which count from the least sample, as in TPBench.
func reducerOf(name string) (reducer, error) {
	if statistic := statistics[name]; statistic != nil {
		return func(m record.Metric) (float64, error) { return statistic(m), nil }, nil
	}
	digits, isPercent := strings.CutPrefix(name, "p")
	if !isPercent {
		digits = strings.TrimPrefix(name, "q=")
	}
	percent, err := number.Real(digits)
	if digits == name || err != nil || percent < 0 || percent > 100 {
		return nil, fmt.Errorf("unknown reducer %q; there are mean, median, min, max, value, total, p0 to p100 and Q=0 to Q=1", name)
	}
	if percent < 1 || percent == 1 && !isPercent {
		percent *= 100
	}
	return func(m record.Metric) (float64, error) { return percentile(m, percent) }, nil
}

// percentile falls back on the record's own percentiles where it does not hold every sample.
func percentile(m record.Metric, percent float64) (float64, error) {
	if n := len(m.Samples); n > 0 && n == m.N {
		return stats.Sort(m.Samples)[min(int(percent/100*float64(n)+1e-9), n-1)], nil
	}
	fromGoodEnd := percent
	if m.Better == bench.Higher {
		fromGoodEnd = 100 - percent
	}
	stored, isStored := m.Percentiles[fmt.Sprintf("p%.10g", fromGoodEnd)]
	switch {
	case percent == 0 || m.N == 1:
		return m.Min, nil
	case percent == 50:
		return m.Median, nil
	case percent == 100:
		return m.Max, nil
	case isStored:
		return stored, nil
	}
	return 0, fmt.Errorf("the record keeps %d of its %d samples, and not that percentile", len(m.Samples), m.N)
}
