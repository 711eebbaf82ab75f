package record

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// CSVHeader names the columns of CSVRows. New ones go at the end.
var CSVHeader = []string{
	"id", "bench", "point", "case", "size", "variant", "ranks", "valid", "metric", "unit", "stat", "value",
	"min", "median", "max", "ci95_low", "ci95_high", "n", "rank_min", "rank_mean", "rank_max", "slowest_rank",
	"params", "labels", "notes",
}

// CSVRows returns a row for each metric of a result, or one without figures if it has none.
func (r *Record) CSVRows(res *Result) [][]string {
	front := []string{
		r.ID, inert(res.Bench), strconv.Itoa(res.Point), inert(res.Case), inert(res.Params["size"].String()),
		inert(res.Variant), strconv.Itoa(r.Setting(res).Launch.Ranks), strconv.FormatBool(res.Valid),
	}
	notes := res.Warnings
	if reason := cmp.Or(res.Error, res.Skipped); reason != "" {
		notes = append([]string{reason}, notes...)
	}
	back := []string{
		pairs(res.Params, Value.String), pairs(r.Labels, func(s string) string { return s }), inert(strings.Join(notes, "; ")),
	}
	if len(res.Metrics) == 0 {
		return [][]string{slices.Concat(front, make([]string, len(CSVHeader)-len(front)-len(back)), back)}
	}
	var rows [][]string
	for _, name := range slices.Sorted(maps.Keys(res.Metrics)) {
		m := res.Metrics[name]
		interval, ranks := make([]string, 2), make([]string, 4)
		if len(m.CI95) == 2 {
			interval = figures(m.CI95...)
		}
		if m.Ranks != nil {
			ranks = append(figures(m.Ranks.Min, m.Ranks.Mean, m.Ranks.Max), strconv.Itoa(m.Ranks.Slowest))
		}
		rows = append(rows, slices.Concat(front, []string{inert(name), inert(m.Unit), inert(m.Stat)},
			figures(m.Value, m.Min, m.Median, m.Max), interval, []string{strconv.Itoa(m.N)}, ranks, back))
	}
	return rows
}

func figures(values ...float64) []string {
	cells := make([]string, len(values))
	for i, v := range values {
		cells[i] = strconv.FormatFloat(v, 'g', -1, 64)
	}
	return cells
}

// pairs joins names and values with blanks: a spreadsheet set to split on semicolons would cut there.
func pairs[V Value | string](m map[string]V, show func(V) string) string {
	var all []string
	for _, name := range slices.Sorted(maps.Keys(m)) {
		value := show(m[name])
		if strings.ContainsAny(value, " \t\r\n\"") {
			value = strconv.Quote(value)
		}
		all = append(all, name+"="+value)
	}
	return inert(strings.Join(all, " "))
}

// inert keeps a spreadsheet from running text as a formula.
func inert(cell string) string {
	if rest := strings.TrimLeft(cell, " \t\r\n"); rest != "" && strings.ContainsRune("=+-@", rune(rest[0])) {
		return "'" + cell
	}
	return cell
}
