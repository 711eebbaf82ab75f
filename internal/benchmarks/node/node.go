// Package node measures a node with kernels that run on the threads of every rank: TPBench's memory
// kernels, latency, peak arithmetic, stencils, AI operators and the roofline.
package node

import (
	"math"
	"slices"
	"unsafe"

	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/results/record"
	"gobench/kernels"
	"gobench/kernels/compute"
)

// These are variables so that tests can put faults into a kernel's work and its data.
var (
	measureSeries  = measure.AllRanks.Measure
	alloc          = measure.AllRanks.Alloc
	allocPerThread = measure.AllRanks.AllocPerThread
	exchange       = (*grid).exchange
)

var (
	dtype = bench.Choice(bench.Param{
		Name: "dtype", Default: "all", Choices: []string{"all", "float64", "float32"}, Help: "type of the elements",
	})
	// settle gives the clock time to follow a load that it reacts to.
	settle = measure.TWarm.With(func(p *bench.Param) { p.Default = "50" })
)

// chosen returns the values that a choice stands for. Its first, "all", means the others.
func chosen(r *measure.Run, p bench.Typed[string]) []string {
	if p.Get(r) == "all" {
		return p.Choices[1:]
	}
	return []string{p.Get(r)}
}

// setup is what a kernel runs on: a rank with its pinned threads.
type setup struct {
	run    *measure.Run
	team   *measure.Placement
	isas   []kernels.ISA // that --isa allows, widest first
	caches measure.Caches
}

// Benchmarks returns the node's kernels.
func Benchmarks() []*measure.Benchmark {
	return append(slices.Concat(memoryBenchmarks(), rowBenchmarks()),
		latencyBenchmark(), flopsBenchmark(), gemmBenchmark(), stencilBenchmark(), rooflineBenchmark())
}

// onThreads adds what the family's benchmarks have in common.
func onThreads(d bench.Declaration, threading measure.Threading, run func(*setup) error) *measure.Benchmark {
	return measure.OnThreads(d, threading, func(r *measure.Run, p *measure.Placement) (err error) {
		s := &setup{run: r, team: p, caches: r.All.FindCaches(p)}
		if slices.Contains(d.Params, measure.ISA.Param) {
			s.isas, err = r.All.ISAs()
		}
		if err != nil {
			return err
		}
		return run(s)
	})
}

// describe records the size of the data, given its bytes on an average rank, and where it fits.
func (s *setup) describe(res *record.Result, bytes float64) {
	res.Info["bytes"] = record.Int(int64(math.Round(bytes * float64(s.run.Size))))
	res.Info["level"] = record.Text(s.caches.Fit(int64(bytes) / int64(s.team.Size())))
}

// blockingCache is the cache that kernels block their work for.
func (s *setup) blockingCache() int { return int(min(max(s.caches.Level(2), 256<<10), 2<<20)) }

const tuning = "trying the kernel's variants"

// agreeOnVariant picks the instruction set and the kind of store of a kernel that walks in order, for data of that many
// bytes a rank, the same number on all ranks.
func (s *setup) agreeOnVariant(bytes int64, run func(kernels.Variant) func(passes int)) (kernels.Variant, error) {
	s.run.Phase(tuning)
	open, err := s.run.All.Variants(slices.DeleteFunc(kernels.Copy.Variants(), func(v kernels.Variant) bool { return v.Streams > 1 }))
	if err != nil {
		return kernels.Variant{}, err
	}
	return s.run.All.Tune(s.team, open, bytes, run), nil
}

const lineBytes = 64

func roundUp[T int | int64](n, step T) T { return (n + step - 1) / step * step }

func sizeOf[T compute.Float]() int { return int(unsafe.Sizeof(T(0))) }

// mix returns 64 bits that look random and depend on nothing but the index.
func mix(index int64) uint64 {
	const golden = 0x9e3779b97f4a7c15
	bits := uint64(index+1) * golden
	bits = (bits ^ bits>>32) * golden
	return (bits ^ bits>>32) * golden
}

// noise fills data with numbers from -scale to scale, which differ by position, rank and array.
// first is the position of data[0] in its array.
func noise[T compute.Float](data []T, rank, array, first int, scale float64) {
	origin := int64(mix(int64(rank)<<8|int64(array))) + int64(first)
	for i := range data {
		data[i] = T(float64(int64(mix(origin+int64(i)))) * (scale / (1 << 63)))
	}
}
