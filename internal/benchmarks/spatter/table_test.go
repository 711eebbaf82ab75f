package spatter

import (
	"strings"
	"testing"

	"gobench/internal/bench"
	"gobench/internal/results/record"
)

func TestTheSummaryLeavesOutWhatFailed(t *testing.T) {
	var rows []record.Result
	for i, rate := range []float64{6, 1, 1000, 3, 2, 12} {
		rows = append(rows, record.Result{
			Params: record.Values{"config": record.Int(i), aggregate.Name: record.Bool(true)}, Valid: rate < 1000, Error: "wrong",
			Metrics: map[string]record.Metric{bench.Bandwidth.Name: {Value: rate * 1e6}},
		})
	}
	var s bench.Sheet
	printFoot(&s, rows)
	const want = "Failed Validation: config 2: wrong Min 25% Med 75% Max 1 2 3 6 12 H.Mean H.StdErr 2.4 0.935692"
	if got := strings.Join(strings.Fields(s.String()), " "); got != want {
		t.Errorf("got %s", got)
	}
}
