package compare

import (
	"slices"

	"gobench/internal/results/record"
)

// An experiment may stop at the first of these counts of rounds at which every point is decided. Each look spends
// its own part of Alpha, and the rest is left for the rounds that have been made when the time is up.
var looks = map[int]float64{10: 0.002, 16: 0.002, 25: 0.002, 40: 0.002, 64: 0.002, 100: 0.001, 160: 0.001, 250: 0.001, 400: 0.001, 640: 0.001}

// LastLevel is what the looks leave of Alpha.
const LastLevel = Alpha - 0.015

// Experiment compares each other side with the first, over the finished rounds. They share the record's level.
func Experiment(r *record.Record) []Comparison { return judgeRounds(r, r.Experiment.Level) }

func judgeRounds(r *record.Record, level float64) (all []Comparison) {
	e := r.Experiment
	byPart := map[int]launch{}
	for _, l := range r.ByLaunch() {
		byPart[l.Figures[0].Part] = l
	}
	side := func(i int) (launches []launch) {
		for _, parts := range e.Rounds {
			if i < len(parts) && byPart[parts[i]].Figures != nil {
				launches = append(launches, byPart[parts[i]])
			}
		}
		return launches
	}
	for i := 1; i < len(e.Sides); i++ {
		d := design{paired: true, level: min(max(level, 1e-3), Alpha) / float64(len(e.Sides)-1), margin: e.Margin}
		all = append(all, match(side(0), side(i), e.Metric).compare(e.Sides[0].Name, e.Sides[i].Name, d))
	}
	return all
}

// Look says whether an experiment may stop after the rounds that it has, and at which level they are then judged.
// With a floor above 0, each point must also be clearly over or under that ratio.
func Look(r *record.Record, floor float64) (level float64, stop bool) {
	level, due := looks[len(r.Experiment.Rounds)]
	return level, due && !slices.ContainsFunc(judgeRounds(r, level), func(c Comparison) bool {
		return slices.ContainsFunc(c.Points, func(p Point) bool {
			return p.Verdict == Undecided || p.Basis == BySpread || p.CI95 != nil && p.CI95[0] < floor && floor < p.CI95[1]
		})
	})
}
