package compare

import (
	"slices"

	"gobench/internal/results/record"
)

// Track is the launches that repeat one another, oldest first, cut at their change points.
type Track struct {
	Levels [][]record.LaunchFigures
	// Changes lie between the levels.
	Changes []Change
}

// Tracks returns the histories that some runs make, with the change points that History would find in them.
func Tracks(runs []*record.Record, q Question) (tracks []Track) {
	runs = slices.DeleteFunc(slices.Clone(runs), notInHistory)
	for _, history := range histories(launchesOf(runs...)) {
		tracks = append(tracks, trackOf(history, q))
	}
	return tracks
}

func notInHistory(r *record.Record) bool { return r.Status != record.OK || r.Experiment != nil }

func trackOf(history []launch, q Question) Track {
	t := Track{Levels: levels(history, q.Metric)}
	for i, level := range t.Levels[1:] {
		t.Changes = append(t.Changes, changeTo(level, t.Levels[i], q))
	}
	return t
}

// Figure returns the value by which a launch is compared. It is that of its table, unless that is a mean.
func Figure(m record.Metric) float64 { return figureOf(launch{}, m).value }

// WithB gives side B another name, as for the third of several sides.
func (c Comparison) WithB(name string) Comparison {
	c.Failures = slices.Clone(c.Failures)
	for i := range c.Failures {
		if c.Failures[i].Side == c.NameB {
			c.Failures[i].Side = name
		}
	}
	c.NameB = name
	c.Answer = c.answer()
	return c
}
