// Package cudacopy measures the driver's copies between the host and a GPU, and within the GPU.
package cudacopy

import (
	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/measure/gpu"
	"gobench/internal/results/record"
)

var (
	size = bench.Size(bench.Param{
		Name: "size", Multiple: 8, Min: 8, Max: 1 << 44,
		Help: "bytes in a copy, on each rank (default: 4 times the GPU's L2 cache, and at least 1GiB)",
	})
	direction = bench.Choice(bench.Param{
		Name: "direction", Default: "all", Choices: []string{"all", toDevice, toHost, within},
		Help: "which copy to measure",
	})
	hostMemory = bench.Choice(bench.Param{
		Name: "host_memory", Default: "pinned", Choices: []string{"pinned", "pageable"},
		Help: "page-locked host memory, or ordinary memory that the driver must stage",
	})
	ntest = bench.Count(bench.Param{
		Name: "ntest", Default: "10", Min: 1, Max: 100_000,
		Help: "timed copies in each direction, after two untimed ones",
	})
)

// The cases.
const (
	toDevice = "host_to_device"
	toHost   = "device_to_host"
	within   = "device_to_device"
)

// Benchmarks returns cuda_copy.
func Benchmarks() []*measure.Benchmark {
	return []*measure.Benchmark{{
		Declaration: bench.Declaration{
			Name: "cuda_copy", Summary: "Bandwidth of copies to, from and within an NVIDIA GPU",
			Help: `Under a launcher every rank has a GPU of its own and all copy at once. The best rate
is the bytes of all ranks over the quickest round, which counts with its slowest GPU.
A copy within the device counts the bytes read and the bytes written, as STREAM does.`,
			Needs:   "an NVIDIA GPU and its driver",
			Params:  bench.List(size, direction, hostMemory, ntest, gpu.Ordinals, measure.Pin, measure.MemNode),
			Axes:    []string{size.Name},
			Metrics: []bench.Metric{bench.Bandwidth, bench.Time},

			Table: bench.Table{Head: printHead, Row: printRow, Foot: printFoot},
		},
		Join: measure.MPIIfLaunched,
		Run:  run,
	}}
}

func printHead(s *bench.Sheet, first *record.Result) {
	s.Printf("%s", gpu.Banner(first.Info))
	s.Printf("Copies: %d of %s on each rank; host memory is %s\n\n",
		first.Params[ntest.Name].Int(), number.FormatSize(first.Params[size.Name].Int()), first.Params[hostMemory.Name])
	s.Printf("%-18s%14s%14s%14s%8s  %s\n", "Direction", "Best MB/s", "Median MB/s", "Min time (us)", "Peak", "Check")
}

func printRow(s *bench.Sheet, row *record.Result) {
	rate, check := row.Metrics[bench.Bandwidth.Name], "passed"
	if !row.Valid {
		check = "FAILED"
	}
	s.Printf("%-18s%14.1f%14.1f%14.2f%8s  %s\n", row.Case, rate.Value/1e6, rate.Median/1e6, row.Metrics[bench.Time.Name].Min*1e6, gpu.Share(row.Info), check)
}

func printFoot(s *bench.Sheet, rows []record.Result) {
	if s.Record.Launch.Ranks == 1 {
		return
	}
	s.Printf("\n")
	for _, row := range rows {
		if ranks := row.Metrics[bench.Bandwidth.Name].Ranks; ranks != nil {
			s.Printf("Slowest rank in %s: %d on %s, %.1f MB/s (fastest %.1f)\n",
				row.Case, ranks.Slowest, gpu.Locate(s.Record.Nodes, row.Info, ranks.Slowest), ranks.Min/1e6, ranks.Max/1e6)
		}
	}
}
