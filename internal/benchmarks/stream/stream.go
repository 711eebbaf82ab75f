// Package stream is the STREAM benchmark, on threads or GPUs and across ranks.
package stream

import (
	"cmp"
	"errors"

	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/measure/gpu"
	"gobench/kernels"
)

// mostElements keeps every count of bytes far from overflow.
const mostElements = 1 << 53

var (
	arraySize = bench.Count(bench.Param{
		Name: "stream_array_size", Min: 1, Max: mostElements,
		Help: "elements in each array, over all ranks (default: 4 times L2 and L3 together; on a GPU, at least 1 GiB a rank)",
	})
	ntest = bench.Count(bench.Param{
		Name: "ntest", Default: "10", Min: 2, Max: 100_000,
		Help: "passes of each kernel, of which the first is dropped",
	})
	twarm = bench.Count(bench.Param{
		Name: "twarm", Default: "200", Max: 600_000,
		Help: "milliseconds of warm-up; on a CPU, the trial of variants counts towards them",
	})
)

const help = `Each pass is timed from before one barrier to after the next, and counts with the
least such time over the ranks. The best rate is the bytes of all ranks over the
quickest pass. Every element of every array is checked.

With --backend cuda each rank has a GPU of its own. A pass is timed by the device,
and counts with the slowest GPU. The threads only check the arrays.`

// Benchmarks returns stream and stream_mpi.
func Benchmarks() []*measure.Benchmark {
	one := measure.Benchmark{
		Declaration: bench.Declaration{
			Name: "stream", Summary: "Memory bandwidth of one process on pinned threads: STREAM's Copy, Scale, Add and Triad", Help: help,
			Params: bench.List(
				arraySize, measure.PerRank, ntest, twarm, measure.Threads, measure.Pin, measure.MemNode, measure.ISA, measure.Stores, measure.Streams,
				measure.Prefetch, measure.PrefetchDistance, gpu.Backend, gpu.Ordinals,
			),
			MainCase: "triad",
			Metrics:  []bench.Metric{bench.Bandwidth, bench.Time, measure.LoopTime},
			Check:    check,
			Table:    bench.Table{Head: printHead, Row: printRow, Foot: printFoot},
		},
		Join: measure.OneProcess("use stream_mpi"),
		Run:  run,
	}
	many := one
	many.Name, many.Summary, many.Join = "stream_mpi", "Memory bandwidth of all ranks together: STREAM under MPI", measure.MPIIfLaunched
	return []*measure.Benchmark{&one, &many}
}

func check(a bench.Args) error {
	if a.Given(arraySize) && a.Given(measure.PerRank) {
		return errors.New("give either --stream-array-size or --per-rank, not both")
	}
	onlyCPU := bench.List(measure.MemNode, measure.ISA, measure.Stores, measure.Streams, measure.Prefetch, measure.PrefetchDistance)
	return cmp.Or(gpu.CheckFlags(a, onGPU(a), onlyCPU...), measure.CheckKernelVariant(a))
}

func onGPU(a bench.Args) bool { return gpu.Backend.Get(a) == gpu.CUDA }

// step is one of the four timed assignments, with its arrays.
type step struct {
	kernels.Kernel
	dst, x, y int
}

const (
	arrayA = iota
	arrayB
	arrayC
)

// steps are in STREAM's order. Each feeds the next, so the final arrays show a fault in every pass.
var steps = [...]step{
	{kernels.Copy, arrayC, arrayA, arrayA},
	{kernels.Scale, arrayB, arrayC, arrayC},
	{kernels.Add, arrayC, arrayA, arrayB},
	{kernels.Triad, arrayA, arrayB, arrayC},
}

const triad = len(steps) - 1
