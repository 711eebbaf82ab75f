package stream

import (
	"strings"

	"gobench/internal/bench"
	"gobench/internal/measure/gpu"
	"gobench/internal/platform/memory"
	"gobench/internal/results/record"
)

// The labels and columns below are those that scripts look for in STREAM's output. No other line may
// hold "Copy:" or its like.

const rule = "-------------------------------------------------------------\n"

func printMemory(s *bench.Sheet, label string, bytes int64) {
	s.Printf("%s = %.1f MiB (= %.1f GiB).\n", label, float64(bytes)/(1<<20), float64(bytes)/(1<<30))
}

func printHead(s *bench.Sheet, first *record.Result) {
	total, ranks := first.Params[arraySize.Name].Int(), int64(s.Record.Launch.Ranks)
	s.Printf(rule+"STREAM by gobench %s, with tuned kernels\n"+rule, s.Record.Build.Version)
	s.Printf("This system uses 8 bytes per array element.\n" + rule)
	if first.Bench == "stream" {
		offset := memory.Stagger / 8
		if gpu.Ran(first.Info) {
			offset = 0
		}
		s.Printf("Array size = %d (elements), Offset = %d (elements)\n", total, offset)
		printMemory(s, "Memory per array", 8*total)
		printMemory(s, "Total memory required", 3*8*total)
	} else if s.Require(ranks > 0) {
		s.Printf("Total Aggregate Array size = %d (elements)\n", total)
		printMemory(s, "Total Aggregate Memory per array", 8*total)
		printMemory(s, "Total Aggregate memory required", 3*8*total)
		s.Printf("Data is distributed across %d MPI ranks\n", ranks)
		s.Printf("   Array size per MPI rank = %d (elements)\n", total/ranks)
		printMemory(s, "   Memory per array per MPI rank", 8*(total/ranks))
		printMemory(s, "   Total memory per MPI rank", 3*8*(total/ranks))
		s.Printf(rule)
	}
	s.Printf("Each kernel will be executed %d times.\n", first.Params[ntest.Name].Int())
	s.Printf("The best time of each, leaving out the first, gives its rate.\n" + rule)
	if gpu.Ran(first.Info) {
		s.Printf("%s", gpu.Banner(first.Info))
	} else {
		s.Printf("Number of Threads counted = %d\n", first.Info["threads"].Int())
	}
	s.Printf("Clock granularity = %.0f nanoseconds\n"+rule, 1e9*first.Info["clock_tick"].Float())
	s.Printf("Function    Best Rate MB/s  Avg time     Min time     Max time\n")
}

func title(res *record.Result) string { return strings.ToUpper(res.Case[:1]) + res.Case[1:] }

func printRow(s *bench.Sheet, row *record.Result) {
	if !s.Require(row.Case != "") {
		return
	}
	t := row.Metrics[bench.Time.Name]
	s.Printf("%-11s%12.1f  %11.6f  %11.6f  %11.6f\n", title(row)+":", row.Metrics[bench.Bandwidth.Name].Value/1e6, t.Mean, t.Min, t.Max)
}

func printFoot(s *bench.Sheet, rows []record.Result) {
	last := &rows[len(rows)-1]
	s.Printf(rule)
	if last.Valid {
		s.Printf("Solution Validates: avg error less than %e on all three arrays\n", tolerance)
	} else {
		s.Printf("Failed Validation: %s\n", last.Error)
	}
	s.Printf(rule)
	list := func(label string, say func(*record.Result) string) {
		var items []string
		for i := range rows {
			items = append(items, rows[i].Case+" "+say(&rows[i]))
		}
		s.Printf("%s: %s\n", label, strings.Join(items, ", "))
	}
	if gpu.Ran(last.Info) {
		list("Kernels (threads x pairs each)", func(row *record.Result) string { return row.Info["shape"].String() })
		list("Share of the peak", func(row *record.Result) string { return gpu.Share(row.Info) })
	} else {
		list("Kernels (streams per array)", func(row *record.Result) string { return row.Variant + " (" + row.Info["streams"].String() + ")" })
	}
	if _, recorded := last.Info["prefetch_level"]; recorded {
		list("Prefetching (bytes ahead)", func(row *record.Result) string {
			return strings.TrimSuffix(row.Info["prefetch_level"].String()+" ("+row.Info["prefetch_distance"].String()+")", " (0)")
		})
	}
	if ranks := last.Metrics[bench.Bandwidth.Name].Ranks; ranks != nil && s.Record.Launch.Ranks > 1 {
		s.Printf("Slowest rank in %s: %d on %s, %.1f MB/s (mean of the ranks %.1f, fastest %.1f)\n",
			last.Case, ranks.Slowest, gpu.Locate(s.Record.Nodes, last.Info, ranks.Slowest), ranks.Min/1e6, ranks.Mean/1e6, ranks.Max/1e6)
	}
	s.Printf(rule)
}
