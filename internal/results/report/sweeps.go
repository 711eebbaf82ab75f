package report

import (
	"cmp"
	"slices"

	"gobench/internal/base/ordered"
	"gobench/internal/results/record"
	"gobench/internal/results/report/plot"
)

// addFigures adds the plots of one benchmark's rows. scaled says that the section already shows them by the size of the job.
func (s *section) addFigures(rows []row, comparisons []comparison, scaled bool) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.ofFleet || r.Bench == record.SuiteBench })
	loaded, summaries := loadCurves(rows)
	special := slices.Concat(matricesOf(rows), loaded, rooflines(rows))
	rows = slices.DeleteFunc(rows, func(r row) bool {
		return r.Plot == record.MatrixPlot || r.Plot == record.RooflinePlot || r.Curve != nil || r.metric().Links != nil || r.metric().Matrix != nil
	})
	var plain []drawing
	along := ""
	for _, ofMetric := range ordered.GroupBy(rows, func(r row) string { return r.Headline + " " + r.metric().Unit }) {
		sw := newSweep(ofMetric)
		along = cmp.Or(along, sw.param)
		switch {
		case scaled && (sw.x == "" || sw.x == "ranks" || sw.x == "nodes"):
		case sw.x == "":
			plain = append(plain, sw.byRow()...)
		default:
			plain = append(plain, sw.curves()...)
		}
	}
	ratios := ratioCharts(comparisons, s.Title, along)
	if len(ratios) == len(plain) && len(special)+2*len(plain) <= mostOptional { // each stands beside its figures
		for i := range ratios {
			plain = slices.Insert(plain, 2*i+1, ratios[i])
		}
		ratios = nil
	}
	s.addSome(slices.Concat(special, plain, rankSpread(rows)))
	s.drawings = append(s.drawings, ratios...) // a comparison's verdicts rest on them
	s.Tables = slices.Concat(s.Tables, summaries, levelTables(rows))
}

// sweep is the rows of one benchmark and metric, and what tells them apart.
type sweep struct {
	rows []row
	// param is the swept number, if there is one. x is that, or the working set that follows from it.
	param, x string
	// inner vary within a run, and outer only between the runs of a side.
	inner, outer []string
	sides        map[side]string
	cases        int
}

func newSweep(rows []row) *sweep {
	s := &sweep{rows: rows, sides: sideNames(rows), cases: len(ordered.GroupBy(rows, func(r row) string { return r.Case }))}
	inner := varyingWithin(rows, row.runKey)
	outer := slices.DeleteFunc(varyingWithin(rows, row.sideKey), func(name string) bool { return slices.Contains(inner, name) })
	s.param = sweptParam(rows, inner)
	s.x = s.param
	if s.x != "" && slices.ContainsFunc(rows, func(r row) bool { return r.Levels != nil }) &&
		!slices.ContainsFunc(rows, func(r row) bool { return !r.Info[record.InfoWorkingSet].IsNumber() }) {
		s.x = record.InfoWorkingSet
	}
	// A number that follows from x, as a count of iterations may, makes no curve of its own.
	inner = slices.DeleteFunc(inner, func(name string) bool { return name == s.param })
	words := slices.DeleteFunc(slices.Clone(inner), func(name string) bool { return rows[0].setting[name].IsNumber() })
	words = telling(rows, words, func(r row) string { return r.runKey() + r.Case })
	s.inner = ordered.Unique(slices.Concat(words, telling(rows, inner, func(r row) string { return r.runKey() + r.Case + r.key(append([]string{s.param}, words...)) })))
	s.outer = telling(rows, outer, row.sideKey)
	return s
}

// sweptParam picks the parameter to plot against: a size, or else the axis or swept number that takes most values.
func sweptParam(rows []row, varying []string) (best string) {
	most := 1
	for _, name := range varying {
		if slices.ContainsFunc(rows, func(r row) bool { return !r.setting[name].IsNumber() }) {
			continue
		}
		values, swept := map[record.Value]bool{}, name == "ranks"
		for _, r := range rows {
			values[r.setting[name]] = true
			swept = swept || slices.Contains(r.launch.Run.Swept, name) || r.Plot != record.RowPlot && slices.Contains(r.Axes, name)
		}
		if name == record.SizeParam {
			return name
		} else if swept && (len(values) > most || len(values) == most && name == "ranks") {
			best, most = name, len(values)
		}
	}
	return best
}

func (s *sweep) compared() bool { return len(s.sides) > 1 }

// rowName tells a row from the others of its run, and sourceName its run from the others.
func (s *sweep) rowName(r row) string {
	return join(", ", only(s.cases > 1, r.Case), describe(r.setting, s.inner))
}

func (s *sweep) sourceName(r row) string {
	return join(", ", s.sides[r.side], describe(r.setting, s.outer))
}
func (s *sweep) rowKey(r row) string    { return r.Case + "\x00" + r.key(s.inner) }
func (s *sweep) sourceKey(r row) string { return r.sideKey() + "\x00" + r.key(s.outer) }

// sources numbers the sides, or the settings of runs, so that each has one style in all charts.
func (s *sweep) sources() map[string]int {
	groups := ordered.GroupBy(s.rows, s.sourceKey)
	slices.SortStableFunc(groups, func(a, b []row) int { return a[0].side.index - b[0].side.index })
	styles := map[string]int{}
	for i, same := range groups {
		styles[s.sourceKey(same[0])] = i
	}
	return styles
}

func (s *sweep) at(r row) float64 {
	if s.x == record.InfoWorkingSet {
		return r.Info[s.x].Float()
	}
	return r.setting[s.x].Float()
}

// paramAxis is logarithmic for sizes, and for any numbers that span much.
func paramAxis(name string, values []float64) plot.Axis {
	a := plot.Axis{Label: inWords(name), Unit: unitOfParam(name), Scale: plot.Binary}
	if low, high := slices.Min(values), slices.Max(values); a.Unit == "" && (low <= 0 || high < 8*low) {
		a.Scale = plot.Whole
		if slices.ContainsFunc(values, func(v float64) bool { return v != float64(int64(v)) }) {
			a.Scale = plot.Linear
		}
	}
	return a
}

// facet is the lines of one chart.
type facet struct {
	name  string
	lines []line
}

// line is the rows of one curve, from all its launches.
type line struct {
	name  string
	style int
	rows  []row
}

// facets puts the curves of one run in one chart. Several sides or settings get a chart for each kind of row.
func (s *sweep) facets() (facets []facet) {
	sources := s.sources()
	all := ordered.GroupBy(s.rows, func(r row) string { return s.rowKey(r) + s.sourceKey(r) })
	slices.SortStableFunc(all, func(a, b []row) int { return sources[s.sourceKey(a[0])] - sources[s.sourceKey(b[0])] })
	for _, together := range ordered.GroupBy(all, func(rows []row) string { return only(len(sources) > 1, s.rowKey(rows[0])) }) {
		for curves := range slices.Chunk(together, plot.MostSeries) {
			var f facet
			for i, rows := range curves {
				l := line{s.rowName(rows[0]), i, rows}
				if len(sources) > 1 {
					f.name, l.name, l.style = l.name, s.sourceName(rows[0]), sources[s.sourceKey(rows[0])]
				}
				f.lines = append(f.lines, l)
			}
			facets = append(facets, f)
		}
	}
	return facets
}

func (s *sweep) curves() (charts []drawing) {
	var xs []float64
	for _, r := range s.rows {
		xs = append(xs, s.at(r))
	}
	first, x := s.rows[0], paramAxis(s.x, xs)
	for _, f := range s.facets() {
		c := plot.Chart{Title: join(": ", heading(first.Headline)+" by "+inWords(s.x), f.name), X: x, Y: valueAxis(first.Headline, first.metric(), plot.Log)}
		most, spans := 0, false
		for _, l := range f.lines {
			series := plot.Series{Name: l.name, Style: l.style}
			for _, repeats := range ordered.GroupBy(l.rows, s.at) {
				p, launches := summarise(repeats, s.compared())
				p.X = s.at(repeats[0])
				p.Tip = join("\n", l.name, inWords(s.x)+" "+x.Format(p.X), p.Tip)
				most, spans, series.Points = max(most, launches), spans || p.High > p.Low, append(series.Points, p)
			}
			slices.SortFunc(series.Points, byX)
			c.Series = append(c.Series, series)
		}
		c.Caption = spreadCaption(first, most, s.compared(), spans)
		if x.Unit == "B" {
			addLevels(&c, f.lines, s.at)
		}
		charts = append(charts, c)
	}
	return charts
}

func byX(a, b plot.Point) int { return cmp.Compare(a.X, b.X) }

// mostRows is how many rows one chart has.
const mostRows = 16

// byRow gives each row of the table a line of the chart, on which the sides stand one above the other.
func (s *sweep) byRow() (charts []drawing) {
	sources, first := s.sources(), s.rows[0]
	rowKey, apart := s.rowKey, len(sources) > plot.MostSeries
	if apart {
		rowKey = func(r row) string { return s.rowKey(r) + s.sourceKey(r) }
	}
	all := ordered.GroupBy(s.rows, rowKey)
	if len(all) > 6*mostRows || len(all) > mostRows && slices.Contains(first.Axes, "host") {
		return []drawing{s.sorted(all, apart)}
	}
	for places := range slices.Chunk(all, mostRows) {
		c := plot.Chart{Title: heading(first.Headline), X: valueAxis(first.Headline, first.metric(), plot.Linear), Y: plot.Axis{Scale: plot.Named}}
		c.X.Include = []float64{0}
		c.Series = make([]plot.Series, len(sources))
		if apart {
			c.Series = c.Series[:1]
		}
		most, spans := 0, false
		for place, same := range places {
			name := cmp.Or(join(", ", s.rowName(same[0]), only(apart, s.sourceName(same[0]))), same[0].Case, same[0].Bench)
			c.Y.Names = append(c.Y.Names, name)
			for _, repeats := range ordered.GroupBy(same, s.sourceKey) {
				i := sources[s.sourceKey(repeats[0])] % len(c.Series)
				line := &c.Series[i]
				line.Shape, line.Style, line.Name = plot.Marks, i, only(len(c.Series) > 1, s.sourceName(repeats[0]))
				p, launches := summarise(repeats, s.compared())
				p.X, p.Y, p.Tip = p.Y, placeInRow(place, i, len(c.Series)), join("\n", line.Name, name, p.Tip)
				if len(c.Series) == 1 {
					p.Label = c.X.Format(p.X)
				}
				most, spans, line.Points = max(most, launches), spans || p.High > p.Low, append(line.Points, p)
			}
		}
		c.Caption = spreadCaption(first, most, s.compared(), spans)
		charts = append(charts, c)
	}
	return charts
}

// sorted is for more rows than can be named. If the sources are too many too, they make one series.
func (s *sweep) sorted(rows [][]row, together bool) plot.Chart {
	first, sources := s.rows[0], s.sources()
	c := plot.Chart{Title: heading(first.Headline), X: plot.Axis{Label: "rows, worst first", Scale: plot.Whole}, Y: valueAxis(first.Headline, first.metric(), plot.Linear)}
	var all [][]row
	for _, same := range rows {
		all = append(all, ordered.GroupBy(same, s.sourceKey)...)
	}
	for _, own := range ordered.GroupBy(all, func(repeats []row) string { return only(!together, s.sourceKey(repeats[0])) }) {
		var points []plot.Point
		for _, repeats := range own {
			p, _ := summarise(repeats, s.compared())
			p.Label = join(", ", s.rowName(repeats[0]), s.sourceName(repeats[0]))
			p.Tip, p.Low, p.High = p.Label+"\n"+p.Tip, 0, 0
			points = append(points, p)
		}
		series := worstNamed(points, first.metric().Better)
		if !together {
			series.Name, series.Style = s.sourceName(own[0][0]), sources[s.sourceKey(own[0][0])]
		}
		c.Series = append(c.Series, series)
	}
	return c
}

// placeInRow spreads n series over the middle of a row.
func placeInRow(row, series, n int) float64 {
	return float64(row) + 0.7*(float64(series)-float64(n-1)/2)/float64(n)
}
