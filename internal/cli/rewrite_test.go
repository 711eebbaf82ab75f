package cli

import (
	"strings"
	"testing"

	"gobench/internal/bench"
	"gobench/internal/measure"
)

func TestRewrite(t *testing.T) {
	all := measure.List{{Declaration: bench.Declaration{Name: "demo", Params: bench.List(
		bench.Count(bench.Param{Name: "seed", Short: "s", Bare: "0"}), bench.Switch(bench.Param{Name: "all", Short: "a"}), bench.Text(bench.Param{Name: "name", Short: "n"}),
	)}}}
	for typed, want := range map[string]string{
		"gobench --min 8 --bench demo -s7":      "demo --min 8 -s=7",
		"gobench --bench=demo -as50,95 -s -s=1": "demo -as=50,95 -s -s=1",
		"/opt/bin/demo -s7":                     "demo -s=7",
		"gobench demo -n -s7 --name -s7 -ns7":   "demo -n -s7 --name -s7 -ns7",
		"gobench demo -- -s7":                   "demo -- -s7",
		"gobench list --bench demo":             "list --bench demo",
		"gobench --workspace w db --bench demo": "--workspace w db --bench demo",
	} {
		if got, err := rewrite(strings.Fields(typed), all); strings.Join(got, " ") != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", typed, got, err, want)
		}
	}
}
