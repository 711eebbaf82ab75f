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
	"gobench/internal/results/scaling"
)

// study is one of scaling's, with the side that it is from if that makes a study by itself.
type study struct {
	scaling.Study
	side string
}

// studiesOf keeps sides apart where they hold whole studies. Otherwise the sides may be the steps.
func studiesOf(runs []*run, sides []Side) (studies []study) {
	add := func(name string, records []*record.Record) {
		sizes := map[[2]int]bool{}
		for _, r := range records {
			for _, p := range r.Launches() {
				sizes[[2]int{p.Launch.Ranks, len(record.Hosts(p.Nodes))}] = true
			}
		}
		if len(sizes) > 1 {
			for _, s := range scaling.Of(records, scaling.Options{}) {
				studies = append(studies, study{s, name})
			}
		}
	}
	if len(sides) > 1 {
		for i, s := range sides {
			add(letter(i)+": "+s.Name, s.Runs)
		}
	}
	if studies == nil {
		add("", recordsOf(runs))
	}
	return studies
}

func (s study) name() string {
	return join(", ", s.side, s.Case, describe(s.Params, slices.Sorted(maps.Keys(s.Params))))
}

// byNodes reports whether nodes are the natural axis: each has as many ranks, or the same ranks are spread over them.
func (s study) byNodes() bool {
	first := s.Steps[0]
	return !slices.ContainsFunc(s.Steps, func(step scaling.Step) bool { return step.Ranks*first.Nodes != first.Ranks*step.Nodes }) ||
		first.Ranks == s.Steps[len(s.Steps)-1].Ranks
}

// addScaling adds the studies of one benchmark, and reports whether it has any.
func (s *section) addScaling(all []study, benchmark string) bool {
	all = slices.DeleteFunc(slices.Clone(all), func(one study) bool { return one.Bench != benchmark })
	var charts []drawing
	for _, alike := range ordered.GroupBy(all, func(one study) string { return fmt.Sprint(one.Metric, one.Unit, one.Kind, one.byNodes()) }) {
		shown := someSizes(alike)
		if len(shown) < len(alike) {
			s.Notes = append(s.Notes, fmt.Sprintf("The scaling plots show %d of %d studies. gobench scaling prints them all.", len(shown), len(alike)))
		}
		for some := range slices.Chunk(shown, plot.MostSeries) {
			charts = append(charts, scalingCharts(some)...)
		}
		s.Tables = append(s.Tables, scalingTable(shown))
	}
	s.addSome(charts)
	return len(all) > 0
}

// someSizes keeps the studies of a few message sizes, from the least to the greatest.
func someSizes(studies []study) []study {
	const most = 4
	var sizes []int64
	for _, s := range studies {
		sizes = append(sizes, s.Params[record.SizeParam].Int())
	}
	sizes = slices.Compact(slices.Sorted(slices.Values(sizes)))
	kept := map[int64]bool{}
	for i := range most {
		kept[sizes[i*(len(sizes)-1)/(most-1)]] = true
	}
	return slices.DeleteFunc(slices.Clone(studies), func(s study) bool { return !kept[s.Params[record.SizeParam].Int()] })
}

// scalingCharts takes studies of one kind. It draws their figures and, if more ranks are meant to help, their efficiency.
func scalingCharts(studies []study) []drawing {
	first := studies[0]
	x := plot.Axis{Label: "ranks", Scale: plot.Binary}
	if first.byNodes() {
		x.Label = "nodes"
	}
	figures := plot.Chart{Title: heading(first.Metric) + " by " + x.Label, X: x, Y: plot.Axis{Label: inWords(first.Metric), Unit: first.Unit, Scale: plot.Log}}
	efficiency := plot.Chart{
		Title: "Efficiency by " + x.Label, Caption: "The speed-up over the growth in ranks, against the smallest job.", X: x,
		Y: plot.Axis{Label: "efficiency", Unit: "%", Include: []float64{0}}, Guides: []plot.Guide{{At: 100, Label: "ideal", Dashed: true}},
	}
	for style, s := range studies {
		measured, ideal, share := plot.Series{Name: s.name(), Style: style}, plot.Series{Style: style, Shape: plot.Dashes}, plot.Series{Name: s.name(), Style: style}
		if len(ordered.GroupBy(s.Steps, func(step scaling.Step) int { return step.Ranks })) < len(s.Steps) && !s.byNodes() {
			measured.Shape, share.Shape = plot.Marks, plot.Marks // a line would join the same ranks on other nodes
		}
		for _, step := range s.Steps {
			at := float64(step.Ranks)
			if s.byNodes() {
				at = float64(step.Nodes)
			}
			tip := join("\n", s.name(), number.Plural(step.Ranks, "rank")+" on "+number.Plural(step.Nodes, "node"), number.Human(step.Value, s.Unit), ratios(step))
			measured.Points = append(measured.Points, plot.Point{X: at, Y: step.Value, Low: step.Min, High: step.Max, Tip: tip})
			if step.Efficiency > 0 {
				share.Points = append(share.Points, plot.Point{X: at, Y: 100 * step.Efficiency, Tip: tip})
				best := step.Value / step.Efficiency
				if s.Unit == bench.Time.Unit {
					best = step.Value * step.Efficiency
				}
				ideal.Points = append(ideal.Points, plot.Point{X: at, Y: best})
			}
			if step.Launches > 1 {
				figures.Caption = "The median of the launches, and their range."
			}
		}
		figures.Series = append(figures.Series, ideal, measured)
		if share.Points != nil {
			efficiency.Series = append(efficiency.Series, share)
		}
	}
	if efficiency.Series == nil {
		figures.Caption = join(" ", figures.Caption, "More ranks are not meant to improve this figure, so it has no ideal line.")
		return []drawing{figures}
	}
	figures.Series = append(figures.Series, plot.Series{Name: "ideal", Shape: plot.Dashes, Colour: plot.Grey})
	figures.Title += " (" + string(first.Kind) + " scaling)"
	return []drawing{figures, efficiency}
}

func ratios(step scaling.Step) string {
	var parts []string
	for _, r := range []struct {
		name, unit string
		value      float64
	}{{"speed-up ", "x", step.Speedup}, {"efficiency ", "%", 100 * step.Efficiency}, {"slowdown ", "x", step.Slowdown}} {
		if r.value != 0 {
			parts = append(parts, r.name+number.Human(r.value, r.unit))
		}
	}
	return join(", ", parts...)
}

func scalingTable(studies []study) table {
	t := table{Title: "Scaling of " + inWords(studies[0].Metric), Head: slices.Concat(cells("Study"), numbers("Nodes", "Ranks", "Launches", "Figure"), cells("Against the smallest job"))}
	for _, s := range studies {
		for _, step := range s.Steps {
			t.Rows = append(t.Rows, slices.Concat(cells(cmp.Or(s.name(), s.Bench)),
				numbers(fmt.Sprint(step.Nodes), fmt.Sprint(step.Ranks), fmt.Sprint(step.Launches), number.Human(step.Value, s.Unit)), cells(ratios(step))))
		}
	}
	t.Folded = len(t.Rows) > mostRows
	return t
}
