package report

import (
	"cmp"
	"fmt"
	"slices"

	"gobench/internal/base/number"
	"gobench/internal/base/ordered"
	"gobench/internal/bench"
	"gobench/internal/results/record"
	"gobench/internal/results/report/plot"
	"gobench/internal/results/stats"
)

const (
	// mostNamed is how many points of a distribution get their name beside them.
	mostNamed = 6
	// mostMarked is the longest distribution that is drawn as marks, and not as a line.
	mostMarked = 256
)

// sortedSeries takes points in their order, and places them at 1, 2, …
func sortedSeries(points []plot.Point) plot.Series {
	s := plot.Series{Shape: plot.Marks, Points: points}
	if len(points) > mostMarked {
		s.Shape = plot.Line
	}
	for i := range points {
		points[i].X = float64(i + 1)
	}
	return s
}

// worstNamed sorts points that have no limit, and leaves only the first its label.
func worstNamed(points []plot.Point, better string) plot.Series {
	slices.SortStableFunc(points, func(a, b plot.Point) int { return worseFirst(a.Y, b.Y, cmp.Or(better, bench.Lower)) })
	for i := 1; i < len(points); i++ {
		points[i].Label = ""
	}
	return sortedSeries(points)
}

func (m *fleetMetric) median() float64 {
	var values []float64
	for _, r := range m.readings {
		values = append(values, r.value)
	}
	return stats.Sort(values).Median()
}

// distribution sorts the hosts by their figure. Kinds of host, which have their own limits, stand side by side.
func (m *fleetMetric) distribution(kinds []string) plot.Chart {
	c := plot.Chart{Title: heading(m.name), X: plot.Axis{Label: "hosts, worst first", Scale: plot.Whole}, Y: valueAxis(m.name, m.Metric, plot.Linear)}
	readings := slices.SortedStableFunc(slices.Values(m.readings), func(a, b reading) int {
		return cmp.Or(slices.Index(kinds, a.host.Kind)-slices.Index(kinds, b.host.Kind), worseFirst(a.value, b.value, m.Better))
	})
	var points []plot.Point
	var names []string
	cables, worstLinks := plot.Series{Shape: plot.Marks}, map[*host]reading{}
	for _, r := range m.links.worstOfEachHost() {
		worstLinks[r.host] = r
	}
	for i, r := range readings {
		p := m.point(r)
		// A host's typical link does not show the one cable that it is blamed for.
		if link, has := worstLinks[r.host]; has && p.Alert && !m.showsFault(r) && worseFirst(link.value, r.value, m.Better) < 0 {
			cable := m.point(link)
			cable.X, p.Alert, p.Label = float64(i+1), false, ""
			cables.Points = append(cables.Points, cable)
		}
		points, names = append(points, p), append(names, r.host.Name)
	}
	c.Series = []plot.Series{sortedSeries(points), cables}
	unnamed := keepFirstLabels(c.Series)
	if len(names) <= mostNamed && len(join("", names...)) <= 60 {
		c.X = plot.Axis{Label: c.X.Label, Scale: plot.Named, Names: names}
		shift(c.Series, -1)
	}

	first := c.Series[0].Points[0].X
	ofKinds := ordered.GroupBy(readings, func(r reading) string { return r.host.Kind })
	for _, ofKind := range ofKinds {
		from, to := first-0.5, first+float64(len(ofKind))-0.5
		first += float64(len(ofKind))
		if len(ofKinds) == 1 {
			from, to = 0, 0
		} else {
			c.Zones = append(c.Zones, plot.Zone{From: from, To: to, Label: fmt.Sprint("kind ", slices.Index(kinds, ofKind[0].host.Kind)+1)})
		}
		c.Guides = append(c.Guides, m.limitGuides(ofKind, from, to, 5*len(ofKind) >= len(readings))...)
	}
	c.Caption = join(" ", m.caption(), only(cables.Points != nil, "Single bad links are marked too."), only(unnamed > 0, fmt.Sprintf("%d more are marked and not named.", unnamed)))
	return c
}

func (m *fleetMetric) point(r reading) plot.Point {
	figure, limit := beside(r.value, r.limit.Worst, m.Unit)
	p := plot.Point{Y: r.value, Tip: r.where + "\n" + figure, Alert: m.blamed[r.host]}
	if r.limit.Worst > 0 {
		p.Tip += ", limit " + limit
	}
	p.Tip += "\n" + r.host.Verdict
	if p.Alert || m.beyond(r) {
		p.Label = r.where
	}
	return p
}

func (m *fleetMetric) caption() string {
	what := "Each host's figure"
	if m.links != nil {
		what = "Each host's typical link"
	}
	if slices.ContainsFunc(m.readings, func(r reading) bool { return r.where != r.host.Name }) {
		what += ", from its worst " + partName(m.name)
	}
	return fmt.Sprintf("%s; the median is %s.", what, number.Human(m.median(), m.Unit))
}

// limitGuides draws the limit of some hosts of one kind. Where their parts have several, it draws the strictest and the mildest.
func (m *fleetMetric) limitGuides(readings []reading, from, to float64, labelled bool) (guides []plot.Guide) {
	var limits []float64
	var expected float64
	for _, r := range readings {
		if r.limit.Worst > 0 {
			limits, expected = append(limits, r.limit.Worst), r.limit.Expected
		}
	}
	if limits == nil {
		return nil
	}
	low, high := slices.Min(limits), slices.Max(limits)
	add := func(at float64, label string, colour plot.Colour) {
		guides = append(guides, plot.Guide{At: at, From: from, To: to, Colour: colour, Dashed: true, Label: only(labelled, label)})
	}
	label := join(" to ", ordered.Unique([]string{number.Human(low, m.Unit), number.Human(high, m.Unit)})...)
	add(low, cmp.Or(only(low == expected && high == expected, contractSource), "limit")+" "+label, plot.Alert)
	if high > 1.02*low { // nearer lines would blur
		add(high, "", plot.Alert)
	}
	// A contract that is far milder would squeeze the hosts into a line.
	if (expected < low || expected > high) && expected > low/2 && expected < high*2 {
		add(expected, contractSource+" "+number.Human(expected, m.Unit), plot.Grey)
	}
	return guides
}

// keepFirstLabels leaves mostNamed labels, each text once, and returns how many points lose theirs.
func keepFirstLabels(series []plot.Series) (unnamed int) {
	named := map[string]bool{}
	for _, alerts := range []bool{true, false} {
		for _, s := range series {
			for i := range s.Points {
				switch p := &s.Points[i]; {
				case p.Label == "" || p.Alert != alerts:
				case named[p.Label]:
					p.Label = ""
				case len(named) < mostNamed:
					named[p.Label] = true
				default:
					p.Label = ""
					if p.Alert {
						unnamed++
					}
				}
			}
		}
	}
	return unnamed
}

func shift(series []plot.Series, by float64) {
	for _, s := range series {
		for i := range s.Points {
			s.Points[i].X += by
		}
	}
}

// rankSpread shows each rank's own figure, in the last row of each side that has several.
func rankSpread(rows []row) (charts []drawing) {
	for _, ofSide := range ordered.GroupBy(rows, func(r row) side { return r.side }) {
		for _, r := range slices.Backward(ofSide) {
			m := r.metric()
			if m.Ranks == nil || len(slices.DeleteFunc(slices.Clone(m.Ranks.Values), func(v float64) bool { return v == 0 })) < 3 {
				continue
			}
			charts = append(charts, rankChart(r, m))
			break
		}
	}
	return charts
}

func rankChart(r row, m record.Metric) plot.Chart {
	var points []plot.Point
	hosts := record.HostsByRank(r.launch.Run.Nodes)
	for rank, value := range m.Ranks.Values {
		if value != 0 {
			name := join(" on ", fmt.Sprint("rank ", rank), hosts[rank])
			points = append(points, plot.Point{Y: value, Tip: name + "\n" + number.Human(value, m.Unit), Label: name})
		}
	}
	s := worstNamed(points, m.Better)
	s.Style = r.side.index
	return plot.Chart{
		Title:   join(": ", heading(r.Headline)+" of each rank", join(", ", r.Case, describe(r.setting, r.Axes))),
		Caption: join(", ", "From run "+shortID(r.launch.Run.ID), r.side.name) + ".",
		X:       plot.Axis{Label: "ranks, worst first", Scale: plot.Whole}, Y: valueAxis(r.Headline, m, plot.Linear), Series: []plot.Series{s},
	}
}
