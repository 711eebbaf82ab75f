package cli

import (
	"strings"
	"testing"

	"gobench/internal/bench"
)

func TestRewrite(t *testing.T) {
	bench.Register(&bench.Benchmark{Name: "demo", Params: []*bench.Param{
		{Name: "seed", Short: "s", Kind: bench.Count, Bare: "0"}, {Name: "all", Short: "a", Kind: bench.Switch}, {Name: "name", Short: "n", Kind: bench.Text},
	}})
	for typed, want := range map[string]string{
		"gobench --min 8 --bench demo -s7":      "demo --min 8 -s=7",
		"gobench --bench=demo -as50,95 -s -s=1": "demo -as=50,95 -s -s=1",
		"/opt/bin/demo -s7":                     "demo -s=7",
		"gobench demo -n -s7 --name -s7 -ns7":   "demo -n -s7 --name -s7 -ns7",
		"gobench demo -- -s7":                   "demo -- -s7",
		"gobench list --bench demo":             "list --bench demo",
		"gobench --workspace w db --bench demo": "--workspace w db --bench demo",
	} {
		if got, err := rewrite(strings.Fields(typed)); strings.Join(got, " ") != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", typed, got, err, want)
		}
	}
}
