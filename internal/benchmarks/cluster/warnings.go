package cluster

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gobench/internal/results/record"
)

// foldWarnings turns what the hosts' kernels warned of, by host and figure, into one warning for each kind of trouble.
// That names the hosts and the figures, and has the numbers of the first. It returns the warnings by host.
func foldWarnings(names []string, byHost []map[string][]string) [][]string {
	type trouble struct {
		text    string
		hosts   []int
		figures map[string]bool
	}
	numbers := regexp.MustCompile(`\d+([-.,]\d+)*( [KMGT]i?B)?`)
	var all []*trouble
	byPattern := map[string]*trouble{}
	for i, byFigure := range byHost {
		ownName := regexp.MustCompile(`\b` + regexp.QuoteMeta(names[i]) + `\b`)
		for _, figure := range slices.Sorted(maps.Keys(byFigure)) {
			for _, text := range byFigure[figure] {
				text = record.WithoutHosts(text)
				pattern := numbers.ReplaceAllString(ownName.ReplaceAllString(text, ""), "")
				t := byPattern[pattern]
				if t == nil {
					t = &trouble{text: text, figures: map[string]bool{}}
					byPattern[pattern], all = t, append(all, t)
				}
				t.hosts, t.figures[figure] = append(t.hosts, i), true
			}
		}
	}
	folded := make([][]string, len(byHost))
	for _, t := range all {
		var hosts []string
		t.hosts = slices.Compact(t.hosts)
		for _, i := range t.hosts {
			hosts = append(hosts, names[i])
		}
		text := hostList(hosts)
		if figures := strings.Join(slices.Sorted(maps.Keys(t.figures)), ", "); figures != "" {
			text += " (" + figures + ")"
		}
		text = fmt.Sprintf("on %s: %s", text, t.text)
		for _, i := range t.hosts {
			folded[i] = append(folded[i], text)
		}
	}
	return folded
}
