// Package textplot draws the sweeps of a run with characters, for a terminal.
package textplot

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gobench/internal/base/fault"
	"gobench/internal/base/number"
	"gobench/internal/base/ordered"
	"gobench/internal/bench"
	"gobench/internal/results/printer"
	"gobench/internal/results/record"
	"gobench/internal/results/stats"
)

type point struct{ x, y float64 }

// line has two points or more, in the order in which they are joined.
type line struct {
	name   string
	points []point
}

type chart struct {
	bench string
	x, y  record.Quantity
	lines []line
}

// mostCharts keeps the output to a few screens.
const mostCharts = 8

// Draw returns the charts of a run, at most `columns` wide. Without a metric, it draws each result's headline or curve.
// Only figures whose data was checked are drawn.
func Draw(r *record.Record, metric string, columns int, lookup printer.Lookup) (string, error) {
	r = r.WithoutSecrets()
	var charts []chart
	for _, results := range ordered.GroupBy(r.Results, func(res record.Result) string { return res.Bench }) {
		results = slices.DeleteFunc(results, func(res record.Result) bool { return !res.Valid })
		for _, whole := range chartsOf(r, results, metric, lookup) {
			for lines := range slices.Chunk(whole.lines, len(marks)) {
				charts = append(charts, chart{whole.bench, whole.x, whole.y, lines})
			}
		}
	}
	if len(charts) == 0 {
		return "", whyNone(r, metric)
	}
	var drawn []string
	for _, c := range charts[:min(len(charts), mostCharts)] {
		drawn = append(drawn, c.draw(columns))
	}
	if left := len(charts) - mostCharts; left > 0 {
		drawn = append(drawn, fmt.Sprintf("%s not shown. Select results, as in last:case=triad or last:np=4.\n", number.Plural(left, "more chart")))
	}
	return strings.Join(drawn, "\n"), nil
}

func whyNone(r *record.Record, metric string) error {
	var metrics []string
	for _, res := range r.Results {
		metrics = append(metrics, slices.Sorted(maps.Keys(res.Metrics))...)
	}
	if metrics = ordered.Unique(metrics); metric != "" && len(metrics) > 0 && !slices.Contains(metrics, metric) {
		return fault.Usagef("--metric: no result has %q; there are %s", metric, strings.Join(metrics, ", "))
	}
	return fault.Usagef("run %s has no sweep to plot: that takes checked figures at two or more sizes, or values of a number in --kargs-dim; "+
		"gobench report draws any run", r.Name())
}

// chartsOf returns a chart for each metric that the results of one benchmark are drawn by.
func chartsOf(r *record.Record, results []record.Result, metric string, lookup printer.Lookup) (charts []chart) {
	if c, ok := curvesOf(r, results); ok && metric == "" {
		return []chart{c}
	}
	for _, same := range ordered.GroupBy(results, func(res record.Result) string { return cmp.Or(metric, res.Headline) }) {
		name := cmp.Or(metric, same[0].Headline)
		same = slices.DeleteFunc(same, func(res record.Result) bool {
			_, has := res.Metrics[name]
			return !has
		})
		x := chooseAxis(r, same)
		if x == "" {
			continue
		}
		c := chart{bench: same[0].Bench, x: record.Quantity{Name: x}, y: record.Quantity{Name: name, Unit: same[0].Metrics[name].Unit}}
		if b := lookup(c.bench); x == record.SizeParam || b != nil && b.Param(x) != nil && b.Param(x).Kind() == bench.KindSize {
			c.x.Unit = "B"
		}
		same = slices.DeleteFunc(same, func(res record.Result) bool { return !isNumber(res, x) })
		nameOf := namer(r, same, x)
		for _, members := range ordered.GroupBy(same, nameOf) {
			if points := pointsOf(members, x, name); len(points) > 1 {
				c.lines = append(c.lines, line{nameOf(members[0]), points})
			}
		}
		charts = append(charts, c)
	}
	return charts
}

// curvesOf draws the results that bring curves of their own.
func curvesOf(r *record.Record, results []record.Result) (c chart, ok bool) {
	results = slices.DeleteFunc(slices.Clone(results), func(res record.Result) bool { return res.Curve == nil || len(res.Curve.Points) < 2 })
	nameOf := namer(r, results, "")
	for _, res := range results {
		l := line{name: nameOf(res)}
		for _, p := range res.Curve.Points {
			l.points = append(l.points, point{p.X, p.Y})
		}
		c = chart{res.Bench, res.Curve.X, res.Curve.Y, append(c.lines, l)}
	}
	return c, len(results) > 0
}

// numberOf also reads the values of variables and of wrappers' axes, which are text.
func numberOf(v record.Value) (float64, bool) {
	if v.IsNumber() {
		return v.Float(), true
	}
	if x, err := number.Real(v.String()); err == nil {
		return x, true
	}
	x, err := number.Size(v.String())
	return float64(x), err == nil
}

func isNumber(res record.Result, param string) bool {
	_, ok := numberOf(res.Params[param])
	return ok
}

// chooseAxis returns the first parameter that is a number and varies: a table's own axes, and then what the run swept.
func chooseAxis(r *record.Record, results []record.Result) string {
	var names []string
	for _, res := range results {
		if res.Plot != record.RowPlot && res.Plot != record.MatrixPlot {
			names = append(names, res.Axes...)
		}
	}
	for _, name := range ordered.Unique(append(names, r.Swept...)) {
		values := map[float64]bool{}
		for _, res := range results {
			if x, ok := numberOf(res.Params[name]); ok {
				values[x] = true
			}
		}
		// Hosts may be named by numbers, and are no scale.
		if len(values) > 1 && (slices.Contains(r.Swept, name) || slices.ContainsFunc(results, func(res record.Result) bool { return res.Params[name].IsNumber() })) {
			return name
		}
	}
	return ""
}

// namer returns a function that names a result by all in which the results differ, but for the parameter x.
func namer(r *record.Record, results []record.Result, x string) func(record.Result) string {
	var sets []record.Values
	cases, rows := map[string]bool{}, map[string]bool{}
	byVariant := false // tuning may choose another variant at each x, so it counts only where a table has several side by side
	for _, res := range results {
		sets, cases[res.Case] = append(sets, res.Params.Only(slices.Concat(res.Axes, r.Swept))), true
		row := fmt.Sprint(res.Point, res.Case, res.Params.Only(res.Axes))
		byVariant, rows[row] = byVariant || rows[row], true
	}
	names := slices.DeleteFunc(record.Varying(sets), func(name string) bool { return name == x })
	return func(res record.Result) string {
		var words []string
		if len(cases) > 1 {
			words = append(words, res.Case)
		}
		if byVariant {
			words = append(words, res.Variant)
		}
		return strings.TrimSpace(strings.Join(append(words, res.Params.Only(names).String()), " "))
	}
}

// pointsOf takes the median where a point was measured several times.
func pointsOf(results []record.Result, param, metric string) (points []point) {
	figures := map[float64][]float64{}
	for _, res := range results {
		x, _ := numberOf(res.Params[param])
		figures[x] = append(figures[x], res.Metrics[metric].Value)
	}
	for _, x := range slices.Sorted(maps.Keys(figures)) {
		points = append(points, point{x, stats.Sort(figures[x]).Median()})
	}
	return points
}
