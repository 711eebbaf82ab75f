package main

import (
	"testing"

	"gobench/internal/scripttest"
)

func TestComparePeers(t *testing.T) { scripttest.Run(t, "peers") }
