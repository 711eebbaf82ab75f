package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"gobench/internal/base/number"
	"gobench/internal/base/ordered"
	"gobench/internal/bench"
	"gobench/internal/results/record"
	"gobench/internal/results/report/plot"
)

// rowMatrix is a matrix on which no verdict rests, with a row that it came from.
type rowMatrix struct {
	row
	metric string
	values *record.Matrix
}

// matricesOf draws the newest launch of each setting. Matrices of one metric share their colours.
func matricesOf(rows []row) (drawings []drawing) {
	var found []rowMatrix
	var cells []row
	for _, r := range rows {
		if r.Plot == record.MatrixPlot {
			cells = append(cells, r)
		}
		for key, m := range r.Metrics {
			if m.Links != nil {
				found = append(found, rowMatrix{r, key, &record.Matrix{From: "from", To: "to", Rows: m.Links.Ends, Columns: m.Links.Ends, Values: m.Links.Values}})
			} else if m.Matrix != nil {
				found = append(found, rowMatrix{r, key, m.Matrix})
			}
		}
	}
	for _, same := range ordered.GroupBy(cells, func(r row) string { return fmt.Sprint(r.launch.ID, " ", r.Point, " ", r.Case) }) {
		var results []record.Result
		for _, r := range same {
			results = append(results, *r.Result)
		}
		first := same[0]
		first.setting = maps.Clone(first.setting)
		maps.DeleteFunc(first.setting, func(name string, _ record.Value) bool { return slices.Contains(first.Axes, name) })
		found = append(found, rowMatrix{first, first.Headline, record.MatrixOf(results)})
	}
	found = slices.DeleteFunc(found, func(m rowMatrix) bool {
		return m.values == nil || len(m.values.Rows) == 0 || len(m.values.Columns) == 0
	})
	slices.SortStableFunc(found, func(a, b rowMatrix) int { return cmp.Compare(a.metric, b.metric) })
	for _, ofMetric := range ordered.GroupBy(found, func(m rowMatrix) string { return m.metric + " " + m.Metrics[m.metric].Unit }) {
		drawings = append(drawings, sharingColours(ofMetric)...)
	}
	return drawings
}

func sharingColours(found []rowMatrix) (drawings []drawing) {
	var rows []row
	for _, m := range found {
		rows = append(rows, m.row)
	}
	names, sides := telling(rows, varyingWithin(rows, row.sideKey), row.sideAndCase), sideNames(rows)
	cases := len(ordered.GroupBy(rows, func(r row) string { return r.Case }))
	var matrices []*plot.Matrix
	var notes []string
	for _, same := range ordered.GroupBy(found, func(m rowMatrix) string { return m.sideAndCase() + m.key(names) }) {
		newest := same[len(same)-1]
		name, _ := record.MetricName(newest.Bench, newest.metric)
		title := heading(name) + " of every pair"
		if newest.Metrics[newest.metric].Links == nil && newest.values.From != newest.values.To {
			title = heading(name) + " by " + inWords(newest.values.From) + " and " + inWords(newest.values.To)
		}
		matrices = append(matrices, &plot.Matrix{
			Title: join(": ", title, join(", ", sides[newest.side], only(cases > 1, newest.Case), describe(newest.setting, names))),
			Rows:  plot.Axis{Label: inWords(newest.values.From), Names: newest.values.Rows}, Columns: plot.Axis{Label: inWords(newest.values.To), Names: newest.values.Columns},
			Unit: newest.Metrics[newest.metric].Unit, At: newest.values.At,
		})
		notes = append(notes, only(len(same) > 1, fmt.Sprintf("This is the newest of %d launches.", len(same))))
	}
	shadeByRange(matrices, found[0].Metrics[found[0].metric].Better)
	for i, m := range matrices {
		m.Caption = join(" ", m.Caption, notes[i])
		drawings = append(drawings, *m)
	}
	return drawings
}

// shadeByRange gives matrices without a limit one scale of colours, and each a caption that names its worst cell.
func shadeByRange(matrices []*plot.Matrix, better string) {
	// Figures must differ by this much to take up all the colours.
	const leastRange = 1.5
	lower := better != bench.Higher
	allLow, allHigh := math.Inf(1), 0.0
	for _, m := range matrices {
		low, high, worst := math.Inf(1), 0.0, [2]int{}
		for i := range m.Rows.Names {
			for j := range m.Columns.Names {
				if v := m.At(i, j); v > 0 {
					if lower && v > high || !lower && v < low {
						worst = [2]int{i, j}
					}
					low, high = min(low, v), max(high, v)
				}
			}
		}
		m.Caption = "Nothing was measured."
		if high == low {
			m.Caption = number.Human(high, m.Unit) + "."
		} else if high > 0 {
			m.Caption = join(" ", fmt.Sprintf("From %s to %s. Darker is %s; the darkest is in row %s, column %s.", number.Human(low, m.Unit), number.Human(high, m.Unit),
				cmp.Or(only(better == "", "higher"), "worse"), m.Rows.Names[worst[0]], m.Columns.Names[worst[1]]), pooling(*m))
		}
		allLow, allHigh = min(allLow, low), max(allHigh, high)
	}
	if allHigh == 0 {
		allLow, allHigh = 1, 1
	}
	best, worst := allHigh, allLow
	if lower {
		best, worst = worst, best
	}
	for _, m := range matrices {
		m.Shades = plot.ByRange(best, worst, leastRange, lower, m.Unit)
	}
}
