package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"gobench/internal/base/number"
	"gobench/internal/base/ordered"
	"gobench/internal/bench"
	"gobench/internal/results/record"
	"gobench/internal/results/report/plot"
	"gobench/internal/results/stats"
)

// loadCurves draws the results that hold a whole curve, such as latency against bandwidth. The tables have the
// metrics that summarise them.
func loadCurves(rows []row) (charts []drawing, tables []table) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.Curve == nil || len(r.Curve.Points) == 0 })
	for _, alike := range ordered.GroupBy(rows, func(r row) [2]record.Quantity { return [2]record.Quantity{r.Curve.X, r.Curve.Y} }) {
		s := newSweep(alike)
		if s.param != "" {
			s.inner = append(s.inner, s.param)
		}
		x, y := alike[0].Curve.X, alike[0].Curve.Y
		facets := s.facets()
		tables = append(tables, curveTable(facets))
		for _, f := range facets {
			c := plot.Chart{
				Title: join(": ", heading(y.Name)+" by "+inWords(x.Name), f.name), Caption: "The points are in the order of rising load.",
				X: plot.Axis{Label: inWords(x.Name), Unit: x.Unit, Include: []float64{0}}, Y: plot.Axis{Label: inWords(y.Name), Unit: y.Unit, Include: []float64{0}},
			}
			for _, line := range f.lines {
				c.Series = append(c.Series, loadSeries(line, len(f.lines) == 1)...)
			}
			if slices.ContainsFunc(f.lines, func(l line) bool { return len(l.rows) > 1 }) {
				c.Caption += " Each line is the middle one of its launches, and its band their range."
			} else {
				c.Caption += " Bands are 95% intervals within the launch."
			}
			charts = append(charts, c)
		}
	}
	return charts, tables
}

func curveTable(facets []facet) table {
	t := table{Title: "Summary of each curve", Head: cells("Curve")}
	var names []string
	for _, f := range facets {
		for _, l := range f.lines {
			names = slices.Concat(names, []string{l.rows[0].Headline}, slices.Sorted(maps.Keys(l.rows[0].Metrics)))
		}
	}
	names = ordered.Unique(names)
	for _, name := range names {
		t.Head = append(t.Head, numbers(heading(name))...)
	}
	for _, f := range facets {
		for _, l := range f.lines {
			row := cells(cmp.Or(join(", ", f.name, l.name), l.rows[0].Case))
			for _, name := range names {
				figure, unit := medianOf(l.rows, name)
				row = append(row, numbers(orDash(figure, unit))...)
			}
			t.Rows = append(t.Rows, row)
		}
	}
	return t
}

// medianOf is over the rows that have a metric, and 0 if none has.
func medianOf(rows []row, metric string) (median float64, unit string) {
	var values []float64
	for _, r := range rows {
		if m, has := r.Metrics[metric]; has {
			values, unit = append(values, m.Value), m.Unit
		}
	}
	if values == nil {
		return 0, ""
	}
	return stats.Sort(values).Median(), unit
}

// loadSeries returns the curve of the launch with the median figure, and then its marks. The points of launches do not
// line up, so the band is read off the other curves.
func loadSeries(l line, labelled bool) []plot.Series {
	launches := slices.SortedStableFunc(slices.Values(l.rows), func(a, b row) int { return cmp.Compare(a.metric().Value, b.metric().Value) })
	curve := launches[len(launches)/2].Curve
	tip := func(what string, x, y float64) string {
		return join("\n", l.name, what, number.Human(y, curve.Y.Unit)+" at "+number.Human(x, curve.X.Unit))
	}
	s, marks := plot.Series{Name: l.name, Style: l.style}, plot.Series{Style: l.style, Shape: plot.Rings}
	for _, on := range curve.Points {
		p := plot.Point{X: on.X, Y: on.Y, Tip: tip(fmt.Sprintf("load %.0f%%", 100*on.Load), on.X, on.Y)}
		ys := []float64{on.Y}
		for _, other := range launches {
			if y, reaches := yAt(other.Curve, on.X); reaches && other.Curve != curve {
				ys = append(ys, y)
			}
		}
		if p.Low, p.High = middle(stats.Sort(ys)); len(launches) == 1 && len(on.CI95) == 2 {
			p.Low, p.High = on.CI95[0], on.CI95[1]
		}
		s.Points = append(s.Points, p)
	}
	for _, m := range curve.Marks {
		marks.Name = m.Name
		marks.Points = append(marks.Points, plot.Point{X: m.X, Y: m.Y, Tip: tip(m.Name, m.X, m.Y), Label: only(labelled, number.Human(m.X, curve.X.Unit))})
	}
	return []plot.Series{s, marks}
}

// yAt interpolates where a curve first reaches x.
func yAt(c *record.Curve, x float64) (y float64, reaches bool) {
	for i := 1; i < len(c.Points); i++ {
		if a, b := c.Points[i-1], c.Points[i]; a.X <= x && x <= b.X && a.X < b.X {
			return a.Y + (b.Y-a.Y)*(x-a.X)/(b.X-a.X), true
		}
	}
	return 0, false
}

// rooflines draws the roofs of each side or setting, and its sweep under them.
func rooflines(rows []row) (charts []drawing) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.Plot != record.RooflinePlot })
	if len(rows) == 0 {
		return nil
	}
	// Sizes and intensities differ within a point, and do not make another roofline.
	s := &sweep{rows: rows, sides: sideNames(rows)}
	ofPoint := varyingWithin(rows, func(r row) string { return fmt.Sprint(r.launch.ID, " ", r.Point) })
	s.outer = telling(rows, slices.DeleteFunc(varyingWithin(rows, row.sideKey), func(name string) bool { return slices.Contains(ofPoint, name) }), row.sideKey)
	sources := s.sources()
	for some := range slices.Chunk(ordered.GroupBy(rows, s.sourceKey), plot.MostSeries/2) {
		c := plot.Chart{
			Title: "Roofline", Caption: "Lines are the measured roofs, dashed for the caches. Marks are the sweep from memory.",
			X: plot.Axis{Label: "intensity (flop/B)", Scale: plot.Binary}, Y: plot.Axis{Label: "flops", Unit: bench.Flops.Unit, Scale: plot.Log},
		}
		for _, own := range some {
			c.Series = append(c.Series, roofline(own, s.sourceName(own[0]), sources[s.sourceKey(own[0])], len(sources) == 1)...)
		}
		charts = append(charts, c)
	}
	return charts
}

func roofline(rows []row, name string, style int, labelled bool) (series []plot.Series) {
	const from, to = 1.0 / 32, 64
	median := func(repeats []row, metric bench.Metric) float64 {
		value, _ := medianOf(repeats, metric.Name)
		return value
	}
	groups := ordered.GroupBy(rows, func(r row) string { return r.Case + " " + r.Params["intensity"].String() })
	top := slices.IndexFunc(groups, func(repeats []row) bool { return repeats[0].Case == "peak" })
	sweep := plot.Series{Name: name, Style: style, Shape: plot.Marks}
	for _, repeats := range groups {
		kind, bandwidth := repeats[0].Case, median(repeats, bench.Bandwidth)
		if kind == "sweep" {
			x, y := repeats[0].Params["intensity"].Float(), median(repeats, bench.Flops)
			sweep.Points = append(sweep.Points, plot.Point{X: x, Y: y, Tip: join("\n", name, number.Human(y, bench.Flops.Unit)+" at "+number.Human(x, "flop/B"))})
		} else if top >= 0 && kind != "peak" && bandwidth > 0 {
			peak := median(groups[top], bench.Flops)
			roof := plot.Series{Style: style, Shape: plot.Dashes}
			if kind == "memory" {
				roof.Shape = plot.Line
			}
			about := kind + " " + number.Human(bandwidth, bench.Bandwidth.Unit)
			top := "peak " + number.Human(peak, bench.Flops.Unit)
			for _, x := range []float64{from, min(max(peak/bandwidth, from), to), to} {
				roof.Points = append(roof.Points, plot.Point{X: x, Y: min(peak, x*bandwidth), Tip: join("\n", name, about, top)})
			}
			if labelled {
				roof.Name, roof.Style = about, len(series)+1
				roof.Points[2].Label = only(len(series) == 0, top)
			}
			series = append(series, roof)
		}
	}
	return append(series, sweep)
}
