package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gobench/internal/bench"
	"gobench/internal/results/record"
)

// chart is what one plot shows, in the units of the tables.
type chart struct {
	title, caption string
	x, y           axis
	series         []series
	links          *record.Links // for a heat map instead of series
	lowIsBad       bool
}

type axis struct {
	label string
	scale scale
	names []string // of the places 0, -1, … on a named scale, which runs down the side
}

type scale int

const (
	linear scale = iota
	whole
	logarithmic
	binary // logarithmic, with ticks at powers of two
	named
	dates
)

type series struct {
	name   string
	colour int
	dashed bool
	joined bool
	bare   bool // a line without marks
	points []point
}

// point has an interval if high is above low. It is of y, unless that is a named place.
type point struct{ x, y, low, high float64 }

func (r row) metric() record.Metric { return r.Metrics[r.Headline] }

func (r row) axis() axis {
	unit, _ := bench.TableUnit(r.metric().Unit)
	return axis{label: strings.TrimSuffix(r.Headline+" ("+unit+")", " ()")}
}

func (r row) at(x float64) point {
	m := r.metric()
	_, size := bench.TableUnit(m.Unit)
	p := point{x: x, y: m.Value / size}
	if len(m.CI95) == 2 {
		p.low, p.high = m.CI95[0]/size, m.CI95[1]/size
	}
	return p
}

// name tells a row from the others of its benchmark.
func (r row) name(params []string) string {
	return strings.TrimSpace(r.Case + " " + r.Params.Only(params).String())
}

// groupBy keeps the order in which keys first appear.
func groupBy(rows []row, key func(row) string) (groups [][]row) {
	index := map[string]int{}
	for _, r := range rows {
		k := key(r)
		if _, ok := index[k]; !ok {
			index[k], groups = len(groups), append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], r)
	}
	return groups
}

func byRun(r row) string { return r.run.ID }

func varying(rows []row) []string {
	params := make([]record.Values, len(rows))
	for i, r := range rows {
		params[i] = r.Params
	}
	return record.Varying(params)
}

// withinRuns names the parameters that vary within some run. Others belong to the runs' settings.
func withinRuns(rows []row) (names []string) {
	for _, own := range groupBy(rows, byRun) {
		names = append(names, varying(own)...)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// chartsOf chooses the plots for the rows of one benchmark.
func chartsOf(all []row) (charts []chart) {
	if len(groupBy(all, func(r row) string { return fmt.Sprint(r.run.ID, " ", r.Part) })) > 1 {
		dropIntervals(all)
	}
	recent := slices.DeleteFunc(slices.Clone(all), func(r row) bool { return r.run.Index < 0 })
	switch {
	case len(recent) == 0 || all[0].Bench == record.SuiteBench: // scores have a table
	case recent[0].Plot == record.RooflinePlot:
		charts = append(charts, roofline(recent))
	default:
		for _, alike := range groupBy(recent, func(r row) string { return r.axis().label }) {
			charts = append(charts, overlays(alike)...)
		}
	}
	return slices.Concat(charts, linkMaps(recent), rankSpread(recent), histories(all))
}

// dropIntervals is for plots of several launches. An interval comes from the samples of one launch, and
// is far narrower than the spread between launches, so bars that do not overlap would suggest a change.
func dropIntervals(rows []row) {
	for _, r := range rows {
		m := r.metric()
		m.CI95 = nil
		r.Metrics = maps.Clone(r.Metrics) // the record keeps its own
		r.Metrics[r.Headline] = m
	}
}

// sweptAxis picks the parameter to plot against: a size, or else the axis or swept number that takes most values.
func sweptAxis(rows []row, params []string) (best string) {
	most := 1
	for _, name := range params {
		if slices.ContainsFunc(rows, func(r row) bool { return !r.Params[name].IsNumber() }) {
			continue
		}
		values, swept := map[record.Value]bool{}, name == "ranks"
		for _, r := range rows {
			values[r.Params[name]] = true
			swept = swept || slices.Contains(r.run.Swept, name) || r.Plot != record.RowPlot && slices.Contains(r.Axes, name)
		}
		if n := len(values); n > 1 && name == record.SizeParam {
			return name
		} else if swept && n > most {
			best, most = name, n
		}
	}
	return best
}

func caption(r row) string {
	if m := r.metric(); len(m.CI95) == 2 {
		return fmt.Sprintf("Marks: the %s. Bars: the median's 95%% interval within this launch; another launch may lie outside it.", m.Stat)
	} else if m.N > 1 {
		return fmt.Sprintf("Marks: the %s.", m.Stat)
	}
	return ""
}

// overlays lays runs over each other: along a swept parameter if there is one, else row by row.
func overlays(rows []row) (charts []chart) {
	params := withinRuns(rows)
	x := sweptAxis(rows, params)
	if x == "" {
		return byRow(rows, params)
	}
	others := slices.DeleteFunc(params, func(name string) bool {
		// A parameter that follows from x, as a count of iterations may, makes no curve of its own.
		return name == x || !slices.ContainsFunc(groupBy(rows, func(r row) string { return fmt.Sprint(r.run.ID, r.Case, r.Params[x]) }),
			func(same []row) bool { return slices.Contains(varying(same), name) })
	})
	curves := groupBy(rows, func(r row) string { return r.name(others) })
	together := len(groupBy(rows, byRun)) == 1 && len(curves) <= len(palette)
	for i, curve := range curves {
		if i == 0 || !together {
			c := chart{title: curve[0].Headline + " by " + x, caption: caption(curve[0]), x: axis{label: x, scale: binary}, y: curve[0].axis()}
			if x == record.SizeParam {
				c.x.label += " (B)"
			}
			c.y.scale = logarithmic
			if !together && len(curves) > 1 {
				c.title += ": " + curve[0].name(others)
			}
			charts = append(charts, c)
		}
		c := &charts[len(charts)-1]
		for _, own := range groupBy(curve, byRun) {
			s := series{name: own[0].run.legend(), colour: own[0].run.Index, joined: true}
			if together && len(curves) > 1 {
				s.name, s.colour = own[0].name(others), i
			}
			for _, r := range own {
				s.points = append(s.points, r.at(r.Params[x].Float()))
			}
			slices.SortStableFunc(s.points, func(a, b point) int { return cmp.Compare(a.x, b.x) })
			c.series = append(c.series, s)
		}
	}
	return charts
}

// byRow gives each row of the table a line of the plot.
func byRow(rows []row, params []string) (charts []chart) {
	const mostPlaces = 16
	runs := groupBy(rows, byRun)
	for places := range slices.Chunk(groupBy(rows, func(r row) string { return r.name(params) }), mostPlaces) {
		c := chart{title: rows[0].Headline, caption: caption(rows[0]), x: rows[0].axis(), y: axis{scale: named}, series: make([]series, len(runs))}
		for place, same := range places {
			telling := slices.DeleteFunc(slices.Clone(params), func(name string) bool {
				value := same[0].Params[name]
				return !value.IsNumber() && strings.Contains(same[0].Case, value.String())
			})
			c.y.names = append(c.y.names, cmp.Or(same[0].name(telling), same[0].Bench))
			for _, r := range same {
				i := slices.IndexFunc(runs, func(own []row) bool { return own[0].run == r.run })
				p := r.at(-float64(place) - 0.5*(float64(i)-float64(len(runs)-1)/2)/float64(len(runs)))
				p.x, p.y = p.y, p.x
				c.series[i].name, c.series[i].colour, c.series[i].points = r.run.legend(), r.run.Index, append(c.series[i].points, p)
			}
		}
		charts = append(charts, c)
	}
	return charts
}

// roofline draws each run's roofs, and its sweep under them.
func roofline(rows []row) chart {
	c := chart{
		title: "roofline", caption: "Lines are the measured roofs, dashed for the caches. Marks are the sweep from memory.",
		x: axis{label: "intensity (flop/B)", scale: binary}, y: axis{label: "flops (Gflop/s)", scale: logarithmic},
	}
	const from, to = 1.0 / 32, 64
	for _, own := range groupBy(rows, func(r row) string { return fmt.Sprint(r.run.ID, r.Point) }) {
		top := slices.IndexFunc(own, func(r row) bool { return r.Case == "peak" })
		sweep := series{name: own[0].run.legend(), colour: own[0].run.Index}
		for _, r := range own {
			if r.Case == "sweep" {
				sweep.points = append(sweep.points, r.at(r.Params["intensity"].Float()))
			} else if bandwidth := r.Metrics[bench.Bandwidth.Name].Value / 1e9; top >= 0 && r.Case != "peak" && bandwidth > 0 {
				peak := own[top].at(0).y
				roof := series{colour: sweep.colour, dashed: r.Case != "memory", joined: true, bare: true}
				for _, x := range []float64{from, min(max(peak/bandwidth, from), to), to} {
					roof.points = append(roof.points, point{x: x, y: math.Min(peak, x*bandwidth)})
				}
				c.series = append(c.series, roof)
			}
		}
		c.series = append(c.series, sweep)
	}
	return c
}

func linkMaps(rows []row) (charts []chart) {
	for _, r := range rows {
		for _, name := range slices.Sorted(maps.Keys(r.Metrics)) {
			if m := r.Metrics[name]; m.Links != nil && len(m.Links.Ends) > 1 {
				charts = append(charts, chart{
					title: fmt.Sprintf("%s of the links in run %s", strings.TrimSpace(r.Case+" "+name), r.run.Letter),
					x:     axis{label: "to"}, y: axis{label: m.Unit}, links: m.Links, lowIsBad: m.Better != bench.Lower,
				})
			}
		}
	}
	return charts
}

// rankSpread shows each rank's own figure in each run's last row that has several.
func rankSpread(rows []row) (charts []chart) {
	var last []row
	for _, own := range groupBy(rows, byRun) {
		for _, r := range slices.Backward(own) {
			if ranks := r.metric().Ranks; ranks != nil && ranks.Min < ranks.Max {
				last = append(last, r)
				break
			}
		}
	}
	params := append(withinRuns(rows), record.SizeParam)
	for _, same := range groupBy(last, func(r row) string { return r.name(params) + r.axis().label }) {
		c := chart{title: strings.TrimSuffix("ranks: "+same[0].name(params), ": "), x: axis{label: "rank", scale: whole}, y: same[0].axis()}
		for _, r := range same {
			m := r.metric()
			_, size := bench.TableUnit(m.Unit)
			s := series{name: r.run.legend(), colour: r.run.Index}
			for rank, value := range m.Ranks.Values {
				if value != 0 {
					s.points = append(s.points, point{x: float64(rank), y: value / size})
				}
			}
			host, _ := record.Locate(r.run.Setting(r.Result).Nodes, m.Ranks.Slowest)
			c.caption += fmt.Sprintf("Slowest in %s: rank %d on %s. ", r.run.Letter, m.Ranks.Slowest, host)
			c.series = append(c.series, s)
		}
		charts = append(charts, c)
	}
	return charts
}
