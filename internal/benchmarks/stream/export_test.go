package stream

import (
	"math"
	"os"

	"gobench/kernels"
)

// A rank whose number is in SPOIL_RANK runs a Triad that is faulty in the way that SPOIL names.
func init() {
	rank := os.Getenv("OMPI_COMM_WORLD_RANK") + os.Getenv("PMI_RANK")
	how := os.Getenv("SPOIL")
	if how == "" || rank != os.Getenv("SPOIL_RANK") {
		return
	}
	loopOf = func(k kernels.Kernel, v kernels.Variant) kernels.Loop {
		loop, calls := k.Loop(v), 0
		if k.Name() != "triad" {
			return loop
		}
		return func(dst, x, y []float64, s float64) {
			calls++
			last := len(dst) - 1
			if how == "skip" && calls == 150 {
				return
			}
			loop(dst, x, y, s)
			switch {
			case how == "always", how == "element" && calls == 50:
				dst[last] *= 1 + 1e-11
			case how == "nan" && calls == 50:
				dst[last] = math.NaN()
			case how == "panic" && calls == 50:
				panic("spoilt")
			}
		}
	}
}
