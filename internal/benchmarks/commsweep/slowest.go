package commsweep

import (
	"gobench/internal/bench"
	"gobench/internal/benchmarks/osu"
	"gobench/internal/results/record"
)

// PrintSlowest ends a collective's table with the rank that had the longest time in most rows. The line is a comment
// for readers of the rows, and OSU's own layout does not get it.
func PrintSlowest(s *bench.Sheet, rows []record.Result) {
	if s.Record.Layout == osu.Layout || s.Record.Launch.Ranks < 2 {
		return
	}
	type tally struct {
		rows   int
		excess float64 // the sum over those rows of its time's share above the ranks' mean
	}
	tallies, counted := map[int]tally{}, 0
	var slowest int
	for _, row := range rows {
		ranks := row.Metrics[bench.Time.Name].Ranks
		if !row.Valid || ranks == nil || ranks.Mean <= 0 {
			continue
		}
		counted++
		t := tallies[ranks.Slowest]
		t = tally{t.rows + 1, t.excess + ranks.Max/ranks.Mean - 1}
		if most := tallies[slowest]; t.rows > most.rows || t.rows == most.rows && t.excess > most.excess {
			slowest = ranks.Slowest
		}
		tallies[ranks.Slowest] = t
	}
	if counted == 0 {
		return
	}
	t := tallies[slowest]
	host, _ := record.Locate(s.Record.Nodes, slowest)
	s.Printf("# Slowest rank: %d on %s, %.0f%% above the ranks' mean time", slowest, host, max(0, 100*t.excess/float64(t.rows)))
	if counted > 1 {
		s.Printf(", in %d of %d rows", t.rows, counted)
	}
	s.Printf("\n")
}
