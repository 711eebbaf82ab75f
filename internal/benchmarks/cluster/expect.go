package cluster

import (
	"fmt"
	"strings"

	"gobench/internal/base/fault"
	"gobench/internal/base/number"
	"gobench/internal/bench"
)

var expect = bench.Parsed(bench.Param{
	Name: "expect", Repeats: true, Help: "the worst figures allowed, as memory_bandwidth=200GB/s,link_latency=2us (repeatable)",
}, parseExpected)

// parseExpected reads metric=value pairs, and returns them in base units.
func parseExpected(text string) (map[bench.Metric]float64, error) {
	var names []string
	for _, m := range metrics {
		names = append(names, m.Name)
	}
	expected := map[bench.Metric]float64{}
	for pair := range strings.SplitSeq(text, ",") {
		name, value, found := strings.Cut(pair, "=")
		name, value = strings.ReplaceAll(strings.TrimSpace(name), "-", "_"), strings.TrimSpace(value)
		m := metricNamed(name)
		if !found {
			return nil, fmt.Errorf("%q is not metric=value", pair)
		}
		if m.Name == "" {
			return nil, fmt.Errorf("there is no metric %q%s; they are %s", name, fault.Suggest(name, names), strings.Join(names, ", "))
		}
		if _, given := expected[m]; given {
			return nil, fmt.Errorf("%s is given twice; keep one of its values", name)
		}
		digits, scale := value, 1.0
		if prefixed, hasUnit := strings.CutSuffix(value, m.Unit); hasUnit {
			digits = strings.TrimRight(prefixed, "nuµmkKMGTi")
			scale = number.Prefixes[prefixed[len(digits):]]
		}
		example := map[string]string{"s": "120ns", "B/s": "200GB/s", "flop/s": "2.5Tflop/s"}[m.Unit]
		figure, err := number.Real(digits)
		expected[m] = figure * scale
		if err != nil || expected[m] <= 0 {
			return nil, fmt.Errorf("%s: %q is not a figure above 0, in %s or such as %s", name, value, m.Unit, example)
		}
		// A number copied from the table would pass every node.
		if digits == value && (m.Better == bench.Higher && figure < 1e7 || m.Better == bench.Lower && figure > 0.01) {
			return nil, fmt.Errorf("%s: a bare %s is in %s, which any node would pass; write its unit, such as %s", name, value, m.Unit, example)
		}
	}
	return expected, nil
}
