package spatter

import (
	"math"
	"os"
	"slices"
	"strconv"

	"github.com/klauspost/cpuid/v2"

	"gobench/kernels/sparse"
)

// A rank whose number is in SPOIL_RANK runs kernels that are faulty in the way that SPOIL names.
func init() {
	rank := os.Getenv("OMPI_COMM_WORLD_RANK") + os.Getenv("PMI_RANK")
	how := os.Getenv("SPOIL")
	if how == "" || rank != os.Getenv("SPOIL_RANK") {
		return
	}
	loopOf = func(c sparse.Copy, v sparse.Variant, from, to int64) func() {
		switch how {
		case "last-only": // leaves what the true loop leaves at a wrap of 1
			from = max(from, to-1)
		case "short":
			to = max(from, to-1)
		case "lane": // drops the middle index of a scatter, whose neighbours cover for it
			c.Save.Index = slices.Clone(c.Save.Index)
			c.Save.Index[1] = c.Save.Index[2]
		}
		loop := c.Loop(v, from, to)
		if how == "idle" {
			return idling(loop, c.Loop(v, to-1, to))
		}
		return func() {
			loop()
			switch how {
			case "nan":
				c.Dst[len(c.Dst)-1] = math.NaN()
			case "stray":
				c.Dst[0] = c.Src[0]
			}
		}
	}
}

// idling numbers the calls of one loop from 1, so the timed runs are 11 and up. Those from IDLE_FROM to IDLE_TO do
// nothing or, with IDLE_BUT_LAST, only their last iteration.
func idling(loop, lastIteration func()) func() {
	from, _ := strconv.Atoi(os.Getenv("IDLE_FROM"))
	to, _ := strconv.Atoi(os.Getenv("IDLE_TO"))
	calls := 0
	return func() {
		calls++
		if calls < from || calls > to {
			loop()
		} else if os.Getenv("IDLE_BUT_LAST") != "" {
			lastIteration()
		}
	}
}

// With NO_VECTORS, a rank stands for an x86 processor that has only the Go loops.
func init() {
	if os.Getenv("NO_VECTORS") != "" {
		cpuid.CPU.Disable(cpuid.AVX2, cpuid.AVX512F)
	}
}
