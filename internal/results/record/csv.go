package record

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Columns name the cells of Rows. New ones go at the end.
var Columns = []string{
	"id", "bench", "point", "case", "size", "variant", "ranks", "valid", "metric", "unit", "stat", "value",
	"min", "median", "max", "ci95_low", "ci95_high", "n", "rank_min", "rank_mean", "rank_max", "slowest_rank",
	"params", "labels", "notes",
}

// Rows returns a row for each metric of a result, or one without figures if it has none, and then those of its curve.
func (r *Record) Rows(res *Result) [][]Value {
	front := []Value{
		Text(r.ID), Text(res.Bench), Int(res.Point), Text(res.Case), res.Params[SizeParam],
		Text(res.Variant), Int(r.Setting(res).Launch.Ranks), Bool(res.Valid),
	}
	notes := res.Warnings
	if reason := cmp.Or(res.Error, res.Skipped); reason != "" {
		notes = append([]string{reason}, notes...)
	}
	if f, ok := res.Finding(); ok {
		notes = append([]string{f.String()}, notes...)
	}
	labels := map[string]string{}
	for name, value := range r.Labels {
		labels[name] = Hide(name, value)
	}
	back := []Value{Text(res.Params.String()), Text(Pairs(labels)), Text(strings.Join(notes, "; "))}
	if len(res.Metrics) == 0 {
		return [][]Value{slices.Concat(front, make([]Value, len(Columns)-len(front)-len(back)), back)}
	}
	var rows [][]Value
	for _, name := range slices.Sorted(maps.Keys(res.Metrics)) {
		m := res.Metrics[name]
		interval, ranks := make([]Value, 2), make([]Value, 4)
		if len(m.CI95) == 2 {
			interval = []Value{Float(m.CI95[0]), Float(m.CI95[1])}
		}
		if m.Ranks != nil {
			ranks = []Value{Float(m.Ranks.Min), Float(m.Ranks.Mean), Float(m.Ranks.Max), Int(m.Ranks.Slowest)}
		}
		own := []Value{Text(name), Text(m.Unit), Text(m.Stat), Float(m.Value), Float(m.Min), Float(m.Median), Float(m.Max)}
		rows = append(rows, slices.Concat(front, own, interval, []Value{Int(m.N)}, ranks, back))
	}
	return append(rows, res.curveRows(front, back)...)
}

// curveRows returns two rows for each point of a curve. Their metrics begin with curve_, and their parameters have the load.
func (res *Result) curveRows(front, back []Value) (rows [][]Value) {
	if res.Curve == nil {
		return nil
	}
	for _, p := range res.Curve.Points {
		params := Values{"load": Float(p.Load)}
		maps.Copy(params, res.Params)
		row := func(q Quantity, value float64) []Value {
			own := []Value{Text("curve_" + q.Name), Text(q.Unit), Text("median"), Float(value)}
			blank := make([]Value, len(Columns)-len(front)-len(own)-len(back))
			return slices.Concat(front, own, blank, []Value{Text(params.String())}, back[1:])
		}
		rows = append(rows, row(res.Curve.X, p.X), row(res.Curve.Y, p.Y))
	}
	return rows
}

// Pairs writes name=value in order of the names, with blanks between: a spreadsheet that is set to
// split on semicolons would cut there.
func Pairs(m map[string]string) string {
	var all []string
	for _, name := range slices.Sorted(maps.Keys(m)) {
		value := m[name]
		if strings.ContainsAny(value, " \t\r\n\"") {
			value = strconv.Quote(value)
		}
		all = append(all, name+"="+value)
	}
	return strings.Join(all, " ")
}

// String writes the values as Pairs.
func (v Values) String() string {
	m := make(map[string]string, len(v))
	for name, value := range v {
		m[name] = value.String()
	}
	return Pairs(m)
}

// Cells returns a row for CSV, in which a spreadsheet will not run text as a formula.
func Cells(row []Value) []string {
	cells := make([]string, len(row))
	for i, v := range row {
		cells[i] = v.String()
		if rest := strings.TrimLeft(cells[i], " \t\r\n"); v.kind == words && rest != "" && strings.ContainsRune("=+-@", rune(rest[0])) {
			cells[i] = "'" + cells[i]
		}
	}
	return cells
}
