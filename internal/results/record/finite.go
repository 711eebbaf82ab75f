package record

import (
	"maps"
	"math"
	"slices"
)

func finite(rows ...[]float64) bool {
	return !slices.ContainsFunc(rows, func(row []float64) bool {
		return slices.ContainsFunc(row, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) })
	})
}

// Finite reports whether every number in the result is one that JSON can hold.
func (res *Result) Finite() bool {
	var numbers []float64
	for _, values := range []Values{res.Params, res.Info} {
		for _, v := range values {
			numbers = append(numbers, v.f)
		}
	}
	rows := append(res.shapeNumbers(), numbers)
	for _, m := range res.Metrics {
		rows = append(rows, []float64{m.Value, m.Min, m.Median, m.Max, m.Mean}, m.CI95, m.Samples, slices.Collect(maps.Values(m.Percentiles)))
		if r := m.Ranks; r != nil {
			rows = append(append(rows, []float64{r.Min, r.Mean, r.Max}, r.Values), r.Samples...)
		}
		if l := m.Limit; l != nil {
			rows = append(rows, []float64{l.Worst, l.Reference, l.Expected})
		}
		if m.Links != nil {
			rows = append(rows, m.Links.Values...)
		}
	}
	return finite(rows...)
}
