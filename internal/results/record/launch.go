package record

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// LaunchFigures are the Figures that one start of gobench measured.
type LaunchFigures struct {
	// ID is unique across records. Two different selections from one launch have different ids.
	ID string
	// Started is the run's start where the record does not have the launch's own.
	Started time.Time
	// Run is the record as it would be if this launch were its only one, as Setting gives it.
	Run     *Record
	Figures []Result
}

// ByLaunch groups the Figures by launch, in the order of the launches, and leaves out a launch that has none.
// A suite's scores rest on several launches, so they come last, as one more.
func (r *Record) ByLaunch() []LaunchFigures {
	parts := r.Launches()
	launches := make([]LaunchFigures, len(parts), len(parts)+1)
	for i, p := range parts {
		launches[i] = LaunchFigures{ID: r.launchID(i), Started: cmp.Or(p.Started, r.Started), Run: r.Setting(&Result{Part: i})}
	}
	launches = append(launches, LaunchFigures{ID: r.ID + "/scores", Started: r.Started, Run: r})
	for _, res := range r.Figures() {
		i := r.partOf(&res)
		if res.Bench == SuiteBench {
			i = len(parts)
		}
		launches[i].Figures = append(launches[i].Figures, res)
	}
	return slices.DeleteFunc(launches, func(l LaunchFigures) bool { return l.Figures == nil })
}

// partOf returns a result's place in Launches. The first launch stands in for one that the record lacks.
func (r *Record) partOf(res *Result) int {
	if res.Part < 0 || res.Part >= len(r.Parts) {
		return 0
	}
	return res.Part
}

func (r *Record) launchID(part int) string {
	if len(r.Parts) == 0 {
		return r.Name()
	}
	return cmp.Or(r.Parts[part].ID, fmt.Sprint(r.ID, "/", part))
}

// Name is the id, followed by the selection if the record holds only a part of its run.
func (r *Record) Name() string {
	if r.Selection == "" {
		return r.ID
	}
	return r.ID + ":" + r.Selection
}

// OnBothSides names a run of which a and b hold the same result, or returns "". Two selections from one run may have none in common.
func OnBothSides(a, b []*Record) string {
	key := func(res Result) string { return fmt.Sprint(res.Point, res.Bench, res.Case, res.Params) }
	for _, x := range a {
		for _, y := range b {
			if x.ID != y.ID {
				continue
			}
			inX := map[string]bool{}
			for _, res := range x.Results {
				inX[key(res)] = true
			}
			if x.Selection == y.Selection || slices.ContainsFunc(y.Results, func(res Result) bool { return inX[key(res)] }) {
				return x.ID
			}
		}
	}
	return ""
}
