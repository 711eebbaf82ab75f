package spatter

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/measure/gpu"
	"gobench/internal/results/record"
	"gobench/internal/results/stats"
)

// The labels, widths and padding are Spatter's, for the scripts that read them.

// listConfigs returns what -v2 and -v3 print about all configurations, ahead of the first row.
func listConfigs(r *measure.Run, configs []*config, workers *measure.Placement) record.Values {
	texts := record.Values{}
	if r.Rank != 0 || verbosity.Get(r) < 2 {
		return texts
	}
	threads := 1
	if workers != nil {
		threads = workers.Size()
	}
	var literals, sizes []string
	for _, c := range configs {
		literals, sizes = append(literals, c.literal(aggregate.Get(r), threads)), append(sizes, c.sizes())
	}
	texts["configurations"] = record.Text("[ " + strings.Join(literals, ",\n  ") + " ]")
	if verbosity.Get(r) >= 3 {
		texts["sizes"] = record.Text(strings.Join(sizes, "\n"))
	}
	return texts
}

// literal writes the configuration as a Python dictionary.
func (c *config) literal(aggregate bool, threads int) string {
	text := fmt.Appendf(nil, "{'id': %d, ", c.ID)
	if c.Name != "" {
		quoted := strconv.Quote(c.Name) // Python knows all of Go's escapes
		text = fmt.Appendf(text, "'name': '%s', ", strings.ReplaceAll(quoted[1:len(quoted)-1], `'`, `\'`))
	}
	text = fmt.Appendf(text, "'kernel': '%s', ", c.Kernel)
	for slot, p := range patternParams {
		text = append(join(fmt.Appendf(text, "'%s': [", bench.Flag(p.Name)), c.Patterns[slot], ", "), "], "...)
	}
	for slot, p := range deltaParams {
		text = fmt.Appendf(text, "'%s': %d, ", bench.Flag(p.Name), c.Deltas[slot])
	}
	text = fmt.Appendf(text, "'count': %d, ", c.Count)
	if c.Seed != noSeed {
		text = fmt.Appendf(text, "'seed': %d, ", c.Seed)
	}
	if aggregate {
		text = fmt.Appendf(text, "'agg (nruns)': %d, ", c.Runs)
	}
	return string(fmt.Appendf(text, "'wrap': %d, 'threads': %d}", c.Wrap, threads))
}

func (c *config) sizes() string {
	from, to := c.source(), c.destination()
	steps := fmt.Sprintf("Delta: %d\tCount: %d\tWrap: %d", c.Deltas[outerSlot], c.Count, c.Wrap)
	if c.Kernel == gatherScatter {
		return fmt.Sprintf("Pattern Gather Array Size: %d\tPattern Scatter Array Size: %[1]d\t%s\tSparse Scatter Array Size: %d\t"+
			"Sparse Gather Array Size: %d\tMax Pattern Scatter Val: %d\tMax Pattern Gather Val: %d",
			c.length(), steps, c.elements(to), c.elements(from), slices.Max(to.Index), slices.Max(from.Index))
	}
	dense, indexed, inner := to, from, "Gather"
	if from.Dense() {
		dense, indexed, inner = from, to, "Scatter"
	}
	text := fmt.Sprintf("Pattern Array Size: %d\t%s\tDense Array Size: %d\tSparse Array Size: %d\tMax Pattern Val: %d",
		len(c.Patterns[outerSlot]), steps, c.elements(dense), c.elements(indexed), slices.Max(c.Patterns[outerSlot]))
	if indexed.Outer != nil {
		text += fmt.Sprintf("\tMax Pattern %s Val: %d", inner, slices.Max(indexed.Index))
	}
	return text
}

func underMPI(s *bench.Sheet) bool { return s.Record.Launch.Runtime != "" }

func printHead(s *bench.Sheet, first *record.Result) {
	if sizes := first.Info["sizes"].String(); sizes != "" {
		s.Printf("%s\n", sizes)
	}
	if first.Params[verbosity.Name].Int() >= 1 {
		backend := first.Params[backendName.Name].String()
		if !s.Require(backendTitles[backend] != "") {
			return
		}
		s.Printf("\nRunning Spatter version 2.1.0 as gobench %s\n", s.Record.Build.Version)
		s.Printf("Compiler: Go ver. %s\nBackend: %s\n", strings.TrimPrefix(s.Record.Build.Go, "go"), backendTitles[backend])
		s.Printf("Aggregate Results? %s\n", map[bool]string{false: "NO", true: "YES"}[first.Params[aggregate.Name].Bool()])
		if backend == gpu.CUDA {
			printGPU(s, first.Info)
		}
		s.Printf("\n")
	}
	if list := first.Info["configurations"].String(); list != "" {
		s.Printf("Run Configurations\n%s\n\n", list)
	}
	if underMPI(s) {
		s.Printf("%-15s%-30s%-30s%-30s%-30s%-30s\n", "config", "average bytes per rank", "total bytes",
			"average time per rank(s)", "average bw per rank(MB/s)", "total bw(MB/s)")
	} else {
		s.Printf("%-15s%-15s%-15s%-15s\n", "config", "bytes", "time(s)", "bw(MB/s)")
	}
}

func printGPU(s *bench.Sheet, info record.Values) {
	s.Printf("Number of Devices: %s\nDevice Name: %s\n", info["gpu_count"], info["gpu"])
	s.Printf("Memory Clock Rate (KHz): %.0f\nMemory Bus Width (bits): %s\n", info["gpu_memory_clock"].Float()/1e3, info["gpu_bus_bits"])
	s.Printf("Peak Memory Bandwidth (GB/s): %.6g\nDriver: %s\n", info["peak_bandwidth"].Float()/1e9, info["gpu_driver"])
}

func printRow(s *bench.Sheet, row *record.Result) {
	id, bytes, ranks := row.Params["config"].Int(), row.Info["bytes"].Int(), s.Record.Launch.Ranks
	time, bandwidth := row.Metrics[bench.Time.Name], row.Metrics[bench.Bandwidth.Name]
	if !underMPI(s) {
		s.Printf("%-15d%-14d %-15.6g%-15.6g\n", id, bytes, time.Value, bandwidth.Value/1e6)
		return
	}
	if !s.Require(time.Ranks != nil && bandwidth.Ranks != nil) {
		return
	}
	s.Printf("%-15d%-30.6g%-30.0f%-30.6g%-30.6g%-30.6g\n", id, float64(bytes), float64(bytes)*float64(ranks),
		time.Value, bandwidth.Ranks.Mean/1e6, bandwidth.Value/1e6)
	if row.Params[verbosity.Name].Int() >= 3 {
		s.Printf("\nBytes per rank\n%s\nMinimum time per rank(s)\n", strings.Repeat(fmt.Sprint(bytes, " "), ranks))
		for _, t := range time.Ranks.Values {
			s.Printf("%.6g ", t)
		}
		s.Printf("\nMaximum bandwidth per rank(MB/s)\n")
		for _, rate := range bandwidth.Ranks.Values {
			s.Printf("%.6g ", rate/1e6)
		}
		s.Printf("\n")
	}
}

func printFoot(s *bench.Sheet, rows []record.Result) {
	var rates []float64
	for _, row := range rows {
		if row.Valid {
			rates = append(rates, row.Metrics[bench.Bandwidth.Name].Value/1e6)
		} else {
			s.Printf("Failed Validation: config %d: %s\n", row.Params["config"].Int(), row.Error)
		}
	}
	if !rows[0].Params[aggregate.Name].Bool() || len(rates) == 0 {
		return
	}
	sorted := stats.Sort(rates)
	s.Printf("\n%-15s%-15s%-15s%-15s%-15s\n", "Min", "25%", "Med", "75%", "Max")
	s.Printf("%-15.6g%-15.6g%-15.6g%-15.6g%-15.6g\n", sorted.Min(), sorted.Quantile(0.25), sorted.Median(), sorted.Quantile(0.75), sorted.Max())
	mean, stdErr := harmonicMean(rates)
	s.Printf("%-15s%-15s\n%-15.6g%-15.6g\n", "H.Mean", "H.StdErr", mean, stdErr)
}

// harmonicMean also returns its standard error, from that of the mean of the reciprocals.
func harmonicMean(rates []float64) (mean, stdErr float64) {
	reciprocals := make([]float64, len(rates))
	for i, rate := range rates {
		reciprocals[i] = 1 / rate
	}
	mean = 1 / stat.Mean(reciprocals, nil)
	if len(rates) == 1 {
		return mean, 0
	}
	return mean, mean * mean * stat.StdDev(reciprocals, nil) / math.Sqrt(float64(len(rates)))
}
