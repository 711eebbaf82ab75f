package cluster

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/platform/machine"
	"gobench/internal/results/record"
	"gobench/internal/results/verdict"
)

// printCheck waits for all rows, since the longest host name sets the first column.
func printCheck(s *bench.Sheet, rows []record.Result) {
	width, cases := len("Host"), map[string][]*record.Result{}
	for i := range rows {
		row := &rows[i]
		width, cases[row.Case] = max(width, len(row.Params["host"].String())), append(cases[row.Case], row)
	}
	for _, row := range cases[contractCase] {
		printContract(s, row)
	}
	if nodes := cases["node"]; nodes != nil {
		printNodes(s, nodes, width)
		printParts(s, nodes)
	}
	for _, row := range cases["links"] {
		printLinks(s, row, linkLatency, linkBandwidth)
		s.Printf("\n")
	}
	if links := cases["link"]; links != nil {
		s.Printf("Links that were measured again, alone: each attempt's us and MB/s\n")
		for _, row := range links {
			s.Printf("  %s -> %s: %s us; %s MB/s\n", row.Params["from"], row.Params["to"],
				attempts(row.Metrics[linkLatency.Name]), attempts(row.Metrics[linkBandwidth.Name]))
		}
		s.Printf("\n")
	}
	if overall := cases[record.JobCase]; overall != nil {
		printCollectives(s, overall)
	}
	if verdicts := cases["verdict"]; verdicts != nil {
		printVerdicts(s, verdicts, width)
	}
}

// tableUnit is bench.TableUnit, but a node's latency is in ns.
func tableUnit(unit string, ofNode bool) (name string, size float64) {
	if unit == "s" && ofNode {
		return "ns", 1e-9
	}
	return bench.TableUnit(unit)
}

// cell writes a figure in its table unit.
func cell(value float64, unit string, ofNode bool) string {
	if value == 0 {
		return "-"
	}
	_, size := tableUnit(unit, ofNode)
	return fmt.Sprintf("%.1f", value/size)
}

func attempts(m record.Metric) string {
	var words []string
	for _, value := range m.Samples {
		words = append(words, cell(value, m.Unit, false))
	}
	return strings.Join(words, ", ")
}

func printContract(s *bench.Sheet, row *record.Result) {
	s.Printf("Expected, from %s\n", row.Params[expect.Name])
	for _, name := range slices.Sorted(maps.Keys(row.Info)) {
		figure, unit := bench.Shown(row.Info[name].Float(), metricNamed(name).Unit)
		s.Printf("  %s = %s %s\n", name, figure, unit)
	}
	s.Printf("\n")
}

func printCollectives(s *bench.Sheet, rows []*record.Result) {
	s.Printf("Over all %s\n", number.Plural(s.Record.Launch.Ranks, "rank"))
	for _, row := range rows {
		f, _ := row.Finding()
		for _, name := range slices.Sorted(maps.Keys(row.Metrics)) {
			figure, unit := bench.Shown(row.Metrics[name].Value, row.Metrics[name].Unit)
			s.Printf("%-19s %12s %-4s  %s\n", name, figure, unit, f)
		}
	}
	s.Printf("\n")
}

// worstByName returns a result's metrics by name. Of one that a host has several of, it takes the worst.
func worstByName(row *record.Result) map[string]record.Metric {
	worst := map[string]record.Metric{}
	for key, m := range row.Metrics {
		name, _ := record.SplitKey(key)
		if other, seen := worst[name]; !seen || (m.Value > other.Value) == (m.Better == bench.Lower) {
			worst[name] = m
		}
	}
	return worst
}

// nodeColumns returns the metrics that any of the rows has: first those that this release knows, in their order.
func nodeColumns(rows []*record.Result) (columns []bench.Metric) {
	units := map[string]string{}
	for _, row := range rows {
		for name, m := range worstByName(row) {
			units[name] = m.Unit
		}
	}
	for _, m := range metrics {
		if _, has := units[m.Name]; has {
			columns = append(columns, m)
			delete(units, m.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(units)) {
		columns = append(columns, bench.Metric{Name: name, Unit: units[name]})
	}
	return columns
}

func printNodes(s *bench.Sheet, rows []*record.Result, width int) {
	kinds := map[string][]*record.Result{}
	for _, row := range rows {
		kinds[row.Info["kind"].String()] = append(kinds[row.Info["kind"].String()], row)
	}
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		s.Printf("Nodes with %s\n", kind)
		printKind(s, kinds[kind], width)
	}
	if slices.ContainsFunc(rows, func(row *record.Result) bool { return len(worstByName(row)) < len(row.Metrics) }) {
		s.Printf("Of a metric that a node has for several parts, such as its NUMA nodes, the worst is shown.\n")
	}
	if slices.ContainsFunc(rows, func(row *record.Result) bool { return row.Info["in_cache"].Bool() }) {
		s.Printf("The arrays may fit in cache, so the figures of memory, NUMA nodes and gathers are those of the cache.\n")
	}
	s.Printf("\n")
}

func printKind(s *bench.Sheet, rows []*record.Result, width int) {
	columns := nodeColumns(rows)
	line := func(host, cores, attempts string, cell func(bench.Metric) string) {
		text := fmt.Sprintf("%-*s %5s", width, host, cores)
		for _, m := range columns {
			text += fmt.Sprintf(" %*s", max(10, len(m.Name)), cell(m))
		}
		s.Printf("%s\n", strings.TrimRight(fmt.Sprintf("%s %8s", text, attempts), " "))
	}
	line("Host", "Cores", "Attempts", func(m bench.Metric) string { return m.Name })
	line("", "", "", func(m bench.Metric) string {
		unit, _ := tableUnit(m.Unit, true)
		return "(" + unit + ")"
	})
	for _, row := range rows {
		worst, tries := worstByName(row), 0
		for _, m := range row.Metrics {
			tries = max(tries, m.N)
		}
		line(row.Params["host"].String(), row.Info["cores"].String(), strconv.Itoa(tries), func(m bench.Metric) string {
			return cell(worst[m.Name].Value, m.Unit, true)
		})
	}
}

func printLinks(s *bench.Sheet, row *record.Result, latency, bandwidth bench.Metric) {
	how := "in " + number.Plural(int(row.Info["rounds"].Int()), "round")
	if row.Params[serial.Name].Bool() {
		how = "one at a time"
	}
	s.Printf("%s among %d ends, %s; bandwidth with messages of %s\n", number.Plural(int(row.Info["links"].Int()), "link"),
		row.Info["ends"].Int(), how, number.FormatSize(row.Params[messageSize.Name].Int()))
	t, b := row.Metrics[latency.Name], row.Metrics[bandwidth.Name]
	s.Printf("%-21s %12s %12s %12s\n", "", "Best", "Median", "Worst")
	s.Printf("%-21s %12.2f %12.2f %12.2f\n", linkLatency.Name+" (us)", t.Min*1e6, t.Median*1e6, t.Max*1e6)
	s.Printf("%-21s %12.1f %12.1f %12.1f\n", linkBandwidth.Name+" (MB/s)", b.Max/1e6, b.Median/1e6, b.Min/1e6)
	for _, list := range []struct {
		bench.Metric
		title, line string
		scale       float64
	}{
		{latency, "Highest " + linkLatency.Name + " (us)", "%12.2f %6.0f%%  %s <-> %s\n", 1e6},
		{bandwidth, "Lowest " + linkBandwidth.Name + " (MB/s)", "%12.1f %6.0f%%  %s -> %s\n", 1e-6},
	} {
		s.Printf("\n%s, also in percent of the median\n", list.title)
		for place := 1; row.Info[worstKey(list.Metric, place, "value")].IsNumber(); place++ {
			value := row.Info[worstKey(list.Metric, place, "value")].Float()
			s.Printf(list.line, value*list.scale, 100*value/row.Metrics[list.Name].Median,
				row.Info[worstKey(list.Metric, place, "from")], row.Info[worstKey(list.Metric, place, "to")])
		}
	}
	printPaths(s, row)
}

func printVerdicts(s *bench.Sheet, rows []*record.Result, width int) {
	var exclude []string
	unexplained := false
	s.Printf("%-*s  Verdict\n", width, "Host")
	for _, row := range rows {
		text := row.Info["verdict"].String()
		if reason := row.Info["reason"].String(); reason != "" {
			text += ": " + reason
		} else if text == verdict.Unjudged.String() {
			unexplained = true
		}
		s.Printf("%-*s  %s\n", width, row.Params["host"], text)
		if row.Info["exclude"].Bool() {
			exclude = append(exclude, row.Info["slurm_name"].String())
		}
	}
	if unexplained {
		s.Printf("A verdict needs %d nodes of a kind, --baseline or --expect.\n", verdict.LeastPeers)
	}
	if exclude != nil {
		s.Printf("--exclude=%s\n", hostList(exclude))
	}
}

// hostList folds names as Slurm does: node[01-03,07],login.
func hostList(names []string) string {
	type group struct {
		prefix string
		digits int
	}
	var groups []group
	numbers := map[group][]int{}
	for _, name := range names {
		prefix := strings.TrimRight(name, "0123456789")
		g := group{prefix, len(name) - len(prefix)}
		n, err := strconv.Atoi(name[len(prefix):])
		if err != nil {
			g = group{name, 0}
		}
		if numbers[g] == nil {
			groups = append(groups, g)
		}
		numbers[g] = append(numbers[g], n)
	}
	var parts []string
	for _, g := range groups {
		list := regexp.MustCompile(`\d+`).ReplaceAllStringFunc(machine.FormatList(numbers[g]), func(n string) string { return fmt.Sprintf("%0*s", g.digits, n) })
		switch {
		case g.digits == 0:
			list = ""
		case strings.ContainsAny(list, ",-"):
			list = "[" + list + "]"
		}
		parts = append(parts, g.prefix+list)
	}
	return strings.Join(parts, ",")
}
