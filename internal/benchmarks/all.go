// Package benchmarks links in every family of benchmarks. Each registers itself.
package benchmarks

import (
	_ "gobench/internal/benchmarks/barrier"
	_ "gobench/internal/benchmarks/cluster"
	_ "gobench/internal/benchmarks/cudacopy"
	_ "gobench/internal/benchmarks/doctor"
	_ "gobench/internal/benchmarks/gather"
	_ "gobench/internal/benchmarks/mpisweep"
	_ "gobench/internal/benchmarks/node"
	_ "gobench/internal/benchmarks/openshmem"
	_ "gobench/internal/benchmarks/spatter"
	_ "gobench/internal/benchmarks/stream"
)
