// Package families links in every family of benchmarks. Each registers itself.
package families

import (
	_ "gobench/internal/doctor"
	_ "gobench/internal/stream"
)
