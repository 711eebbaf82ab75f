package measure

import (
	"testing"

	"gobench/internal/bench"
	"gobench/internal/results/record"
)

func TestFootNamesTheRankThatLagsMost(t *testing.T) {
	row := func(name string, m bench.Metric, byRank ...float64) record.Result {
		return record.Result{Case: name, Valid: true, Metrics: map[string]record.Metric{m.Name: {Ranks: m.AcrossRanks(byRank)}}}
	}
	nodes := []record.Node{{Hosts: []record.Host{{Name: "n0", Ranks: []record.RankPlace{{Rank: 0}}}, {Name: "n1", Ranks: []record.RankPlace{{Rank: 1}}}}}}
	broken := row("peak", bench.Flops, 6, 10)
	broken.Valid, broken.Error = false, "lane 3"
	for want, rows := range map[string][]record.Result{
		"Slowest rank: 1 on n1, at 50.0% of the ranks' mean speed in L2\nCheck passed\n":                   {row("L1", bench.Bandwidth, 9, 10), row("L2", bench.Bandwidth, 3, 1)},
		"Slowest rank: 1 on n1, at 75.0% of the ranks' mean speed in chase\nCheck passed\n":                {row("chase", bench.Time, 1, 2)},
		"Slowest rank: 0 on n0, at 75.0% of the ranks' mean speed in peak\nCheck FAILED in peak: lane 3\n": {broken},
	} {
		s := &bench.Sheet{Record: &record.Record{Nodes: nodes, Launch: record.Launch{Ranks: 2}}}
		PrintFoot(s, rows)
		if s.String() != want {
			t.Errorf("got %q, want %q", s.String(), want)
		}
	}
}
