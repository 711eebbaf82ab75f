package measure_test

import (
	"testing"

	"gobench/internal/benchmarks/gather"
	"gobench/internal/benchmarks/spatter"
	"gobench/internal/benchmarks/stream"
	"gobench/internal/measure"
	"gobench/internal/testkit/scripttest"
)

func TestMain(m *testing.M) {
	scripttest.Main(m, []*measure.Benchmark{increment}, stream.Benchmarks(), spatter.Benchmarks(), gather.Benchmarks())
}

func TestScripts(t *testing.T) { scripttest.Run(t, "measure") }
