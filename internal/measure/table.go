package measure

import (
	"cmp"
	"fmt"

	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/results/record"
)

// KernelTable prints the results of Measure. It shows the size of the data and the cache that has room for
// it where the caller sets Info["bytes"] and Info["level"].
var KernelTable = bench.Table{Head: printHead, Row: printRow, Foot: PrintFoot}

const columns = "%-14s %-14s %10s %7s %8s %11s %11s %12s %10s\n"

// PrintTitle prints the line above a table of Measure's results.
func PrintTitle(s *bench.Sheet, first *record.Result) {
	s.Printf("%s on %s of %s, %s of %s\n", first.Bench, number.Plural(s.Record.Launch.Ranks, "rank"),
		number.Plural(int(first.Info["threads"].Int()), "thread"),
		first.Metrics[bench.Time.Name].Stat, number.Plural(first.Metrics[bench.Time.Name].N, "sample"))
}

func printHead(s *bench.Sheet, first *record.Result) {
	PrintTitle(s, first)
	s.Printf(columns, "Kernel", "Variant", "Data", "Fits in", "Passes", "Min time", "Avg time", "MB/s", "Gflop/s")
}

// KernelCells returns a result's size, MB/s and Gflop/s as tables show them, with a dash for what it lacks.
func KernelCells(row *record.Result) (data, bandwidth, flops string) {
	data, bandwidth, flops = "-", "-", "-"
	if bytes := row.Info["bytes"].Int(); bytes > 0 {
		data = number.FormatSize(bytes)
	}
	if m, ok := row.Metrics[bench.Bandwidth.Name]; ok {
		bandwidth = fmt.Sprintf("%.1f", m.Value/1e6)
	}
	if m, ok := row.Metrics[bench.Flops.Name]; ok {
		flops = fmt.Sprintf("%.2f", m.Value/1e9)
	}
	return data, bandwidth, flops
}

func printRow(s *bench.Sheet, row *record.Result) {
	t := row.Metrics[bench.Time.Name]
	data, bandwidth, flops := KernelCells(row)
	s.Printf(columns, cmp.Or(row.Case, row.Bench), cmp.Or(row.Variant, "-"), data, cmp.Or(row.Info["level"].String(), "-"), row.Info["passes"],
		fmt.Sprintf("%.4e", t.Min), fmt.Sprintf("%.4e", t.Mean), bandwidth, flops)
}

// PrintFoot names the rank that lags furthest behind the others in any row, and gives the verdict.
func PrintFoot(s *bench.Sheet, rows []record.Result) {
	var lagging *record.Result
	var slowest, failed int
	share := 2.0
	for i, row := range rows {
		// Ranks may differ in their work, so a rate tells more than a time.
		rate := cmp.Or(row.Metrics[bench.Bandwidth.Name].Ranks, row.Metrics[bench.Flops.Name].Ranks)
		if t := row.Metrics[bench.Time.Name].Ranks; rate != nil && rate.Min/rate.Mean < share {
			lagging, slowest, share = &rows[i], rate.Slowest, rate.Min/rate.Mean
		} else if rate == nil && t != nil && t.Mean/t.Max < share {
			lagging, slowest, share = &rows[i], t.Slowest, t.Mean/t.Max
		}
	}
	if lagging != nil && s.Record.Launch.Ranks > 1 {
		host, _ := record.Locate(s.Record.Nodes, slowest)
		s.Printf("Slowest rank: %d on %s, at %.1f%% of the ranks' mean speed in %s\n", slowest, host, 100*share, cmp.Or(lagging.Case, lagging.Bench))
	}
	for _, row := range rows {
		if !row.Valid {
			failed++
			s.Printf("Check FAILED in %s: %s\n", cmp.Or(row.Case, row.Bench), row.Error)
		}
	}
	if failed == 0 {
		s.Printf("Check passed\n")
	}
}
