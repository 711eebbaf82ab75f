package memsys

import (
	"fmt"
	"slices"
	"strconv"

	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/results/record"
)

func printTitle(s *bench.Sheet, name string, first *record.Result) {
	hosts := ""
	if n := len(record.Hosts(s.Record.Nodes)); n > 1 {
		hosts = fmt.Sprintf(", slowest of %d hosts", n)
	}
	s.Printf("%s on %s%s, median of %s\n", name, number.Plural(s.Record.Launch.Ranks, "rank"), hosts, number.Plural(int(first.Params[measure.NTest.Name].Int()), "sample"))
}

func printLoadedHead(s *bench.Sheet, first *record.Result) {
	printTitle(s, first.Bench, first)
	s.Printf("A ring of %s for the latency, and %s over %s for the load\n", number.FormatSize(first.Info["ring_bytes"].Int()),
		number.Plural(int(first.Info["streaming_threads"].Int()), "thread"), number.FormatSize(first.Info["bytes"].Int()))
}

func printCurve(s *bench.Sheet, row *record.Result) {
	s.Printf("\n%s", row.Case)
	if i := slices.IndexFunc(mixes, func(m mix) bool { return m.name == row.Case }); i >= 0 {
		s.Printf(": %s (%s)", mixes[i].summary, row.Variant)
	}
	s.Printf("\n%8s %12s %10s\n", "Load", "MB/s", "ns")
	if row.Curve != nil {
		for _, p := range row.Curve.Points {
			s.Printf("%7.1f%% %12.1f %10.1f\n", 100*p.Load, p.X/1e6, p.Y*1e9)
		}
	}
}

func printLoadedFoot(s *bench.Sheet, rows []record.Result) {
	const columns = "%-6s %10s %13s %12s %24s\n"
	s.Printf("\n"+columns, "Mix", "Idle ns", "Full load ns", "Peak MB/s", "Latency doubles at MB/s")
	never := false
	for _, row := range rows {
		figure := func(m bench.Metric, unit float64) string { return fmt.Sprintf("%.1f", row.Metrics[m.Name].Value/unit) }
		doubles := figure(doublingBandwidth, 1e6)
		if _, ok := row.Metrics[doublingBandwidth.Name]; !ok {
			doubles, never = "never", true
		}
		s.Printf(columns, row.Case, figure(idleLatency, 1e-9), figure(fullLoadLatency, 1e-9), figure(bench.Bandwidth, 1e6), doubles)
	}
	if never {
		s.Printf("Where the latency never doubles, the peak may be the limit of %s and not that of the memory\n",
			number.Plural(int(rows[0].Info["streaming_threads"].Int()), "streaming thread"))
	}
	measure.PrintFoot(s, rows)
}

func printMatrices(s *bench.Sheet, rows []record.Result) {
	printTitle(s, rows[0].Bench, &rows[0])
	cellsOf := func(m bench.Metric) []record.Result {
		return slices.DeleteFunc(slices.Clone(rows), func(row record.Result) bool { return row.Case != m.Name })
	}
	printMatrix(s, "Latency in ns, from one core", cellsOf(latency), 1e-9)
	printMatrix(s, "Read bandwidth in MB/s, from all threads", cellsOf(bench.Bandwidth), 1e6)
	s.Printf("\n")
	told := map[string]bool{}
	tell := func(format string, args ...any) {
		if line := fmt.Sprintf(format, args...); !told[line] {
			told[line] = true
			s.Printf("%s\n", line)
		}
	}
	for _, row := range cellsOf(bench.Bandwidth) {
		if used, all := row.Info["streaming_threads"].Int(), row.Info["node_cores"].Int(); used > 0 && used < all {
			tell("Node %s has threads on only %d of its %d cores, which may limit its bandwidth", row.Params[cpuNode], used, all)
		}
		for _, kind := range s.Record.Nodes {
			if node := int(row.Params[memoryNode].Int()); slices.Contains(kind.NUMA, record.NUMA{ID: node}) {
				tell("Node %d has memory but no CPUs", node)
			}
		}
	}
	measure.PrintFoot(s, rows)
}

func printMatrix(s *bench.Sheet, title string, cells []record.Result, unit float64) {
	s.Printf("\n%s of a node (row) to the memory of a node (column)\n%6s", title, "Node")
	m := record.MatrixOf(cells)
	if m == nil {
		m = &record.Matrix{}
	}
	for _, column := range m.Columns {
		s.Printf(" %10s", column)
	}
	for i, row := range m.Rows {
		s.Printf("\n%6s", row)
		for j := range m.Columns {
			cell := "-"
			if v := m.At(i, j); v > 0 {
				cell = strconv.FormatFloat(v/unit, 'f', 1, 64)
			}
			s.Printf(" %10s", cell)
		}
	}
	s.Printf("\n")
}
