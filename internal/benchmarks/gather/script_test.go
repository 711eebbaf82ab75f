package gather_test

import (
	"testing"

	"gobench/internal/benchmarks/gather"
	"gobench/internal/testkit/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m, gather.Benchmarks()) }

func TestScripts(t *testing.T) { scripttest.Run(t, "gather") }
