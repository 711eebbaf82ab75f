package main

import (
	"testing"

	"gobench/internal/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m) }

func TestCommandLine(t *testing.T) { scripttest.Run(t, "cli") }

func TestLaunch(t *testing.T) { scripttest.Run(t, "launch") }
