// Package families links in every family of benchmarks. Each registers itself.
package families

import (
	_ "gobench/internal/barrier"
	_ "gobench/internal/cluster"
	_ "gobench/internal/cudacopy"
	_ "gobench/internal/doctor"
	_ "gobench/internal/gather"
	_ "gobench/internal/mpisweep"
	_ "gobench/internal/node"
	_ "gobench/internal/openshmem"
	_ "gobench/internal/spatter"
	_ "gobench/internal/stream"
)
