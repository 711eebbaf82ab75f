package cluster

import (
	"cmp"
	"fmt"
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
	if nodes := cases["node"]; nodes != nil {
		printNodes(s, nodes, width)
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
	if verdicts := cases["verdict"]; verdicts != nil {
		printVerdicts(s, verdicts, width)
	}
}

// cell writes a figure in its table unit, but a node's latency in ns.
func cell(value float64, unit string, ofNode bool) string {
	_, size := bench.TableUnit(unit)
	switch {
	case value == 0:
		return "-"
	case unit == "s" && ofNode:
		size = 1e-9
	}
	return fmt.Sprintf("%.1f", value/size)
}

func attempts(m record.Metric) string {
	var words []string
	for _, value := range m.Samples {
		words = append(words, cell(value, m.Unit, false))
	}
	return strings.Join(words, ", ")
}

func printNodes(s *bench.Sheet, rows []*record.Result, width int) {
	const line = "%-*s %5s %13s %17s %12s %10s %13s %8s\n"
	rows = slices.Clone(rows)
	slices.SortStableFunc(rows, func(a, b *record.Result) int { return cmp.Compare(a.Info["kind"].String(), b.Info["kind"].String()) })
	for i, row := range rows {
		if i == 0 || row.Info["kind"] != rows[i-1].Info["kind"] {
			s.Printf("Nodes with %s\n", row.Info["kind"])
			s.Printf(line, width, "Host", "Cores", "Triad (MB/s)", "Worst NUMA (MB/s)", "Latency (ns)", "Gflop/s", "Gather (MB/s)", "Attempts")
		}
		numa, tries := 0.0, 0
		for figure, m := range row.Metrics {
			tries = max(tries, m.N)
			if figureNamed(figure).Metric == numaBandwidth {
				numa = min(cmp.Or(numa, m.Value), m.Value)
			}
		}
		of := func(m bench.Metric) string { return cell(row.Metrics[m.Name].Value, m.Unit, true) }
		s.Printf(line, width, row.Params["host"], row.Info["cores"], of(memoryBandwidth), cell(numa, numaBandwidth.Unit, true),
			of(memoryLatency), of(bench.Flops), of(gatherBandwidth), strconv.Itoa(tries))
	}
	if slices.ContainsFunc(rows, func(row *record.Result) bool { return row.Info["in_cache"].Bool() }) {
		s.Printf("The arrays may fit in cache, so Triad, NUMA, latency and gather are not figures of memory.\n")
	}
	s.Printf("\n")
}

func printLinks(s *bench.Sheet, row *record.Result, latency, bandwidth bench.Metric) {
	how := "in " + number.Plural(int(row.Info["rounds"].Int()), "round")
	if row.Params[serial.Name].Bool() {
		how = "one at a time"
	}
	s.Printf("%s among %d ends, %s; bandwidth with messages of %s\n", number.Plural(int(row.Info["links"].Int()), "link"),
		row.Info["ends"].Int(), how, number.FormatSize(row.Params[messageSize.Name].Int()))
	t, b := row.Metrics[latency.Name], row.Metrics[bandwidth.Name]
	s.Printf("%-18s %12s %12s %12s\n", "", "Best", "Median", "Worst")
	s.Printf("%-18s %12.2f %12.2f %12.2f\n", "Latency (us)", t.Min*1e6, t.Median*1e6, t.Max*1e6)
	s.Printf("%-18s %12.1f %12.1f %12.1f\n", "Bandwidth (MB/s)", b.Max/1e6, b.Median/1e6, b.Min/1e6)
	for _, list := range []struct {
		bench.Metric
		title, line string
		scale       float64
	}{
		{latency, "Highest latency (us)", "%12.2f %6.0f%%  %s <-> %s\n", 1e6},
		{bandwidth, "Lowest bandwidth (MB/s)", "%12.1f %6.0f%%  %s -> %s\n", 1e-6},
	} {
		s.Printf("\n%s, also in percent of the median\n", list.title)
		for place := 1; row.Info[worstKey(list.Metric, place, "value")].IsNumber(); place++ {
			value := row.Info[worstKey(list.Metric, place, "value")].Float()
			s.Printf(list.line, value*list.scale, 100*value/row.Metrics[list.Name].Median,
				row.Info[worstKey(list.Metric, place, "from")], row.Info[worstKey(list.Metric, place, "to")])
		}
	}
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
