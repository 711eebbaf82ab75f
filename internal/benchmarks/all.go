// Package benchmarks lists every benchmark. Each family has a folder here.
package benchmarks

import (
	"cmp"
	"slices"

	"gobench/internal/bench"
	"gobench/internal/benchmarks/barrier"
	"gobench/internal/benchmarks/cluster"
	"gobench/internal/benchmarks/cores"
	"gobench/internal/benchmarks/cudacopy"
	"gobench/internal/benchmarks/doctor"
	"gobench/internal/benchmarks/fabric"
	"gobench/internal/benchmarks/gather"
	"gobench/internal/benchmarks/memsys"
	"gobench/internal/benchmarks/mpisweep"
	"gobench/internal/benchmarks/node"
	"gobench/internal/benchmarks/openshmem"
	"gobench/internal/benchmarks/spatter"
	"gobench/internal/benchmarks/stream"
	"gobench/internal/benchmarks/user"
	"gobench/internal/measure"
)

// All returns every benchmark.
func All() []*measure.Benchmark {
	return slices.Concat(
		listUnder(bench.Barriers, barrier.Benchmarks()),
		listUnder(bench.Cluster, cluster.Benchmarks()),
		listUnder(bench.Cores, cores.Benchmarks()),
		listUnder(bench.GPU, cudacopy.Benchmarks()),
		doctor.Benchmarks(),
		listUnder(bench.Cluster, fabric.Benchmarks()),
		listUnder(bench.Indexed, gather.Benchmarks()),
		listUnder(bench.Memory, memsys.Benchmarks()),
		mpisweep.Benchmarks(),
		listUnder(bench.Memory, node.Benchmarks()),
		openshmem.Benchmarks(),
		listUnder(bench.Indexed, spatter.Benchmarks()),
		listUnder(bench.Memory, stream.Benchmarks()),
		user.Benchmarks(),
	)
}

// listUnder gives a family's group to those of its benchmarks that declare none.
func listUnder(group bench.Group, family []*measure.Benchmark) []*measure.Benchmark {
	for _, b := range family {
		b.Group = cmp.Or(b.Group, group)
	}
	return family
}
