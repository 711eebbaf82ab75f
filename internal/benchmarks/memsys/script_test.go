package memsys_test

import (
	"testing"

	"gobench/internal/benchmarks/memsys"
	"gobench/internal/testkit/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m, memsys.Benchmarks()) }

func TestScripts(t *testing.T) { scripttest.Run(t, "memsys") }
