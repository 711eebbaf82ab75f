package commsweep

import (
	"testing"

	"gobench/internal/bench"
	"gobench/internal/results/record"
)

func TestSlowestRank(t *testing.T) {
	row := func(valid bool, times ...float64) record.Result {
		return record.Result{Valid: valid, Metrics: map[string]record.Metric{"time": {Ranks: bench.Time.AcrossRanks(times)}}}
	}
	nodes := []record.Node{{Hosts: []record.Host{{Name: "a", Ranks: []record.RankPlace{{Rank: 0}}}, {Name: "b", Ranks: []record.RankPlace{{Rank: 1}}}}}}
	for name, c := range map[string]struct {
		layout string
		rows   []record.Result
		want   string
	}{
		"most rows outrank one outlier": {
			"table", []record.Result{row(true, 99, 1), row(true, 1, 3), row(true, 9, 11)},
			"# Slowest rank: 1 on b, 30% above the ranks' mean time, in 2 of 3 rows\n",
		},
		"a tie goes to the greater excess": {
			"table", []record.Result{row(true, 9, 11), row(true, 3, 1)},
			"# Slowest rank: 0 on a, 50% above the ranks' mean time, in 1 of 2 rows\n",
		},
		"wrong data does not count": {
			"table", []record.Result{row(true, 1, 3), row(false, 99, 1)}, "# Slowest rank: 1 on b, 50% above the ranks' mean time\n",
		},
		"no times":     {"table", []record.Result{row(true, 0, 0)}, ""},
		"OSU's layout": {"osu", []record.Result{row(true, 1, 3)}, ""},
	} {
		s := &bench.Sheet{Record: &record.Record{Layout: c.layout, Nodes: nodes, Launch: record.Launch{Ranks: 2}}}
		if PrintSlowest(s, c.rows); s.String() != c.want {
			t.Errorf("%s: got %q, want %q", name, s, c.want)
		}
	}
}
