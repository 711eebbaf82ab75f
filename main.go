// Gobench measures memory, processors and networks of HPC machines. See README.md.
package main

import (
	"runtime"

	"gobench/internal/benchmarks"
	"gobench/internal/cli"
)

// Native libraries must be called from the thread that the process began with.
func init() { runtime.LockOSThread() }

func main() { cli.Main(benchmarks.All()) }
