package harness

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"gobench/internal/bench"
	"gobench/internal/record"
)

// printPointTitle begins with #, which readers of OSU's tables pass over.
func printPointTitle(s *bench.Sheet, res *record.Result) {
	if res.Point > 0 {
		s.Printf("\n")
	}
	s.Printf("# point %d: %s", res.Point, res.Bench)
	for _, name := range s.Record.Swept {
		if value, ok := res.Params[name]; ok {
			s.Printf(" %s=%s", name, value)
		}
	}
	s.Printf("\n")
}

// tableUnits are the units of tables, by base unit.
var tableUnits = map[string]struct {
	name string
	size float64
}{"B/s": {"MB/s", 1e6}, "flop/s": {"Gflop/s", 1e9}, "s": {"us", 1e-6}}

// headline returns the first of its benchmark's metrics that a result has.
func headline(res *record.Result) (name, figure, unit string) {
	if b := bench.Behind(res.Bench); b != nil {
		for _, declared := range b.Metrics {
			if m, ok := res.Metrics[declared.Name]; ok {
				shown := tableUnits[m.Unit]
				return declared.Name, strconv.FormatFloat(sixDigits(m.Value/cmp.Or(shown.size, 1)), 'f', -1, 64), cmp.Or(shown.name, m.Unit)
			}
		}
	}
	return "", "", ""
}

func sixDigits(v float64) float64 {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 6, 64), 64)
	return v
}

func verdict(res *record.Result) string {
	switch {
	case res.Valid:
		return "ok"
	case res.Skipped != "":
		return "skipped"
	case len(res.Metrics) > 0:
		return "invalid"
	}
	return "failed"
}

// summary is the table that ends a sweep: a row for each result, with the values that vary.
func summary(r *record.Record) string {
	names := slices.Clone(r.Swept)
	if !slices.Contains(names, "size") {
		names = append(names, "size")
	}
	rows := [][]string{slices.Concat([]string{"point", "bench", "ranks"}, names, []string{"case", "variant", "metric", "value", "unit", "status"})}
	filled := make([]bool, len(rows[0]))
	for i := range r.Results {
		res := &r.Results[i]
		row := []string{strconv.Itoa(res.Point), res.Bench, strconv.Itoa(r.Setting(res).Launch.Ranks)}
		for _, name := range names {
			row = append(row, res.Params[name].String())
		}
		metric, figure, unit := headline(res)
		row = append(row, res.Case, res.Variant, metric, figure, unit, verdict(res))
		for column, cell := range row {
			filled[column] = filled[column] || cell != ""
		}
		rows = append(rows, row)
	}

	var text strings.Builder
	text.WriteString("\n# Summary\n")
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		var cells []string
		for column, cell := range row {
			if filled[column] {
				cells = append(cells, cmp.Or(strings.Join(strings.Fields(cell), " "), "-"))
			}
		}
		_, _ = fmt.Fprintln(table, strings.Join(cells, "\t")) // a Builder does not fail
	}
	_ = table.Flush()
	return text.String()
}
