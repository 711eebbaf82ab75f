package node_test

import (
	"os"
	"testing"

	"gobench/internal/benchmarks/node"
	"gobench/internal/benchmarks/stream"
	"gobench/internal/testkit/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m, node.Benchmarks(), stream.Benchmarks()) }

func TestScripts(t *testing.T) { scripttest.Run(t, "node") }

func TestInterference(t *testing.T) {
	const path = "/proc/thread-self/schedstat"
	if text, err := os.ReadFile(path); err != nil || string(text) == "0 0 0\n" {
		t.Skip("this system does not tell in " + path + " how long a thread has waited")
	}
	scripttest.Run(t, "node/interference")
}
