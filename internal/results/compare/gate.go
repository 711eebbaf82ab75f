package compare

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gobench/internal/base/fault"
	"gobench/internal/base/text"
	"gobench/internal/results/record"
)

// Failure is a run that did not end well. Those of its figures that were checked are still compared.
type Failure struct {
	Side   string        `json:"side"` // its name
	ID     string        `json:"id"`
	Status record.Status `json:"status"` // invalid if it found wrong data, however it ended
	Error  string        `json:"error,omitempty"`
}

func failures(side string, runs []*record.Record) (all []Failure) {
	for _, r := range runs {
		f := Failure{Side: side, ID: r.ID, Status: r.Status, Error: r.Error}
		wrong := slices.IndexFunc(r.Results, func(res record.Result) bool { return !res.Valid && len(res.Metrics) > 0 })
		if wrong >= 0 {
			f.Status, f.Error = record.Invalid, cmp.Or(r.Results[wrong].Error, r.Error)
		}
		if f.Status != record.OK {
			all = append(all, f)
		}
	}
	return all
}

// FirstFew names the beginning of a list, and counts the rest.
func FirstFew(names []string) string {
	const most = 3
	switch {
	case len(names) == 0:
		return "none"
	case len(names) > most:
		return fmt.Sprintf("%s and %d more", FirstFew(names[:most]), len(names)-most)
	}
	return text.Line(strings.Join(names, ", "))
}

// tooSlowToPass reports whether a loss is great, and beyond what equal launches showed. Launches that cannot
// show such a loss are too few.
func (o Outcome) tooSlowToPass() bool { return 1/o.Ratio > max(1.5, 1.1*o.usual) }

// Gate returns nil only if every run ended well, B has every point of A, and no point is shown to be under the
// floor or lacks the launches to show it. Otherwise it gives every reason. The first sets the exit code: wrong
// data, then a regression that was shown, then whatever could not be judged.
func (c Comparison) Gate(floor float64) error {
	var wrong, unfinished []string
	for _, f := range c.Failures {
		if f.Status == record.Invalid {
			wrong = append(wrong, fmt.Sprintf("%s of %s", f.ID, f.Side))
		} else {
			unfinished = append(unfinished, fmt.Sprintf("%s of %s (%s)", f.ID, f.Side, f.Status))
		}
	}
	var shown, open []string
	for _, p := range c.Under(floor) {
		named := fmt.Sprintf("%s (%.3f)", p, p.Ratio)
		if p.Verdict == Worse || p.Verdict == Same && p.CI95[1] < 1 {
			shown = append(shown, named)
		} else if p.Basis == "" || p.tooSlowToPass() {
			open = append(open, named)
		}
	}

	var reasons []string
	code := 0
	refuse := func(exit int, reason string) { code, reasons = cmp.Or(code, exit), append(reasons, reason) }
	if wrong != nil {
		refuse(fault.Invalid, "these runs failed their data check: "+text.Line(strings.Join(wrong, ", ")))
	}
	if shown != nil {
		refuse(fault.Short, fmt.Sprintf("%s is worse than %s, and under %g of it, in %s", c.NameB, c.NameA, floor, FirstFew(shown)))
	}
	if unfinished != nil {
		refuse(fault.Failed, "these runs did not measure everything: "+text.Line(strings.Join(unfinished, ", ")))
	}
	if open != nil {
		refuse(fault.Failed, fmt.Sprintf("%s is under %g of %s in %s, with too few launches to tell that from noise", c.NameB, floor, c.NameA, FirstFew(open)))
	}
	if len(c.OnlyInA) > 0 {
		refuse(fault.Failed, c.NameB+" has no checked figure for "+FirstFew(c.OnlyInA))
	}
	if code == 0 {
		return nil
	}
	return fault.With(code, errors.New(strings.Join(reasons, "\n")))
}

// Under returns the points that are better one way, and whose ratio is under the floor.
func (c Comparison) Under(floor float64) []Point {
	return slices.DeleteFunc(slices.Clone(c.Points), func(p Point) bool { return p.better == "" || p.Ratio >= floor })
}

// Directed reports whether some point is better one way, so that a gate has something to judge.
func (c Comparison) Directed() bool {
	return slices.ContainsFunc(c.Points, func(p Point) bool { return p.better != "" })
}
