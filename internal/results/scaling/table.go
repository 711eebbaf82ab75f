package scaling

import (
	"fmt"
	"strconv"

	"gobench/internal/base/text"
	"gobench/internal/bench"
	"gobench/internal/results/record"
)

// Columns name the cells of Rows. New ones go at the end.
var Columns = []string{
	"bench", "case", "params", "scaling", "nodes", "ranks", "step_params", "launches", "metric", "unit", "value", "min", "max",
	"speedup", "efficiency", "node_efficiency", "slowdown",
}

// Rows returns a row for each step, for CSV and JSON. A ratio that has no meaning is null.
func (s *Study) Rows() (rows [][]record.Value) {
	for _, step := range s.Steps {
		row := []record.Value{
			record.Text(s.Bench), record.Text(s.Case), record.Text(pairs(s.Params)), record.Text(string(s.Kind)), record.Int(step.Nodes), record.Int(step.Ranks),
			record.Text(pairs(step.Params)), record.Int(step.Launches), record.Text(s.Metric), record.Text(s.Unit),
		}
		for _, x := range []float64{step.Value, step.Min, step.Max, step.Speedup, step.Efficiency, step.NodeEfficiency, step.Slowdown} {
			var cell record.Value
			if x != 0 {
				cell = record.Float(x)
			}
			row = append(row, cell)
		}
		rows = append(rows, row)
	}
	return rows
}

// Table writes studies for people.
func Table(studies []Study) string {
	rows := [][]string{{
		"bench", "case", "params", "scaling", "nodes", "ranks", "with", "launches", "metric", "value", "unit", "spread",
		"speed-up", "efficiency", "node efficiency", "slowdown",
	}}
	for _, s := range studies {
		for _, step := range s.Steps {
			value, unit := bench.Shown(step.Value, s.Unit)
			rows = append(rows, []string{
				s.Bench, s.Case, pairs(s.Params), string(s.Kind), strconv.Itoa(step.Nodes), strconv.Itoa(step.Ranks), pairs(step.Params),
				strconv.Itoa(step.Launches), s.Metric, value, unit, unlessZero("%.0f%%", 100*(step.Max-step.Min)/step.Value),
				unlessZero("%.2f", step.Speedup), unlessZero("%.1f%%", 100*step.Efficiency), unlessZero("%.1f%%", 100*step.NodeEfficiency), unlessZero("%.2f", step.Slowdown),
			})
		}
	}
	return text.Table(rows)
}

func unlessZero(format string, x float64) string {
	if x == 0 {
		return ""
	}
	return fmt.Sprintf(format, x)
}

// pairs hides secrets, which the record of a run that is still going has.
func pairs(values record.Values) string {
	texts := map[string]string{}
	for name, value := range values {
		texts[name] = record.Hide(name, value.String())
	}
	return record.Pairs(texts)
}
