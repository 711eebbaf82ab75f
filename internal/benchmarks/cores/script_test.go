package cores_test

import (
	"runtime"
	"testing"

	"gobench/internal/benchmarks/cores"
	"gobench/internal/testkit/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m, cores.Benchmarks()) }

func TestScripts(t *testing.T) {
	if runtime.NumCPU() < 2 {
		t.Skip("needs 2 CPUs")
	}
	scripttest.Run(t, "cores")
}
