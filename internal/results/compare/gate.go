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
	Side   string        `json:"side"` // "A" or "B"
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

// Gate returns nil only if every run ended well, and B has every point of A, from enough launches to judge
// it, at a ratio of floor or more. Otherwise it gives every reason. The first sets the exit code: wrong data,
// then a regression that was shown, then whatever could not be judged.
func (c Comparison) Gate(floor float64) error {
	var wrong, unfinished []string
	for _, f := range c.Failures {
		if f.Status == record.Invalid {
			wrong = append(wrong, fmt.Sprintf("%s of %s", f.ID, f.Side))
		} else {
			unfinished = append(unfinished, fmt.Sprintf("%s of %s (%s)", f.ID, f.Side, f.Status))
		}
	}
	under, needed := map[string][]string{}, map[string][]int{}
	var unjudged []string // noise may have lifted these over the floor
	for _, p := range c.Points {
		switch {
		case !p.directed:
			continue
		case p.Ratio < floor:
			under[p.Verdict] = append(under[p.Verdict], fmt.Sprintf("%s (%.3f)", p, p.Ratio))
		case p.Verdict == Undecided:
			unjudged = append(unjudged, p.String())
		default:
			continue
		}
		needed[p.Verdict] = append(needed[p.Verdict], p.Needed)
	}

	var reasons []string
	code := 0
	refuse := func(exit int, reason string) { code, reasons = cmp.Or(code, exit), append(reasons, reason) }
	if wrong != nil {
		refuse(fault.Invalid, "these runs failed their data check: "+text.Line(strings.Join(wrong, ", ")))
	}
	if points := under[Worse]; points != nil {
		refuse(fault.Short, fmt.Sprintf("side B is clearly under %g of A in %s", floor, FirstFew(points)))
	}
	if unfinished != nil {
		refuse(fault.Failed, "these runs did not measure everything: "+text.Line(strings.Join(unfinished, ", ")))
	}
	if points := under[Undecided]; points != nil {
		refuse(fault.Failed, fmt.Sprintf("side B is under %g of A in %s, with too few launches to tell that from noise; it takes %d launches a side",
			floor, FirstFew(points), slices.Max(needed[Undecided])))
	}
	if unjudged != nil {
		refuse(fault.Failed, fmt.Sprintf("there are too few launches to judge %s; it takes %d launches a side", FirstFew(unjudged), slices.Max(needed[Undecided])))
	}
	if points := under[Same]; points != nil && under[Worse] == nil {
		refuse(fault.Failed, fmt.Sprintf("side B is under %g of A in %s, but the launches vary too much to tell that from noise; it takes about %d launches a side",
			floor, FirstFew(points), slices.Min(needed[Same])))
	}
	if len(c.OnlyInA) > 0 {
		refuse(fault.Failed, "side B has no checked figure for "+FirstFew(c.OnlyInA))
	}
	if code == 0 {
		return nil
	}
	return fault.With(code, errors.New(strings.Join(reasons, "\n")))
}

// Directed reports whether some point is better one way, so that a gate has something to judge.
func (c Comparison) Directed() bool {
	return slices.ContainsFunc(c.Points, func(p Point) bool { return p.directed })
}
