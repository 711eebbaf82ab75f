package cudacopy

import (
	"gobench/internal/bench"
	"gobench/internal/benchmarks/cluster/probe"
)

// ProbeToDevice and ProbeToHost measure copies between pinned memory and the request's GPU, in B/s.
var ProbeToDevice, ProbeToHost = probeOf(toDevice), probeOf(toHost)

func probeOf(way string) probe.Func {
	return func(q probe.Request) (probe.Result, error) {
		return q.Run(Benchmarks()[0], bench.Bandwidth, probe.Set(direction, way), probe.Set(size, q.Bytes), probe.Set(ntest, q.Samples(6)))
	}
}
