package stream

import (
	"gobench/internal/bench"
	"gobench/internal/benchmarks/cluster/probe"
	"gobench/internal/measure"
	"gobench/internal/measure/gpu"
)

// ProbeGPU runs STREAM on the request's GPU, and returns the bandwidth of Triad, which is the last result, in B/s.
func ProbeGPU(q probe.Request) (probe.Result, error) {
	return q.Run(Benchmarks()[0], bench.Bandwidth, probe.Set(gpu.Backend, gpu.CUDA), probe.Set(measure.PerRank, q.Bytes),
		probe.Set(ntest, q.Samples(6)), probe.Set(twarm, 30))
}
