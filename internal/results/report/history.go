package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"gobench/internal/base/number"
	"gobench/internal/base/ordered"
	"gobench/internal/results/compare"
	"gobench/internal/results/record"
	"gobench/internal/results/report/plot"
	"gobench/internal/results/stats"
)

// leastRuns is how many runs make a history.
const leastRuns = 3

// history is the runs' figures in the order of time, with the change points that compare finds.
type history struct {
	changes []change
	trails  []*trail
}

// change is a change point, with the benchmark that its launches begin with.
type change struct {
	compare.Change
	bench string
}

// trail is one row's figure in the launches that repeat one another.
type trail struct {
	bench, name, metric string
	kind                record.Metric // for its unit and direction
	// ofHosts says that a launch has a figure for each host, of which the median is drawn.
	ofHosts    bool
	conditions record.Values
	visits     []visit
}

// visit is one launch of a trail.
type visit struct {
	launch *record.LaunchFigures
	level  int
	values []float64
}

func historyOf(runs []*run) (h history) {
	if len(runs) < leastRuns {
		return h
	}
	for _, track := range compare.Tracks(recordsOf(runs), compare.Question{Margin: compare.DefaultMargin}) {
		for _, c := range track.Changes {
			h.changes = append(h.changes, change{c, track.Levels[0][0].Figures[0].Bench})
		}
		trails := map[[3]string]*trail{}
		for level, launches := range track.Levels {
			for i := range launches {
				h.follow(trails, visit{launch: &launches[i], level: level})
			}
		}
	}
	slices.SortStableFunc(h.changes, func(a, b change) int { return b.Started.Compare(a.Started) })
	return h
}

// follow adds a launch's figures to the trails of its track.
func (h *history) follow(trails map[[3]string]*trail, v visit) {
	for i := range v.launch.Figures {
		res := &v.launch.Figures[i]
		ofHosts := slices.Contains(res.Axes, "host")
		if slices.Contains(res.Axes, "from") {
			continue
		}
		name := ""
		if !ofHosts {
			name = join(", ", res.Case, describe(res.Params, ordered.Unique(slices.Concat(res.Axes, v.launch.Run.Swept, []string{record.SizeParam}))))
		}
		keys := []string{res.Headline}
		if ofHosts {
			keys = slices.Sorted(maps.Keys(res.Metrics))
		}
		for _, key := range keys {
			m, has := res.Metrics[key]
			if !has {
				continue
			}
			metric, _ := record.MetricName(res.Bench, key)
			t := trails[[3]string{res.Bench, name, metric}]
			if t == nil {
				t = &trail{bench: res.Bench, name: name, metric: metric, kind: m, ofHosts: ofHosts, conditions: v.launch.Run.Conditions(res)}
				delete(t.conditions, "host")
				trails[[3]string{res.Bench, name, metric}], h.trails = t, append(h.trails, t)
			}
			if len(t.visits) == 0 || t.visits[len(t.visits)-1].launch != v.launch {
				t.visits = append(t.visits, v)
			}
			last := &t.visits[len(t.visits)-1]
			last.values = append(last.values, compare.Figure(m))
		}
	}
}

// cards tell the newest change points.
func (h history) cards() (cards []card) {
	const most = 5
	for _, change := range h.changes[:min(most, len(h.changes))] {
		c := card{Title: fmt.Sprintf("Change point of %s at run %s, %s", change.bench, shortID(change.Run), when(change.Started)), Sentences: change.Answer}
		if len(change.Differences) == 0 {
			c.Notes = []string{"Nothing in the recorded setting changed there."}
		} else {
			c.Tables = []table{differenceTable(change.Differences, "Before", "After")}
		}
		cards = append(cards, c)
	}
	if len(h.changes) > most {
		cards[most-1].Notes = append(cards[most-1].Notes, fmt.Sprintf("The plots mark %d earlier change points.", len(h.changes)-most))
	}
	return cards
}

// levels returns the visits between change points, each with their median.
func (t *trail) levels() (levels [][]visit, medians []float64) {
	levels = ordered.GroupBy(t.visits, func(v visit) int { return v.level })
	for _, level := range levels {
		var figures []float64
		for _, v := range level {
			figures = append(figures, stats.Sort(v.values).Median())
		}
		medians = append(medians, stats.Sort(figures).Median())
	}
	return levels, medians
}

// greatestStep is how far the trails of one row moved at any change point, as a logarithm.
func greatestStep(trails []*trail) (step float64) {
	for _, t := range trails {
		_, medians := t.levels()
		for i := 1; i < len(medians); i++ {
			step = max(step, math.Abs(math.Log(medians[i]/medians[i-1])))
		}
	}
	return step
}

// charts follows every score and every metric of hosts. Of a long table it follows the first and the last row, and those
// that moved most.
func (h history) charts(bench string) (charts []drawing) {
	trails := slices.DeleteFunc(slices.Clone(h.trails), func(t *trail) bool { return t.bench != bench })
	rows := ordered.GroupBy(trails, func(t *trail) string { return t.name + "\x00" + t.metric + "\x00" + t.kind.Unit })
	rows = slices.DeleteFunc(rows, func(row []*trail) bool { return !repeated(row) })
	const most, mostMoved = 4, 2
	steps := map[*trail]float64{}
	for _, row := range rows {
		if step := greatestStep(row); step > math.Log1p(compare.DefaultMargin) {
			steps[row[0]] = step
		}
	}
	movedFirst := func(a, b []*trail) int { return cmp.Compare(steps[b[0]], steps[a[0]]) }
	if len(rows) > most && bench != record.SuiteBench && !rows[0][0].ofHosts {
		moved := slices.SortedStableFunc(slices.Values(rows[1:len(rows)-1]), movedFirst)[:mostMoved]
		rows = slices.Concat(rows[:1], slices.DeleteFunc(moved, func(row []*trail) bool { return steps[row[0]] == 0 }), rows[len(rows)-1:])
	}
	slices.SortStableFunc(rows, movedFirst)
	for _, row := range rows {
		charts = append(charts, historyChart(row))
	}
	return charts
}

// repeated reports whether a row is in enough runs, of which some have the same conditions.
func repeated(row []*trail) bool {
	runs, pairs, settings := map[string]bool{}, map[[2]string]bool{}, map[string]bool{}
	for _, t := range row {
		conditions := t.conditions.String()
		settings[conditions] = true
		for _, v := range t.visits {
			runs[v.launch.Run.ID], pairs[[2]string{conditions, v.launch.Run.ID}] = true, true
		}
	}
	return len(runs) >= leastRuns && len(pairs) > len(settings)
}

func seconds(t time.Time) float64 { return float64(t.UnixMilli()) / 1e3 }

// historyChart draws a line for each setting, so that a change of setting cannot pass for one of the machine.
func historyChart(row []*trail) plot.Chart {
	first := row[0]
	c := plot.Chart{
		Title: join(": ", "History of "+inWords(first.metric), first.name), X: plot.Axis{Label: "started (UTC)", Scale: plot.Dates}, Y: valueAxis(first.metric, first.kind, plot.Linear),
		Caption: "Each launch that ended well.",
	}
	if first.ofHosts {
		c.Caption = "The median host of each launch that ended well, and the range of all hosts."
	}
	lines := ordered.GroupBy(row, func(t *trail) string { return t.conditions.String() })
	if len(lines) > plot.MostSeries {
		c.Caption += fmt.Sprintf(" Of %d settings, these began last.", len(lines))
		lines = lines[len(lines)-plot.MostSeries:]
	}
	var settings []record.Values
	for _, line := range lines {
		settings = append(settings, line[0].conditions)
	}
	differing := record.Varying(settings)
	for style, line := range lines {
		s := plot.Series{Name: describe(settings[style], differing), Style: style}
		for _, t := range line {
			s.Points, c.Guides = append(s.Points, t.points(s.Name)...), append(c.Guides, t.changeGuides()...)
		}
		slices.SortStableFunc(s.Points, byX)
		// A change that counts is always in view, so that noise does not look like one.
		c.Series, c.Y.Include = append(c.Series, s), append(c.Y.Include, s.Points[0].Y*(1-compare.DefaultMargin), s.Points[0].Y*(1+compare.DefaultMargin))
	}
	if c.Guides != nil {
		c.Caption += " Upright lines are the change points of the whole launch, and dashed ones the medians between them."
	}
	return c
}

func (t *trail) points(name string) (points []plot.Point) {
	for _, v := range t.visits {
		sorted := stats.Sort(v.values)
		p := plot.Point{X: seconds(v.launch.Started), Y: sorted.Median(), Low: sorted.Min(), High: sorted.Max()}
		p.Tip = join("\n", name, "run "+shortID(v.launch.Run.ID)+", "+when(v.launch.Started), record.Pairs(v.launch.Run.Labels), number.Human(p.Y, t.kind.Unit))
		points = append(points, p)
	}
	return points
}

func (t *trail) changeGuides() (guides []plot.Guide) {
	levels, medians := t.levels()
	for i, level := range levels {
		from, to := seconds(level[0].launch.Started), seconds(level[len(level)-1].launch.Started)
		if len(levels) > 1 && from < to {
			guides = append(guides, plot.Guide{At: medians[i], From: from, To: to, Dashed: true})
		}
		if i > 0 {
			g := plot.Guide{Vertical: true, At: from}
			if step := medians[i]/medians[i-1] - 1; math.Abs(step) >= 0.01 {
				g.Colour, g.Label = plot.Ink, signedPercent(step)
			}
			guides = append(guides, g)
		}
	}
	return guides
}
