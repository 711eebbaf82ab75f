package spatter_test

import (
	"testing"

	"gobench/internal/benchmarks/spatter"
	"gobench/internal/testkit/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m, spatter.Benchmarks()) }

func TestScripts(t *testing.T) { scripttest.Run(t, "spatter") }
