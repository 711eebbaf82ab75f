package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"gobench/internal/base/number"
	"gobench/internal/base/ordered"
	"gobench/internal/results/compare"
	"gobench/internal/results/record"
	"gobench/internal/results/report/plot"
)

// comparison is one side against the first, as compare or ab judged it.
type comparison struct {
	compare.Comparison
	style  int       // of side B
	sides  [2]string // what each is
	advice []string
	// heading is for sides whose names are only letters.
	heading string
}

// comparisonsOf compares the sides, and judges each experiment. Sides that are the steps of a scaling study are not compared.
func comparisonsOf(in Input, runs []*run, scaled bool) (all []comparison, err error) {
	for _, r := range runs {
		if e := r.Experiment; e != nil && r.detailed {
			for i, c := range compare.Experiment(r.Record) {
				all = append(all, comparison{c, i + 1, [2]string{shellquote.Join(e.Sides[0].Command...), shellquote.Join(e.Sides[i+1].Command...)}, nil, ""})
			}
		}
	}
	if all != nil || scaled && len(in.Sides) > 2 && len(in.Sides) == len(runs) {
		return all, nil
	}
	about := func(s Side) string { return fmt.Sprintf("%s (%s)", s.Name, number.Plural(len(s.Runs), "run")) }
	for i, s := range in.Sides[1:] {
		c, advice, err := in.Compare(in.Sides[0].Runs, s.Runs)
		if err != nil {
			return nil, err
		}
		if len(c.Points) > 0 { // runs of different benchmarks simply share a page
			heading := fmt.Sprintf("%s (%s) against A (%s)", letter(i+1), s.Name, in.Sides[0].Name)
			all = append(all, comparison{c.WithB(letter(i + 1)), i + 1, [2]string{about(in.Sides[0]), about(s)}, advice, heading})
		}
	}
	return all, nil
}

func (c comparison) title() string { return c.NameB + " against " + c.NameA }

func (c comparison) card() card {
	out := card{Title: cmp.Or(c.heading, c.title()), Sentences: joinAlike(c.Answer), Notes: c.advice}
	if len(c.Points) == 0 {
		out.Sentences = []string{"The sides have no checked figure in common."}
	}
	for _, f := range c.Failures {
		out.Problems = append(out.Problems, join(": ", fmt.Sprintf("Run %s of %s has the status %s", shortID(f.ID), f.Side, f.Status), f.Error))
	}
	for i, only := range [][]string{c.OnlyInA, c.OnlyInB} {
		if len(only) > 0 {
			out.Notes = append(out.Notes, "Only in "+[]string{c.NameA, c.NameB}[i]+": "+firstFew(only, 3)+".")
		}
	}
	t := differenceTable(c.Differences, c.NameA, c.NameB)
	t.Rows = slices.Insert(t.Rows, 0, cells("side", c.sides[0], c.sides[1]))
	out.Tables = []table{t, c.pointTable()}
	return out
}

// joinAlike makes one sentence of those that say the same of different metrics, as for the many of a check.
func joinAlike(sentences []string) (joined []string) {
	finding := func(sentence string) string { _, rest, _ := strings.Cut(sentence, ": "); return cmp.Or(rest, sentence) }
	for _, same := range ordered.GroupBy(sentences, finding) {
		var subjects []string
		for _, sentence := range same {
			subjects = append(subjects, strings.TrimSuffix(strings.TrimSuffix(sentence, finding(sentence)), ": "))
		}
		joined = append(joined, join(": ", join(", ", subjects...), finding(same[0])))
	}
	return joined
}

func differenceTable(differences []compare.Difference, a, b string) table {
	const longest = 300
	t := table{Title: "What differs", Head: cells("", a, b)}
	for _, d := range differences {
		t.Rows = append(t.Rows, cells(d.What, cutAt(cmp.Or(d.A, "–"), longest, " …"), cutAt(cmp.Or(d.B, "–"), longest, " …")))
	}
	return t
}

// pointName leaves out one parameter, which is on an axis.
func pointName(p compare.Point, without string) string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(p.Params)), func(name string) bool { return name == without })
	return join(", ", p.Case, describe(p.Params, names))
}

func interval(p compare.Point) string {
	if p.CI95 == nil {
		return ""
	}
	return fmt.Sprintf("%.3f to %.3f", p.CI95[0], p.CI95[1])
}

func (c comparison) pointTable() table {
	const most = 1000
	t := table{Title: "Each point", Folded: true}
	t.Head = slices.Concat(cells("Benchmark", "Row", "Metric"), numbers(c.NameA, c.NameB, "Ratio", "95% interval"), cells(c.NameB+" is"))
	if len(c.Points) > most {
		t.Title = fmt.Sprintf("The first %d of %d points", most, len(c.Points))
	}
	for _, p := range c.Points[:min(most, len(c.Points))] {
		t.Rows = append(t.Rows, slices.Concat(cells(p.Bench, pointName(p, ""), inWords(p.Metric)),
			numbers(number.Human(p.A, p.Unit), number.Human(p.B, p.Unit), fmt.Sprintf("%.3f", p.Ratio), interval(p)),
			[]cell{{Text: p.Verdict, Class: map[string]string{compare.Worse: bad, compare.Better: good}[p.Verdict]}}))
	}
	return t
}

// ratio is a point with its comparison.
type ratio struct {
	compare.Point
	of *comparison
}

func (r ratio) point() plot.Point {
	p := plot.Point{Y: r.Ratio, Alert: r.Verdict == compare.Worse}
	if r.CI95 != nil {
		p.Low, p.High = r.CI95[0], r.CI95[1]
	}
	p.Tip = join("\n", pointName(r.Point, ""), fmt.Sprintf("%s is %s: %.3f", r.of.NameB, r.Verdict, r.Ratio)+only(r.CI95 != nil, " ("+interval(r.Point)+")"),
		fmt.Sprintf("%s against %s", number.Human(r.B, r.Unit), number.Human(r.A, r.Unit)))
	return p
}

// ratioCharts draws the points of one benchmark, as curves if they have the parameter along.
func ratioCharts(comparisons []comparison, bench, along string) (charts []drawing) {
	var all []ratio
	for i := range comparisons {
		for _, p := range comparisons[i].Points {
			if p.Bench == bench {
				all = append(all, ratio{p, &comparisons[i]})
			}
		}
	}
	metricOf := func(r ratio) string { name, _ := record.MetricName(bench, r.Metric); return name }
	for _, ratios := range ordered.GroupBy(all, metricOf) {
		c := ratioChart(ratios, metricOf(ratios[0]))
		rows := ordered.GroupBy(ratios, func(r ratio) string { return pointName(r.Point, "") + r.Metric })
		curves := ordered.GroupBy(ratios, func(r ratio) string { return pointName(r.Point, along) })
		switch {
		case len(curves) <= mostOptional/2 && !slices.ContainsFunc(ratios, func(r ratio) bool { return !r.Params[along].IsNumber() }):
			charts = append(charts, ratioCurves(c, curves, along)...)
		case len(rows) <= 4*mostRows:
			for some := range slices.Chunk(rows, mostRows) {
				charts = append(charts, ratioRows(c, some, len(comparisons)))
			}
		default:
			charts = append(charts, sortedRatios(c, ratios))
		}
	}
	return charts
}

// ratioChart has all but the points and the other axis.
func ratioChart(ratios []ratio, metric string) plot.Chart {
	of, margin := ratios[0].of, 1+ratios[0].of.Margin
	c := plot.Chart{
		Title:   "Speed ratio from " + inWords(metric),
		Caption: fmt.Sprintf("With 95%% intervals that hold for all points together. The dashed lines are the margin of %s; diamonds are shown to be worse.", number.Human(100*of.Margin, "%")),
		Y:       plot.Axis{Label: "speed over that of " + of.NameA + " (above 1 is better)", Unit: "x", Scale: plot.Log, Include: []float64{1 / margin, margin}},
		Guides:  []plot.Guide{{At: 1, Colour: plot.Ink}, {At: margin, Dashed: true}, {At: 1 / margin, Dashed: true}},
	}
	if !(compare.Comparison{Points: []compare.Point{ratios[0].Point}}).Directed() {
		c.Title, c.Y.Label = "Ratio of "+inWords(metric), "figure over that of "+of.NameA
	}
	if !slices.ContainsFunc(ratios, func(r ratio) bool { return r.CI95 != nil }) {
		c.Caption = "The launches are too few for an interval, so a ratio may be noise."
	}
	return c
}

func bySide(ratios []ratio) [][]ratio {
	return ordered.GroupBy(ratios, func(r ratio) *comparison { return r.of })
}

func ratioCurves(c plot.Chart, curves [][]ratio, along string) (charts []drawing) {
	var xs []float64
	for _, r := range slices.Concat(curves...) {
		xs = append(xs, r.Params[along].Float())
	}
	c.X = paramAxis(along, xs)
	for _, curve := range curves {
		one := c
		one.Title = join(": ", c.Title, only(len(curves) > 1, pointName(curve[0].Point, along)))
		for _, own := range bySide(curve) {
			s := plot.Series{Name: own[0].of.title(), Style: own[0].of.style}
			for _, r := range own {
				p := r.point()
				p.X = r.Params[along].Float()
				s.Points = append(s.Points, p)
			}
			slices.SortFunc(s.Points, byX)
			one.Series = append(one.Series, s)
		}
		charts = append(charts, one)
	}
	return charts
}

// ratioRows lays the chart on its side.
func ratioRows(c plot.Chart, rows [][]ratio, sides int) plot.Chart {
	c.X, c.Y, c.Guides, c.Series = c.Y, plot.Axis{Scale: plot.Named}, slices.Clone(c.Guides), make([]plot.Series, sides)
	for i := range c.Guides {
		c.Guides[i].Vertical = true
	}
	for place, same := range rows {
		_, part := record.SplitKey(same[0].Metric)
		c.Y.Names = append(c.Y.Names, cmp.Or(join(", part ", pointName(same[0].Point, "suite"), part), same[0].Bench))
		for _, r := range same {
			i, p := (r.of.style-1)%sides, r.point()
			p.X, p.Y = p.Y, placeInRow(place, i, sides)
			c.Series[i] = plot.Series{Name: r.of.title(), Style: r.of.style, Shape: plot.Marks, Points: append(c.Series[i].Points, p)}
		}
	}
	return c
}

// sortedRatios is for more rows than can be named, such as the hosts of two checks.
func sortedRatios(c plot.Chart, ratios []ratio) plot.Chart {
	c.X = plot.Axis{Label: "points, lowest ratio first", Scale: plot.Whole}
	for _, own := range bySide(ratios) {
		slices.SortStableFunc(own, func(a, b ratio) int { return cmp.Compare(a.Ratio, b.Ratio) })
		var points []plot.Point
		for i, r := range own {
			points = append(points, r.point())
			if points[i].Alert || i == 0 {
				points[i].Label = pointName(r.Point, "")
			}
		}
		s := sortedSeries(points)
		s.Name, s.Style, s.Shape = own[0].of.title(), own[0].of.style, plot.Curve
		c.Series = append(c.Series, s)
	}
	keepFirstLabels(c.Series)
	return c
}
