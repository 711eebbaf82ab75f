package node_test

import (
	"testing"

	"gobench/internal/benchmarks/node"
	"gobench/internal/benchmarks/stream"
	"gobench/internal/testkit/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m, node.Benchmarks(), stream.Benchmarks()) }

func TestScripts(t *testing.T) { scripttest.Run(t, "node") }
