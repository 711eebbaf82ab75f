package node

import (
	"gobench/internal/bench"
	"gobench/internal/benchmarks/cluster/probe"
	"gobench/internal/measure"
	"gobench/kernels"
)

// probeSamples is the number of samples in a probe whose samples are short.
const probeSamples = 50

// ProbeTriad measures the bandwidth of triad, in B/s.
func ProbeTriad(q probe.Request) (probe.Result, error) {
	return q.Run(measure.NewList(memoryBenchmarks()).Find("triad"), bench.Bandwidth, probe.Set(measure.PerRank, q.Bytes/8*8))
}

// ProbeLatency measures the seconds of a dependent load, while all threads chase pointers.
func ProbeLatency(q probe.Request) (probe.Result, error) {
	each := max(q.Bytes/int64(q.Threads()), smallestRing)
	return q.Run(latencyBenchmark(), bench.Time, probe.Set(ringSize, each), probe.Set(measure.NTest, probeSamples))
}

// ProbeFlops measures float64 fused multiply-adds in flop/s, by default on the widest instruction set.
func ProbeFlops(q probe.Request) (probe.Result, error) {
	return q.Run(flopsBenchmark(), bench.Flops, probe.Set(operation, "fma"), probe.Set(dtype, "float64"),
		probe.Set(measure.ISA, string(kernels.Supported()[0])), probe.Set(measure.NTest, probeSamples))
}
