package spatter

import (
	"math"
	"os"
	"slices"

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
		return func() {
			if loop(); how == "nan" {
				c.Dst[len(c.Dst)-1] = math.NaN()
			} else if how == "stray" {
				c.Dst[0] = c.Src[0]
			}
		}
	}
}

// With NO_VECTORS, a rank stands for an x86 processor that has only the Go loops.
func init() {
	if os.Getenv("NO_VECTORS") != "" {
		cpuid.CPU.Disable(cpuid.AVX2, cpuid.AVX512F)
	}
}
