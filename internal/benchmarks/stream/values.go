package stream

import (
	"fmt"
	"math"
)

const (
	// scalar is TPBench's. With it the values grow by 1.6% a round, so a round that is left out shows.
	scalar = 0.42
	// tolerance bounds the relative error of every element, where STREAM bounds their average.
	tolerance = 1e-13
	// roundsPerCheck keeps the values finite and the rounding under the tolerance, whatever ntest is:
	// the arrays are checked and filled again after this many rounds.
	roundsPerCheck = 100
)

// seed is the value in [1, 2) that array a starts with at an index of the whole job.
func seed(index int64) float64 {
	const golden = 0x9e3779b97f4a7c15 // spreads neighbours far apart
	return math.Float64frombits(0x3ff<<52 | uint64(index+1)*golden>>12)
}

// factors say what a, b and c hold, as multiples of the seed.
type factors [3]float64

// start gives b and c values that no round produces, so an element that is never stored shows.
var start = factors{1, -2, -3}

// after replays the steps on single numbers, without the kernels.
func after(rounds int64) factors {
	a, b, c := start[0], start[1], start[2]
	for range rounds {
		c = a
		b = scalar * c
		c = a + b
		a = b + scalar*c
	}
	return factors{a, b, c}
}

// fill sets the elements that begin at an index of the whole job.
func fill(array []float64, first int64, factor float64) {
	for i := range array {
		array[i] = factor * seed(first+int64(i))
	}
}

// near is false for NaN.
func near(got, want float64) bool { return math.Abs(got-want) <= tolerance*math.Abs(want) }

// verify describes the first wrong element.
func verify(name byte, array []float64, first int64, factor float64) error {
	for i, got := range array {
		if want := factor * seed(first+int64(i)); !near(got, want) {
			return fmt.Errorf("%c[%d] is %v, not %v", name, first+int64(i), got, want)
		}
	}
	return nil
}
