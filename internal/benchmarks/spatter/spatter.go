// Package spatter times gathers and scatters that follow a pattern, with Spatter's flags, files and
// tables.
package spatter

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gobench/internal/bench"
	"gobench/internal/benchmarks/cluster/probe"
	"gobench/internal/benchmarks/spatter/pattern"
	"gobench/internal/measure"
	"gobench/internal/measure/gpu"
	"gobench/internal/platform/machine"
	"gobench/internal/results/record"
	"gobench/kernels"
)

// A bare -s takes its seed from the clock when the run begins.
const (
	fromClock = "clock"
	clockSeed = noSeed - 1
)

// The parameters of one configuration, which a file's entries may set too.
var (
	outerPattern = bench.Parsed(bench.Param{
		Name: "pattern", Short: "p",
		Help: "indices: 0,4,8 or UNIFORM:length:stride[:delta|:NR], MS1:length:locations:gaps, LAPLACIAN:dimensions:order:size",
	}, parsePattern)
	gatherPattern = bench.Parsed(bench.Param{
		Name: "pattern_gather", Short: "g",
		Help: "the indices that gs reads, or multigather's inner pattern",
	}, parsePattern)
	scatterPattern = bench.Parsed(bench.Param{
		Name: "pattern_scatter", Short: "u",
		Help: "the indices that gs writes, or multiscatter's inner pattern",
	}, parsePattern)
	kernelName = bench.Choice(bench.Param{
		Name: "kernel", Short: "k", Default: gather, Help: "what to time",
		Choices: []string{gather, scatter, gatherScatter, "sg", multiGather, multiScatter},
	})
	outerDelta   = bench.Count(bench.Param{Name: "delta", Short: "d", Default: "8", Help: "elements from one base to the next"})
	gatherDelta  = bench.Count(bench.Param{Name: "delta_gather", Short: "x", Default: "8", Help: "the delta of what gs reads"})
	scatterDelta = bench.Count(bench.Param{Name: "delta_scatter", Short: "y", Default: "8", Help: "the delta of what gs writes"})
	count        = bench.Count(bench.Param{Name: "count", Short: "l", Default: "1024", Min: 1, Help: "times that a run applies the pattern"})
	wrap         = bench.Count(bench.Param{Name: "wrap", Short: "w", Default: "1", Min: 1, Help: "rows in the dense buffer"})
	runs         = bench.Count(bench.Param{
		Name: "runs", Short: "r", Also: []string{"nruns"}, Default: "10", Min: 1, Max: 1e7,
		Help: "timed runs, after 10 untimed ones",
	})
	patternSize = bench.Count(bench.Param{Name: "pattern_size", Short: "j", Min: 1, Help: "keep only so many indices of each pattern"})
	boundary    = bench.Count(bench.Param{
		Name: "boundary", Short: "e",
		Help: fmt.Sprintf("take indices modulo this (default and 0: %d, divided among a file's entries)", automaticBoundary),
	})
	seed = bench.Parsed(bench.Param{
		Name: "random", Short: "s", Also: []string{"seed"}, Bare: fromClock,
		Help: "visit the bases in a random order; attach the seed, as in -s7",
	}, parseSeed)
	configName = bench.Text(bench.Param{Name: "name", Short: "n", Help: "a name for the record and for -v2"})
	workSize   = bench.Count(bench.Param{
		Name: "local_work_size", Short: "z", Default: "1024", Max: math.MaxInt32,
		Help: "threads in a block, on a GPU",
	})
)

// backendTitles has the values of --backend, with their names in the banner.
var backendTitles = map[string]string{"serial": "Serial", "openmp": "OpenMP", "threads": "OpenMP", "cpu": "OpenMP", gpu.CUDA: "CUDA"}

// The parameters of a whole run.
var (
	file        = bench.Text(bench.Param{Name: "file", Short: "f", Help: "a JSON list of configurations; the flags are defaults for its entries"})
	compress    = bench.Switch(bench.Param{Name: "compress", Short: "c", Help: "renumber each pattern's 4 KiB pages from 0"})
	backendName = bench.Choice(bench.Param{Name: "backend", Short: "b", Default: "openmp", Choices: slices.Sorted(maps.Keys(backendTitles)), Help: "where to run"})
	threads     = bench.Count(bench.Param{
		Name: measure.Threads.Name, Short: "t", Also: []string{"omp_threads"}, Min: 1, Max: machine.MaxCPUs,
		Help: measure.Threads.Help,
	})
	verbosity = bench.Count(bench.Param{
		Name: "verbosity", Short: "v", Default: "1",
		Help: "0 prints the table, 1 adds a banner, 2 the configurations, 3 their sizes and each rank's figures",
	})
	aggregate    = bench.Switch(bench.Param{Name: "aggregate", Short: "a", Help: "end with the quartiles and the harmonic mean of the bandwidths"})
	atomicWrites = bench.Switch(bench.Param{Name: "atomic_writes", Help: "scatter with atomic stores"})
	threadFence  = bench.Switch(bench.Param{Name: "atomic_thread_fence", Help: "end each run with a fence, as joining the threads does anyway"})
	denseBuffers = bench.Switch(bench.Param{Name: "dense_buffers", Help: "give each thread its own dense buffer, which is the default"})
	denseShared  = bench.Switch(bench.Param{Name: "dense_shared", Help: "let all threads use one dense buffer"})
	sharedMemory = bench.Size(bench.Param{Name: "shared_memory", Short: "m", Max: math.MaxInt32, Help: "bytes of shared memory for a block, on a GPU"})
	operation    = bench.Count(bench.Param{Name: "op", Short: "o", Help: "has no effect, as in Spatter"})
	access       = bench.Choice(bench.Param{
		Name: "variant", Default: "auto", Choices: []string{"auto", "hw", "scalar", "nt"},
		Help: "gather and scatter instructions, an instruction for each element, or that with non-temporal stores",
	})
)

var benchmark = &measure.Benchmark{
	Declaration: bench.Declaration{
		Name: "spatter", Summary: "Bandwidth of gathers and scatters that follow a pattern: Spatter's five kernels",
		Help: `For each i below the count and each j in the pattern, gather does
    dense[j + length*(i mod wrap)] = sparse[pattern[j] + delta*i]
and scatter the reverse. gs has a pattern on both sides, and the multi kernels look
their inner pattern up in the outer one. The figure is that of the quickest run.
Under mpirun, every rank runs the whole problem. All results are checked.`,
		Params: bench.List(
			outerPattern, gatherPattern, scatterPattern, kernelName, outerDelta, gatherDelta, scatterDelta, count, wrap, runs,
			patternSize, boundary, compress, seed, configName, file, backendName, threads, verbosity, aggregate,
			atomicWrites, threadFence, denseBuffers, denseShared, workSize, sharedMemory, operation,
			measure.Pin, measure.MemNode, measure.ISA, access, measure.Streams, measure.Prefetch, measure.PrefetchDistance, gpu.Ordinals,
		),
		FlagAdvice: formerFlags,
		Axes:       []string{"config"},
		Plot:       record.RowPlot,
		Metrics:    []bench.Metric{bench.Bandwidth, bench.Time},
		Check:      checkFlags,
		Table:      bench.Table{Head: printHead, Row: printRow, Foot: printFoot},
	},
	Join: measure.MPIIfLaunched,
	Run:  run,
}

// Benchmarks returns spatter.
func Benchmarks() []*measure.Benchmark { return []*measure.Benchmark{benchmark} }

// ProbeGather measures the bandwidth of gathering one element of each cache line, in B/s.
func ProbeGather(q probe.Request) (probe.Result, error) {
	const eightLines, bytes = "UNIFORM:8:8:NR", 512 // that an iteration passes over
	return q.Run(benchmark, bench.Bandwidth, bench.Setting{Name: outerPattern.Name, Text: eightLines}, probe.Set(count, q.Bytes/bytes), probe.Set(runs, q.Samples(10)))
}

func parsePattern(text string) (pattern.Pattern, error) {
	if name, path, ok := strings.Cut(text, "="); ok && strings.EqualFold(strings.TrimSpace(name), "FILE") {
		return pattern.Pattern{}, fmt.Errorf("FILE= is Spatter 1's; give -f %s", path)
	}
	return pattern.Parse(text)
}

func parseSeed(text string) (int64, error) {
	if text == fromClock {
		return clockSeed, nil
	}
	return pattern.Number(text)
}

func checkFlags(a bench.Args) error {
	if denseBuffers.Get(a) && denseShared.Get(a) {
		return errors.New("give either --dense-buffers or --dense-shared, not both")
	}
	if file.Get(a) == "" {
		if err := fromFlags(a).check(); err != nil {
			return err
		}
	}
	switch onlyGo := measure.ISA.Get(a) == string(kernels.Go); {
	case backendName.Get(a) == gpu.CUDA:
		return gpu.CheckFlags(a, true, append(bench.List(measure.MemNode, denseShared), variantParams...)...)
	case onlyGo && access.Get(a) == "hw":
		return errors.New("--isa go has no gather or scatter instructions")
	}
	return cmp.Or(measure.CheckVariant(a), gpu.CheckFlags(a, false))
}
