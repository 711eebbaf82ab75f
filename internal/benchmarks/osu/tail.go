package osu

import (
	"fmt"
	"slices"
	"strings"

	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/results/record"
)

const mostPercentiles = 5

// Tail is -z.
var Tail = bench.Parsed(bench.Param{
	Name: "tail_lat", Short: "z", Bare: "50,90,99",
	Help: "time each operation separately, and print up to five percentiles, as in -z50,99.9",
}, parsePercentiles)

func parsePercentiles(text string) ([]float64, error) {
	var percents []float64
	for word := range strings.SplitSeq(text, ",") {
		p, err := number.Real(word)
		if err != nil || p <= 0 || p > 100 {
			return nil, fmt.Errorf("%q is not a percentile above 0 and up to 100", word)
		}
		if slices.Contains(percents, p) {
			return nil, fmt.Errorf("the percentile %s is given twice", word)
		}
		percents = append(percents, p)
		if len(percents) > mostPercentiles {
			return nil, fmt.Errorf("the limit is %d percentiles", mostPercentiles)
		}
	}
	return percents, nil
}

// TailColumns are the columns of -z, for a time or a bandwidth.
func TailColumns(params record.Values, m record.Metric) []Column {
	percents, err := parsePercentiles(params[Tail.Name].String())
	if err != nil {
		return nil // the run had no -z
	}
	var columns []Column
	for _, p := range percents {
		value := m.Percentiles[measure.PercentileName(p)]
		if m.Unit == bench.Bandwidth.Unit {
			columns = append(columns, Megabytes(fmt.Sprintf("P%g Tail BW(MB/s)", p), value))
		} else {
			columns = append(columns, Microseconds(fmt.Sprintf("P%g Tail Lat(us)", p), value))
		}
	}
	return columns
}
