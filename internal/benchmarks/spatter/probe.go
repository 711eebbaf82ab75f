package spatter

import (
	"gobench/internal/bench"
	"gobench/internal/benchmarks/cluster/probe"
)

// ProbeGather measures the bandwidth of gathering one element of each cache line, in B/s.
func ProbeGather(q probe.Request) (probe.Result, error) {
	const eightLines, bytes = "UNIFORM:8:8:NR", 512 // that an iteration passes over
	return q.Run(Benchmarks()[0], bench.Bandwidth, bench.Setting{Name: outerPattern.Name, Text: eightLines}, probe.Set(count, q.Bytes/bytes))
}
