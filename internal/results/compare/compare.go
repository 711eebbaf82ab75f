// Package compare judges whether one set of launches is faster or slower than another. A launch counts once:
// its samples share its placement and its pages, so they say nothing of the next launch.
package compare

import (
	"fmt"
	"slices"
	"strings"

	"gobench/internal/base/ordered"
	"gobench/internal/results/record"
)

const (
	// Alpha is the share of whole comparisons of equal sides that may show a change.
	Alpha = 0.05
	// storedLevel leaves a reserve, since launches that were not made in random order are never quite alike.
	storedLevel = 0.03
	// DefaultMargin is the largest difference that counts as none.
	DefaultMargin = 0.05
)

// Question says what to compare.
type Question struct {
	Metric string // empty for each benchmark's headline, or "all"
	Margin float64
}

// Comparison is B against A.
type Comparison struct {
	Answer   []string  `json:"answer"` // the points' verdicts in words
	NameA    string    `json:"name_a"`
	NameB    string    `json:"name_b"`
	A        []string  `json:"a"` // the runs' ids
	B        []string  `json:"b"`
	Failures []Failure `json:"failures"`
	Margin   float64   `json:"margin"`
	// InTurns says that the sides' launches alternate, so that a drift of the machine touches both alike.
	InTurns     bool         `json:"in_turns"`
	Differences []Difference `json:"differences"`
	Points      []Point      `json:"points"`
	// OnlyInA and OnlyInB name the points for which the other side has no checked figure.
	OnlyInA []string `json:"only_in_a"`
	OnlyInB []string `json:"only_in_b"`
	// WarningsA and WarningsB are the warnings that the sides' figures carry, each once.
	WarningsA []string `json:"warnings_a"`
	WarningsB []string `json:"warnings_b"`
	// Changes are the change points of a history.
	Changes []Change `json:"changes,omitempty"`
}

// Point is one metric of one row of a table, on both sides.
type Point struct {
	Bench  string        `json:"bench"`
	Case   string        `json:"case"`
	Params record.Values `json:"params"` // those that tell it from the benchmark's other rows
	Metric string        `json:"metric"`
	Unit   string        `json:"unit"`
	Outcome
	better string // "higher", "lower", or empty for a metric that is better neither way
}

func (p Point) String() string { return words(p.Bench, p.Case, p.Params.String(), p.Metric) }

func words(parts ...string) string {
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

// Runs compares the checked figures of two sets of runs. Where their launches are too few for a test of their
// own, it calls stored for other runs, from which it takes the spread between launches.
func Runs(a, b []*record.Record, q Question, stored func() []*record.Record) Comparison {
	m := match(launchesOf(a...), launchesOf(b...), q.Metric)
	d := design{level: storedLevel, margin: q.Margin}
	if d.lacksLaunches(m.shared()) {
		m.addSpread(without(launchesOf(stored()...), slices.Concat(m.sides[:]...)))
	}
	c := m.compare("A", "B", d)
	c.Failures = slices.Concat(c.Failures, failures("A", a), failures("B", b))
	c.A, c.B = names(a), names(b)
	return c
}

func (m *matching) compare(nameA, nameB string, d design) Comparison {
	c := Comparison{
		NameA: nameA, NameB: nameB, A: runsOf(m.sides[0]), B: runsOf(m.sides[1]), Failures: []Failure{}, Margin: d.margin,
		Differences: differences(m.sides, m.identity), WarningsA: record.WarningsOf(m.sides[0]), WarningsB: record.WarningsOf(m.sides[1]),
		Points: []Point{}, OnlyInA: []string{}, OnlyInB: []string{}, InTurns: true,
	}
	shared := m.shared()
	for i, outcome := range d.judge(shared) {
		shared[i].Outcome = outcome
		c.Points = append(c.Points, shared[i].Point)
		c.InTurns = c.InTurns && (d.paired || shared[i].inTurns())
	}
	for _, s := range m.series {
		if s.figures[1] == nil {
			c.OnlyInA = append(c.OnlyInA, s.String())
		} else if s.figures[0] == nil {
			c.OnlyInB = append(c.OnlyInB, s.String())
		}
	}
	c.Answer = c.answer()
	return c
}

// NothingInCommon says why there are no points.
func (c Comparison) NothingInCommon() error {
	return fmt.Errorf("the sides have no checked figure in common; %s has %s, and %s has %s", c.NameA, FirstFew(c.OnlyInA), c.NameB, FirstFew(c.OnlyInB))
}

func names(runs []*record.Record) (list []string) {
	for _, r := range runs {
		list = append(list, r.Name())
	}
	return list
}

func runsOf(launches []launch) []string {
	list := []string{}
	for _, l := range launches {
		list = append(list, l.Run.Name())
	}
	return ordered.Unique(list)
}
