package gather

import (
	"math"
	"os"
	"slices"

	"gobench/kernels"
	loops "gobench/kernels/gather"
)

// SPOIL names a fault for the loops to have.
func init() {
	how := os.Getenv("SPOIL")
	if how == "" {
		return
	}
	sweepOf = func(it loops.Items, v kernels.Indexed) func([]int32, int) uint64 {
		loop, long := it.Sweep(v), 0
		return func(index []int32, passes int) uint64 {
			if passes > 1 {
				long++
			}
			switch {
			case how == "order": // reads the item of each position, not of its index
				index = slices.Clone(index)
				for i := range index {
					index[i] = index[0] + int32(i)
				}
			case how == "tail":
				index = index[:len(index)&^1]
			case how == "pass" && long == 2:
				passes--
			case how == "bit" && long == 2:
				it.Data[5] = math.Float64frombits(math.Float64bits(it.Data[5]) ^ 1)
			}
			return loop(index, passes)
		}
	}
	rowsOf = func(it loops.Items, v kernels.Indexed) func(loops.Lists, []float64) uint64 {
		loop := it.Rows(v)
		return func(l loops.Lists, force []float64) uint64 {
			steps++
			switch {
			case how == "tail", how == "neighbour" && steps == 4:
				l.Counts = slices.Clone(l.Counts)
				l.Counts[1]--
			case how == "force" && steps == 4:
				force[4]++
			}
			return loop(l, force)
		}
	}
}

var steps int
