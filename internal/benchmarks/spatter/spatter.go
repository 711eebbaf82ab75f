// Package spatter times gathers and scatters that follow a pattern, with Spatter's flags, files and
// tables.
package spatter

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"gobench/internal/bench"
	"gobench/internal/benchmarks/spatter/pattern"
	"gobench/internal/platform/machine"
)

// fromClock is the seed of a bare -s.
const fromClock = "clock"

// The parameters of one configuration, which a file's entries may set too.
var (
	outerPattern = &bench.Param{
		Name: "pattern", Short: "p", Kind: bench.Text, Check: checkPattern,
		Help: "indices: 0,4,8 or UNIFORM:length:stride[:delta|:NR], MS1:length:locations:gaps, LAPLACIAN:dimensions:order:size",
	}
	gatherPattern = &bench.Param{
		Name: "pattern_gather", Short: "g", Kind: bench.Text, Check: checkPattern,
		Help: "the indices that gs reads, or multigather's inner pattern",
	}
	scatterPattern = &bench.Param{
		Name: "pattern_scatter", Short: "u", Kind: bench.Text, Check: checkPattern,
		Help: "the indices that gs writes, or multiscatter's inner pattern",
	}
	kernelName = &bench.Param{
		Name: "kernel", Short: "k", Kind: bench.Choice, Default: gather, Help: "what to time",
		Choices: []string{gather, scatter, gatherScatter, "sg", multiGather, multiScatter},
	}
	outerDelta   = &bench.Param{Name: "delta", Short: "d", Kind: bench.Count, Default: "8", Help: "elements from one base to the next"}
	gatherDelta  = &bench.Param{Name: "delta_gather", Short: "x", Kind: bench.Count, Default: "8", Help: "the delta of what gs reads"}
	scatterDelta = &bench.Param{Name: "delta_scatter", Short: "y", Kind: bench.Count, Default: "8", Help: "the delta of what gs writes"}
	count        = &bench.Param{Name: "count", Short: "l", Kind: bench.Count, Default: "1024", Min: 1, Help: "times that a run applies the pattern"}
	wrap         = &bench.Param{Name: "wrap", Short: "w", Kind: bench.Count, Default: "1", Min: 1, Help: "rows in the dense buffer"}
	runs         = &bench.Param{
		Name: "runs", Short: "r", Also: []string{"nruns"}, Kind: bench.Count, Default: "10", Min: 1, Max: 1e7,
		Help: "timed runs, after 10 untimed ones",
	}
	patternSize = &bench.Param{Name: "pattern_size", Short: "j", Kind: bench.Count, Min: 1, Help: "keep only so many indices of each pattern"}
	boundary    = &bench.Param{
		Name: "boundary", Short: "e", Kind: bench.Count,
		Help: fmt.Sprintf("take indices modulo this (default and 0: %d, divided among a file's entries)", automaticBoundary),
	}
	seed = &bench.Param{
		Name: "random", Short: "s", Also: []string{"seed"}, Kind: bench.Text, Bare: fromClock, Check: checkSeed,
		Help: "visit the bases in a random order; attach the seed, as in -s7",
	}
	configName = &bench.Param{Name: "name", Short: "n", Kind: bench.Text, Help: "a name for the record and for -v2"}
	workSize   = &bench.Param{
		Name: "local_work_size", Short: "z", Kind: bench.Count, Default: "1024", Max: math.MaxInt32,
		Help: "threads in a block, on a GPU",
	}
)

// The parameters of a whole run.
var (
	file        = &bench.Param{Name: "file", Short: "f", Kind: bench.Text, Help: "a JSON list of configurations; the flags are defaults for its entries"}
	compress    = &bench.Param{Name: "compress", Short: "c", Kind: bench.Switch, Help: "renumber each pattern's 4 KiB pages from 0"}
	backendName = &bench.Param{Name: "backend", Short: "b", Kind: bench.Choice, Default: "openmp", Help: "where to run"}
	threads     = &bench.Param{
		Name: bench.Threads.Name, Short: "t", Also: []string{"omp_threads"}, Kind: bench.Count, Min: 1, Max: machine.MaxCPUs,
		Help: bench.Threads.Help,
	}
	verbosity = &bench.Param{
		Name: "verbosity", Short: "v", Kind: bench.Count, Default: "1",
		Help: "0 prints the table, 1 adds a banner, 2 the configurations, 3 their sizes and each rank's figures",
	}
	aggregate    = &bench.Param{Name: "aggregate", Short: "a", Kind: bench.Switch, Help: "end with the quartiles and the harmonic mean of the bandwidths"}
	atomicWrites = &bench.Param{Name: "atomic_writes", Kind: bench.Switch, Help: "scatter with atomic stores"}
	threadFence  = &bench.Param{Name: "atomic_thread_fence", Kind: bench.Switch, Help: "end each run with a fence, as joining the threads does anyway"}
	denseBuffers = &bench.Param{Name: "dense_buffers", Kind: bench.Switch, Help: "give each thread its own dense buffer, which is the default"}
	denseShared  = &bench.Param{Name: "dense_shared", Kind: bench.Switch, Help: "let all threads use one dense buffer"}
	sharedMemory = &bench.Param{Name: "shared_memory", Short: "m", Kind: bench.Size, Max: math.MaxInt32, Help: "bytes of shared memory for a block, on a GPU"}
	operation    = &bench.Param{Name: "op", Short: "o", Kind: bench.Count, Help: "has no effect, as in Spatter"}
	access       = &bench.Param{
		Name: "variant", Kind: bench.Choice, Default: "auto", Choices: []string{"auto", "hw", "scalar", "nt"},
		Help: "gather and scatter instructions, an instruction for each element, or that with non-temporal stores",
	}
	prefetch = &bench.Param{
		Name: "prefetch", Kind: bench.Choice, Default: "auto", Choices: []string{"auto", "on", "off"},
		Help: "ask ahead for the lines that later iterations will index",
	}
)

var benchmark = &bench.Benchmark{
	Name: "spatter", Summary: "Bandwidth of gathers and scatters that follow a pattern: Spatter's five kernels",
	Help: `For each i below the count and each j in the pattern, gather does
    dense[j + length*(i mod wrap)] = sparse[pattern[j] + delta*i]
and scatter the reverse. gs has a pattern on both sides, and the multi kernels look
their inner pattern up in the outer one. The figure is that of the quickest run.
Under mpirun, every rank runs the whole problem. All results are checked.`,
	Params: []*bench.Param{
		outerPattern, gatherPattern, scatterPattern, kernelName, outerDelta, gatherDelta, scatterDelta, count, wrap, runs,
		patternSize, boundary, compress, seed, configName, file, backendName, threads, verbosity, aggregate,
		atomicWrites, threadFence, denseBuffers, denseShared, workSize, sharedMemory, operation,
		bench.Pin, bench.MemNode, bench.ISA, access, bench.Streams, prefetch,
	},
	FlagAdvice: formerFlags,
	Metrics:    []bench.Metric{bench.Bandwidth, bench.Time},
	Join:       bench.MPIIfLaunched, Run: run,
	Table: bench.Table{Head: printHead, Row: printRow, Foot: printFoot},
}

func init() {
	benchmark.Check = checkFlags
	bench.Register(benchmark)
}

func checkPattern(text string) error {
	if name, path, ok := strings.Cut(text, "="); ok && strings.EqualFold(strings.TrimSpace(name), "FILE") {
		return fmt.Errorf("FILE= is Spatter 1's; give -f %s", path)
	}
	_, err := pattern.Parse(text)
	return err
}

func checkSeed(text string) error {
	if text == fromClock {
		return nil
	}
	_, err := pattern.Number(text)
	return err
}

func checkFlags(a bench.Args) error {
	if a.On(denseBuffers) && a.On(denseShared) {
		return errors.New("give either --dense-buffers or --dense-shared, not both")
	}
	if a.Text(file) == "" {
		if err := fromFlags(a).complete(); err != nil {
			return err
		}
	}
	if b := backends[a.Text(backendName)]; b.check != nil {
		return b.check(a)
	}
	return nil
}
