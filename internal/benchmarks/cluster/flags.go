package cluster

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gobench/internal/base/fault"
	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/results/verdict"
)

var (
	only      = bench.Choice(bench.Param{Name: "only", Choices: []string{"nodes", "links"}, Help: "run one half"})
	tolerance = bench.Parsed(bench.Param{
		Name: "tolerance", Default: "10%", Help: "the percentage by which a figure may be worse than the median or the baseline",
	}, parseTolerance)
	baselineRun = bench.Text(bench.Param{Name: "baseline", Help: "the id or file of an earlier check, to compare the figures with"})
	allow       = bench.Parsed(bench.Param{
		Name: "allow", Repeats: true, Help: "the facts in which hosts may differ: " + strings.Join(verdict.Facts(), ", ") + " (repeatable)",
	}, parseAllowed)
	perNode = bench.Size(bench.Param{
		Name: "per_node", Min: 1 << 20, Max: 1 << 44,
		Help: "bytes in each array of a node's memory kernels (default: 4 times its L2 and L3 together)",
	})
)

func checkFlags(a bench.Args) error {
	if quick.Get(a) && a.Given(duration) {
		return errors.New("give either --quick or --duration")
	}
	return checkExpected(a, expect.Get(a))
}

// parseTolerance reads a percentage, and returns it as a fraction.
func parseTolerance(text string) (float64, error) {
	digits, marked := strings.CutSuffix(strings.TrimSpace(text), "%")
	percent, err := number.Real(digits)
	switch {
	case err != nil || percent < 0 || percent >= 100:
		return 0, fmt.Errorf("%q is not a percentage from 0 to under 100", text)
	case percent > 0 && percent < 1 && !marked:
		return 0, fmt.Errorf("%q could be a fraction or a percentage; write it with %%, as in 10%%", text)
	}
	return percent / 100, nil
}

// parseAllowed reads the names of facts.
func parseAllowed(text string) (names []string, err error) {
	for name := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return r == ',' || r == ' ' }) {
		if !slices.Contains(verdict.Facts(), name) {
			return nil, fmt.Errorf("there is no fact %q%s; they are %s", name, fault.Suggest(name, verdict.Facts()), strings.Join(verdict.Facts(), ", "))
		}
		names = append(names, name)
	}
	return names, nil
}
