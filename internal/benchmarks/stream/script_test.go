package stream_test

import (
	"testing"

	"gobench/internal/benchmarks/stream"
	"gobench/internal/testkit/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m, stream.Benchmarks()) }

func TestScripts(t *testing.T) { scripttest.Run(t, "stream") }
