package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/results/record"
	"gobench/internal/results/verdict"
)

// partTitles say what the figures of a host's parts are, and the unit in which people read them.
var partTitles = map[bench.Metric]struct {
	title, unit string
	size        float64
}{
	numaBandwidth:    {"Triad on NUMA node %s", "MB/s", 1e6},
	cpulessBandwidth: {"Triad on NUMA node %s, which has no CPUs", "MB/s", 1e6},
	coreFlops:        {"The slowest core, %s", "Gflop/s", 1e9},
	coreClock:        {"The clock of %s", "MHz", 1e6},
	gpuBandwidth:     {"Triad on %s", "MB/s", 1e6},
	hostToDevice:     {"Copies to %s", "MB/s", 1e6},
	deviceToHost:     {"Copies from %s", "MB/s", 1e6},
}

// describeParts has a sentence for each part of a host.
func describeParts(n *verdict.Node) (lines []string) {
	for _, test := range nodeTests {
		for _, figure := range n.Figures() {
			t, isPart := partTitles[figure.Metric]
			shares := n.Shares(figure)
			// The only NUMA node is the whole host.
			if !isPart || figure.Metric != test.Metric || shares == nil && figure.Metric == numaBandwidth {
				continue
			}
			value := fmt.Sprintf("%.1f %s", slices.Max(n.Attempts[figure])/t.size, t.unit)
			lines = append(lines, fmt.Sprintf(t.title+": %s", cmp.Or(n.Parts[figure].Name, figure.Part), strings.Join(append([]string{value}, shares...), ", ")))
		}
	}
	return lines
}

// judgeAlone returns the words on a lone host's parts. Without a baseline, it compares its adapters with each other.
func (c *checker) judgeAlone(n *verdict.Node) string {
	adapters, finding := verdict.Adapters(c.r.Inventory.Adapters)
	if !c.r.Given(baselineRun) && !slices.Contains(c.rule.Allowed, "pcie") {
		c.findings[0].Add(finding.State, finding.Reasons...)
	}
	return strings.Join(append(describeParts(n), adapters...), "\n")
}

// printParts follows the table of the nodes, with the words on a lone host and the extent of a burn-in.
func printParts(s *bench.Sheet, rows []*record.Result) {
	if words := rows[0].Info["parts"].String(); words != "" {
		s.Printf("%s\n\n", words)
	}
	var least int64
	for _, row := range rows {
		if bytes := row.Info["burn_in_bytes"].Int(); bytes > 0 {
			least = min(cmp.Or(least, bytes), bytes)
		}
	}
	if least > 0 {
		s.Printf("The burn-in covered at least %s of each host's memory.\n\n", number.FormatSize(least))
	}
}
