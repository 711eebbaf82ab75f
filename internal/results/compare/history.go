package compare

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"gobench/internal/results/record"
)

// Change is a place in a history at which the figures moved to another level.
type Change struct {
	Run     string    `json:"run"` // the first at the new level
	Started time.Time `json:"started"`
	// Answer and Differences compare the new level with the one before.
	Answer      []string     `json:"answer"`
	Differences []Difference `json:"differences"`
}

// History compares runs with those earlier ones that have their conditions, and ended well. The reference is
// the launches since the last change point. Those before it add to what is known of the spread.
func History(runs, earlier []*record.Record, q Question) Comparison {
	now := launchesOf(runs...)
	earlier = slices.DeleteFunc(slices.Clone(earlier), notInHistory)
	var reference []launch
	var older [][]launch
	var changes []Change
	for _, history := range histories(conditionsOf(now).keep(launchesOf(earlier...))) {
		track := trackOf(history, q)
		found := track.Levels
		changes = append(changes, track.Changes...)
		reference = append(reference, settled(found[len(found)-1], q)...)
		older = append(older, found[:len(found)-1]...)
	}
	m := match(reference, now, q.Metric)
	for _, level := range older {
		m.addLevel(level)
	}
	c := m.compare("the history", "the run", design{level: storedLevel, margin: q.Margin})
	c.OnlyInA = append(c.OnlyInA, newlySkipped(runs, earlier[max(0, len(earlier)-shortestLevel):])...)
	slices.SortStableFunc(changes, func(a, b Change) int { return a.Started.Compare(b.Started) })
	c.B, c.Failures, c.Changes = names(runs), append(c.Failures, failures(c.NameB, runs)...), changes
	return c
}

// newlySkipped names the rows that were skipped, though one of the recent runs measured them.
func newlySkipped(runs, recent []*record.Record) (rows []string) {
	name := func(res record.Result) string { return words(res.Bench, res.Case, res.Params.String()) }
	measured := map[string]bool{}
	for _, r := range recent {
		for _, res := range r.Results {
			measured[name(res)] = measured[name(res)] || res.Valid
		}
	}
	for _, r := range runs {
		for _, res := range r.Results {
			if res.Skipped != "" && measured[name(res)] {
				rows = append(rows, words(res.Bench, res.Case, res.Params.Only(res.Axes).String()))
			}
		}
	}
	return rows
}

// Unmatched names the benchmarks of B that have no point in common with A.
func (c Comparison) Unmatched() (benches []string) {
	for _, point := range c.OnlyInB {
		name, _, _ := strings.Cut(point, " ")
		if !slices.Contains(benches, name) && !slices.ContainsFunc(c.Points, func(p Point) bool { return p.Bench == name }) {
			benches = append(benches, name)
		}
	}
	return benches
}

// changeTo describes a change point. Its place was chosen from the figures, so they give no honest interval.
func changeTo(after, before []launch, q Question) Change {
	c := match(before, after, q.Metric).compare("before", "it", design{level: storedLevel, margin: q.Margin})
	for i := range c.Points {
		c.Points[i].CI95 = nil
	}
	c.Points = moved(c.Points)
	across := match(before[len(before)-1:], after[:1], q.Metric)
	return Change{after[0].Run.Name(), after[0].Started, c.changesInWords(), differences(across.sides, across.identity)}
}

// moved gives the point that moved most a verdict, if none has one.
func moved(points []Point) []Point {
	if len(points) == 0 || slices.ContainsFunc(points, func(p Point) bool { return p.Changed() }) {
		return points
	}
	most := &points[0]
	for i, p := range points {
		if math.Abs(math.Log(p.Ratio)) > math.Abs(math.Log(most.Ratio)) {
			most = &points[i]
		}
	}
	most.Verdict = most.direction(most.Ratio > 1)
	return points
}

// settled leaves out the newest launches of a level if they all differ from the rest. They are too few for a
// change point, and would so widen the spread that the second night of a regression passed.
func settled(level []launch, q Question) []launch {
	const leastRest = 10 // fewer may not have shown all that is usual
	for newest := shortestLevel - 1; newest > 0; newest-- {
		at := len(level) - newest
		if at >= leastRest && !slices.ContainsFunc(level[at:], func(l launch) bool {
			found := design{level: storedLevel, margin: q.Margin}.judge(match(level[:at], []launch{l}, q.Metric).shared())
			return !slices.ContainsFunc(found, Outcome.Changed)
		}) {
			return level[:at]
		}
	}
	return level
}

// conditions is a set of rows, each with what it was asked to measure.
type conditions map[string]bool

func rowConditions(l launch, res *record.Result) string {
	return fmt.Sprint(res.Bench, " ", res.Case, " ", l.Run.Conditions(res))
}

func conditionsOf(launches []launch) conditions {
	all := conditions{}
	for _, l := range launches {
		for i := range l.Figures {
			all[rowConditions(l, &l.Figures[i])] = true
		}
	}
	return all
}

// keep returns the launches that have such rows, without their other rows.
func (c conditions) keep(launches []launch) (kept []launch) {
	for _, l := range launches {
		l.Figures = slices.DeleteFunc(slices.Clone(l.Figures), func(res record.Result) bool { return !c[rowConditions(l, &res)] })
		if len(l.Figures) > 0 {
			kept = append(kept, l)
		}
	}
	return kept
}

// Alike returns a test of whether a stored run has a figure with the conditions of one of these runs'.
func Alike(runs []*record.Record) func(*record.Record) bool {
	wanted := conditionsOf(launchesOf(runs...))
	return func(r *record.Record) bool { return len(wanted.keep(launchesOf(r))) > 0 }
}

// histories sorts launches into those that repeat one another, such as each batch of a nightly suite.
func histories(launches []launch) (all [][]launch) {
	place := map[string]int{}
	for _, l := range launches {
		key := rowConditions(l, &l.Figures[0])
		if _, ok := place[key]; !ok {
			place[key], all = len(all), append(all, nil)
		}
		all[place[key]] = append(all[place[key]], l)
	}
	return all
}
