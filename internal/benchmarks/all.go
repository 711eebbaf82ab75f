// Package benchmarks lists every benchmark. Each family has a folder here.
package benchmarks

import (
	"slices"

	"gobench/internal/benchmarks/barrier"
	"gobench/internal/benchmarks/cluster"
	"gobench/internal/benchmarks/cores"
	"gobench/internal/benchmarks/cudacopy"
	"gobench/internal/benchmarks/doctor"
	"gobench/internal/benchmarks/fabric"
	"gobench/internal/benchmarks/gather"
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
		barrier.Benchmarks(),
		cluster.Benchmarks(),
		cores.Benchmarks(),
		cudacopy.Benchmarks(),
		doctor.Benchmarks(),
		fabric.Benchmarks(),
		gather.Benchmarks(),
		mpisweep.Benchmarks(),
		node.Benchmarks(),
		openshmem.Benchmarks(),
		spatter.Benchmarks(),
		stream.Benchmarks(),
		user.Benchmarks(),
	)
}
