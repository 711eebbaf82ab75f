package printer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gobench/internal/base/number"
	"gobench/internal/base/ordered"
	"gobench/internal/base/text"
	"gobench/internal/results/record"
)

// hasCard reports whether a run ends with a card, in place of its suite's values and scores.
func hasCard(r *record.Record) bool { return r.Suite != nil && r.Suite.Card }

// card describes the machine and its scores in a few lines. A score's line begins `id: figure` as in any suite,
// and the figure stays in the score's own unit, so that a script may read it.
func card(r *record.Record) string {
	var scores [][]string
	for _, s := range r.Suite.Scores {
		if !s.Hidden || s.Short() {
			scores = append(scores, cardRow(s))
		}
	}
	out := "\n# Suite " + text.Line(r.Suite.Name) + "\n"
	for _, rows := range [][][]string{machineRows(r), scores} {
		if rows != nil {
			out += text.Columns(rows) + "\n"
		}
	}
	if n := len(r.Warnings()); n > 0 {
		out += fmt.Sprintf("These figures are in doubt: the run has %s.\n", number.Plural(n, "warning"))
	}
	if r.Verdict == record.Pass || r.Verdict == record.Fail {
		out += "# Verdict: " + string(r.Verdict) + "\n"
	}
	return strings.TrimRight(out, "\n") + "\n"
}

func cardRow(s record.Score) []string {
	figure := s.Figure() // beside a threshold, rounding could hide which side it is on
	if s.Value != nil && s.AtLeast == nil && s.AtMost == nil {
		figure = number.Digits(*s.Value, 3)
	}
	if s.Value != nil {
		figure = strings.TrimSpace(figure + " " + s.Unit)
	}
	s.Unit = ""
	return []string{s.ID + ":", figure, s.Remarks()}
}

// machineRows list each value once where the hosts or launches differ.
func machineRows(r *record.Record) (rows [][]string) {
	var hosts, processors, cores, caches, memory, libraries []string
	for _, p := range r.Launches() {
		library, _, _ := strings.Cut(p.Launch.Library, ",")
		libraries = append(libraries, library)
		for _, n := range p.Nodes {
			var levels []string
			for _, c := range n.Caches {
				levels = append(levels, fmt.Sprintf("L%d %d x %s", c.Level, c.Count, number.Human(float64(c.Bytes), "B")))
			}
			processors, caches = append(processors, n.Processor), append(caches, strings.Join(levels, ", "))
			cores = append(cores, fmt.Sprintf("%d in %s, with %s", n.Cores, number.Plural(n.Sockets, "socket"), number.Plural(n.CPUs, "hardware thread")))
			for _, h := range n.Hosts {
				hosts = append(hosts, h.Name)
				memory = append(memory, number.Human(float64(h.Memory), "B")+" in "+number.Plural(cmp.Or(len(n.NUMA), 1), "NUMA node"))
			}
		}
	}
	add := func(name string, values []string) {
		const most = 4
		values = slices.DeleteFunc(ordered.Unique(values), func(v string) bool { return v == "" })
		if len(values) > most {
			values = append(values[:most-1], fmt.Sprint(len(values)-most+1, " more"))
		}
		if len(values) > 0 {
			rows = append(rows, []string{name, strings.Join(values, "; ")})
		}
	}
	add("Host", hosts)
	add("Processor", processors)
	add("Cores", cores)
	add("Caches", caches)
	add("Memory", memory)
	add("Library", libraries)
	return rows
}
