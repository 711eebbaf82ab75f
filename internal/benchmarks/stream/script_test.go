package stream_test

import (
	"testing"

	"gobench/internal/testkit/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m) }

func TestScripts(t *testing.T) { scripttest.Run(t, "stream") }
