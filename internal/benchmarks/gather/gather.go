// Package gather measures the gather instruction, as the three programs of gather-bench do: on strided
// indices into an array or into three-dimensional items, and on the neighbour lists of a simulation.
package gather

import (
	"errors"
	"fmt"
	"slices"

	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/measure/gpu"
	"gobench/kernels"
)

// mostItems keeps the position of a padded item within a 32-bit index.
const mostItems = 1 << 29

// like returns a shared parameter with gather-bench's letter or another default.
func like[T int64 | float64](p bench.Typed[T], short, preset string) bench.Typed[T] {
	return p.With(func(p *bench.Param) { p.Short, p.Default = short, preset })
}

var (
	stride = bench.Count(bench.Param{
		Name: "stride", Short: "s", Default: "1", Max: 1<<31 - 1,
		Help: "items from one index to the next",
	})
	freq = like(measure.Freq, "f", "")
	line = bench.Size(bench.Param{
		Name: "line", Short: "l", Min: 8, Max: 1 << 16,
		Help: "bytes in a cache line (default: the processor's)",
	})
	minElems = bench.Count(bench.Param{Name: "min_elems", Min: 1, Max: mostItems, Help: "the first N of the sweep (default 1024; 512 in three dimensions on a CPU)"})
	maxElems = bench.Count(bench.Param{Name: "max_elems", Min: 1, Max: mostItems, Help: "the sweep stops before an N above this (default 399999; 79999999 in three dimensions; 2^26 on a GPU)"})
	arrange  = bench.Choice(bench.Param{
		Name: "layout", Default: "aos", Choices: []string{"aos", "soa"},
		Help: "an array of structures, or an array for each dimension",
	})
	padding      = bench.Switch(bench.Param{Name: "padding", Help: "pad each structure from 3 elements to 4"})
	firstDimOnly = bench.Switch(bench.Param{Name: "first_dim_only", Help: "gather x alone, not x, y and z"})
	access       = bench.Choice(bench.Param{
		Name: "variant", Default: "auto", Choices: []string{"auto", "hw", "scalar"},
		Help: "the gather instruction, which auto takes where there is one, or scalar loads",
	})
	memTrace = bench.Text(bench.Param{
		Name: "mem_trace",
		Help: "write the addresses that a pass reads to this file; {n} in its name gives a file for each N or list",
	})

	// onCore are the parameters that every benchmark has on the CPU.
	onCore = bench.List(line, measure.ISA, access, memTrace, measure.Serial.Param(), measure.Pin, measure.MemNode)

	cyclesPerGather  = bench.Metric{Name: "cycles_per_gather", Unit: "cycle", Better: bench.Lower}
	cyclesPerElement = bench.Metric{Name: "cycles_per_element", Unit: "cycle", Better: bench.Lower}
)

// The parameters of a sweep that only one back end has. cpuMDParams are gather_md's alone.
var (
	cpuParams   = append(bench.List(like(measure.NTest, "", "20"), like(measure.TWarm, "", "20")), onCore...)
	cpuMDParams = bench.List(padding, firstDimOnly)
	gpuParams   = bench.List(gpu.Ordinals, blockSize, single, sayPassed)
)

var alone = measure.OneProcess("start it by itself, with --threads to load several cores")

const sweepHelp = `A pass loads item (i*stride) mod N for each i below N, and N grows by half from row
to row. The figures are means. All that the timed code loads is summed and checked.`

// Benchmarks returns the gathers.
func Benchmarks() []*measure.Benchmark {
	plain := sweepBenchmark("gather", "Cycles of the gather instruction on an array, by stride and size", 1)
	plain.Usage, plain.Words = "[STRIDE [GHZ [LINE]]]", positional
	return []*measure.Benchmark{plain, sweepBenchmark("gather_md", "Cycles to gather x, y and z of strided items, by layout and size", 3), traceBenchmark()}
}

func sweepBenchmark(name, summary string, dims int) *measure.Benchmark {
	params := bench.List(stride, freq, minElems, maxElems)
	if dims > 1 {
		params = slices.Concat(params, bench.List(arrange), cpuMDParams)
	}
	return &measure.Benchmark{
		Declaration: bench.Declaration{
			Name: name, Summary: summary, Help: sweepHelp, Check: checkSweep,
			Params:  slices.Concat(params, cpuParams, gpuParams, bench.List(gpu.Backend)),
			Metrics: []bench.Metric{cyclesPerElement, cyclesPerGather, bench.Time, bench.Bandwidth, cyclesPerItem},
			Axes:    []string{"elements"},
			Table:   bench.Table{Head: printSweepHead, Row: printSweepRow},
		},
		Join: alone,
		Run: func(r *measure.Run) error {
			if gpu.Backend.Get(r) == gpu.CUDA {
				return runOnGPU(r, layoutOf(r.Args, dims))
			}
			return runSweep(r, layoutOf(r.Args, dims))
		},
	}
}

// positional reads the arguments of gather-bench's plain program.
func positional(words []string) ([]bench.Setting, error) {
	order := bench.List(stride, freq, line)
	if len(words) > len(order) {
		return nil, fault.Usagef("unexpected argument %q after the stride, the frequency and the line size", words[len(order)])
	}
	var settings []bench.Setting
	for i, word := range words {
		settings = append(settings, bench.Setting{Name: order[i].Name, Text: word})
	}
	return settings, nil
}

func checkSweep(a bench.Args) error {
	if a.Given(maxElems) && minElems.Get(a) > maxElems.Get(a) {
		return fmt.Errorf("--min-elems %d is above --max-elems %d", minElems.Get(a), maxElems.Get(a))
	}
	refused, other := gpuParams, gpu.CUDA
	if gpu.Backend.Get(a) == gpu.CUDA {
		refused, other = slices.Concat(cpuParams, cpuMDParams), gpu.Backend.Default
	}
	if p := a.FirstGiven(refused); p != nil {
		return fmt.Errorf("--%s is for --backend %s", bench.Flag(p.Name), other)
	}
	return checkCore(a)
}

func checkCore(a bench.Args) error {
	isa := kernels.ISA(measure.ISA.Get(a))
	switch bytes := line.Get(a); {
	case bytes&(bytes-1) != 0:
		return fmt.Errorf("--line %d is not a power of two", bytes)
	case padding.Get(a) && arrange.Get(a) == "soa":
		return errors.New("--padding is for --layout aos; soa has no structures to pad")
	case access.Get(a) == "hw" && (isa == kernels.Go || isa == kernels.NEON):
		return fmt.Errorf("--isa %s has no gather instruction; use --variant scalar", isa)
	case a.Given(memTrace) && memTrace.Get(a) == "":
		return errors.New("--mem-trace needs the name of a file")
	}
	return nil
}
