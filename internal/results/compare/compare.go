// Package compare compares two sets of runs, point by point.
package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gobench/internal/results/record"
)

// Comparison is B against A.
type Comparison struct {
	A        []string  `json:"a"` // the runs' ids
	B        []string  `json:"b"`
	Failures []Failure `json:"failures"`
	// InTurns says that neither side's launches all came before the other's.
	InTurns     bool         `json:"in_turns"`
	Differences []Difference `json:"differences"`
	Points      []Point      `json:"points"`
	// OnlyInA and OnlyInB name the points for which the other side has no checked figure.
	OnlyInA []string `json:"only_in_a"`
	OnlyInB []string `json:"only_in_b"`
	// WarningsA and WarningsB are the warnings that the sides' figures carry, each once.
	WarningsA []string `json:"warnings_a"`
	WarningsB []string `json:"warnings_b"`
}

// Point is one metric of one row of a table, on both sides.
type Point struct {
	Bench  string        `json:"bench"`
	Case   string        `json:"case"`
	Params record.Values `json:"params"` // those that tell it from the benchmark's other rows
	Metric string        `json:"metric"`
	Unit   string        `json:"unit"`
	Outcome
	directed bool // it is better one way
}

func (p Point) String() string {
	return strings.Join(strings.Fields(fmt.Sprint(p.Bench, " ", p.Case, " ", p.Params, " ", p.Metric)), " ")
}

// row is one of a run's Figures.
type row struct {
	record.Result
	run string
}

func rowsOf(runs []*record.Record) (rows []row) {
	for _, r := range runs {
		for _, res := range r.Figures() {
			rows = append(rows, row{res, r.ID})
		}
	}
	return rows
}

// identities returns, for each benchmark, the parameters that tell its rows apart: those that vary
// within a side, and the message size. Any other that differs is part of what is being compared.
func identities(sides [2][]row) map[string][]string {
	names := map[string][]string{}
	for _, side := range sides {
		byBench := map[string][]record.Values{}
		for _, r := range side {
			byBench[r.Bench] = append(byBench[r.Bench], r.Params)
		}
		for name, params := range byBench {
			names[name] = slices.Concat(names[name], record.Varying(params), []string{record.SizeParam})
		}
	}
	return names
}

// shareHeadlines gives rows with the same metrics the headline of the first, since releases may choose differently.
func shareHeadlines(sides [2][]row) {
	first := map[string]string{}
	for _, side := range sides {
		for i, r := range side {
			key := fmt.Sprint(r.Bench, slices.Sorted(maps.Keys(r.Metrics)))
			first[key] = cmp.Or(first[key], r.Headline)
			side[i].Headline = first[key]
		}
	}
}

// metricsOf returns the metrics to compare: the headline, the one named, or "all" that have a direction.
func metricsOf(res *record.Result, want string) []string {
	named := res.Keys(cmp.Or(want, res.Headline))
	return slices.DeleteFunc(slices.Sorted(maps.Keys(res.Metrics)), func(name string) bool {
		return res.Metrics[name].Value <= 0 || !slices.Contains(named, name) && (want != "all" || res.Metrics[name].Better == "")
	})
}

// Runs compares the checked figures of two sets of runs. Each has one or more, oldest first.
func Runs(a, b []*record.Record, metric string) Comparison {
	sides := [2][]row{rowsOf(a), rowsOf(b)}
	shareHeadlines(sides)
	identity := identities(sides)
	type match struct {
		Point
		series
	}
	var order []*match
	matches := map[string]*match{}
	for side, rows := range sides {
		repeats := map[[2]string]int{} // a run may hold the same point twice, which is not two launches
		for _, r := range rows {
			for _, name := range metricsOf(&r.Result, metric) {
				p := Point{Bench: r.Bench, Case: r.Case, Params: r.Params.Only(identity[r.Bench]), Metric: name, Unit: r.Metrics[name].Unit}
				repeats[[2]string{r.run, p.String()}]++
				key := fmt.Sprint(p, repeats[[2]string{r.run, p.String()}], p.Unit)
				if matches[key] == nil {
					matches[key] = &match{Point: p}
					order = append(order, matches[key])
				}
				matches[key].add(side, r.run, r.Metrics[name])
			}
		}
	}

	c := Comparison{A: ids(a), B: ids(b), Differences: differences(a, b, sides, identity), Points: []Point{}, OnlyInA: []string{}, OnlyInB: []string{}}
	c.WarningsA, c.WarningsB = warnings(sides[0]), warnings(sides[1])
	c.Failures = append(append([]Failure{}, failures("A", a)...), failures("B", b)...)
	c.InTurns = a[0].Started.Before(b[len(b)-1].Started) && b[0].Started.Before(a[len(a)-1].Started)
	var shared []*series
	for _, m := range order {
		switch {
		case m.runs[1] == nil:
			c.OnlyInA = append(c.OnlyInA, m.String())
		case m.runs[0] == nil:
			c.OnlyInB = append(c.OnlyInB, m.String())
		default:
			m.directed = m.better != ""
			c.Points, shared = append(c.Points, m.Point), append(shared, &m.series)
		}
	}
	for i, outcome := range judge(shared) {
		c.Points[i].Outcome = outcome
	}
	return c
}

func warnings(rows []row) []string {
	all := []string{}
	for _, r := range rows {
		all = append(all, r.Warnings...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func ids(runs []*record.Record) (list []string) {
	for _, r := range runs {
		list = append(list, r.ID)
	}
	return list
}
