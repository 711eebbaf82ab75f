package cores

import (
	"cmp"
	"fmt"
	"slices"

	"gobench/internal/base/number"
	"gobench/internal/base/text"
	"gobench/internal/bench"
	"gobench/internal/results/record"
)

func printLatency(s *bench.Sheet, rows []record.Result) {
	// A matrix of more CPUs would not fit on a terminal.
	const mostPrinted = 32
	first := rows[0]
	s.Printf("core_latency in ns for half a round trip, mean of %s, median of %s\n",
		number.Plural(int(first.Params[lines.Name].Int()), "cache line"), number.Plural(first.Metrics[latency.Name].N, "sweep"))
	const columns = "%-13s %7s %8s %8s %8s %8s  %s\n"
	s.Printf(columns, "Distance", "Pairs", "At once", "Median", "Fastest", "Slowest", "Slowest CPUs")
	for _, row := range rows {
		ns := func(m bench.Metric) string { return fmt.Sprintf("%.1f", 1e9*row.Metrics[m.Name].Value) }
		s.Printf(columns, row.Case, row.Info["pairs"], cmp.Or(row.Info["at_once"].String(), "-"), ns(latency), ns(fastestPair), ns(slowestPair), row.Info["slowest_cpus"])
	}
	if m := rows[len(rows)-1].Metrics[latency.Name].Matrix; m != nil && max(len(m.Rows), len(m.Columns)) > mostPrinted {
		s.Printf("The matrix of %d CPUs is in the record, and gobench report draws it.\n", len(m.Rows))
	} else if m != nil {
		printMatrix(s, m)
	}
	printCheck(s, first.Error)
}

func printMatrix(s *bench.Sheet, m *record.Matrix) {
	s.Printf("\n%4s", "CPU")
	for _, cpu := range m.Columns {
		s.Printf(" %4s", cpu)
	}
	for i, cpu := range m.Rows {
		s.Printf("\n%4s", cpu)
		for j := range m.Columns {
			if seconds := m.At(i, j); seconds > 0 {
				s.Printf(" %4.0f", 1e9*seconds)
			} else {
				s.Printf(" %4s", "-")
			}
		}
	}
	s.Printf("\n\n")
}

func printNoise(s *bench.Sheet, rows []record.Result) {
	all, hosts := rows[0], slices.Clone(rows[1:])
	figure := func(row record.Result, m bench.Metric) string { return number.Human(row.Metrics[m.Name].Value, m.Unit) }
	s.Printf("os_noise on %s of %s for %s, in gaps of %s or more\n", number.Plural(int(all.Info["cpu_count"].Int()), "CPU"),
		number.Plural(len(hosts), "host"), all.Params[duration.Name], number.Human(all.Info["least_gap"].Float(), "s"))
	s.Printf("A CPU lost %s of its time on average, in %s gaps a second. The longest took %s.\n",
		figure(all, lost), number.Human(all.Metrics[gapRate.Name].Value, ""), figure(all, longest))

	timeOf := func(seconds float64) string {
		if seconds == 0 {
			return "-"
		}
		return number.Human(seconds, "s")
	}
	cores := [][]string{{"Host", "CPU", "Rank", "Lost", "Gaps/s", "Longest", "Period", "Main cause"}}
	for place := 1; place <= mostListed; place++ {
		if of := func(key string) record.Value { return all.Info[worstKey(place, key)] }; of("cpu").IsNumber() {
			cores = append(cores, []string{
				of("host").String(), of("cpu").String(), of("rank").String(), number.Human(of("lost").Float(), lost.Unit),
				number.Human(of("gap_rate").Float(), ""), timeOf(of("longest").Float()), timeOf(of("period").Float()), cmp.Or(of("cause").String(), "-"),
			})
		}
	}
	s.Printf("\nWorst CPUs\n%s", text.Table(cores))

	if len(hosts) > 1 {
		slices.SortStableFunc(hosts, func(a, b record.Result) int {
			return cmp.Compare(b.Metrics[worstLost.Name].Value, a.Metrics[worstLost.Name].Value)
		})
		table := [][]string{{"Host", "Lost", "Worst CPU", "Its loss", "Longest", "Period", "Main cause"}}
		for _, h := range hosts[:min(len(hosts), mostListed)] {
			table = append(table, []string{
				h.Params["host"].String(), figure(h, lost), h.Info["worst_cpu"].String(), figure(h, worstLost), figure(h, longest),
				timeOf(h.Metrics[period.Name].Value), cmp.Or(h.Info["cause"].String(), "-"),
			})
		}
		s.Printf("\nWorst hosts\n%sThe median host's worst CPU lost %s.\n", text.Table(table), figure(hosts[len(hosts)/2], worstLost))
	}
	printCheck(s, all.Error)
}
