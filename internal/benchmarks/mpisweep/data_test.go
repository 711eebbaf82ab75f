package mpisweep

import (
	"math"
	"regexp"
	"testing"

	"gobench/internal/benchmarks/commsweep"

	"pgregory.net/rapid"
)

func TestDisplacementsMustFitAnInt(t *testing.T) {
	sizes := []series{{element: chars, sizes: []int64{1 << 20}}}
	for _, one := range tests {
		if one.class == collective {
			_, _, fits := one.withinLimits(sizes, math.MaxInt64, 2048)
			_, _, err := one.withinLimits(sizes, math.MaxInt64, 2049)
			if fits != nil || (err != nil) != regexp.MustCompile("[vw]($|_)").MatchString(one.name) {
				t.Errorf("%s: %v on 2048 ranks, and %v on 2049", one.name, fits, err)
			}
		}
	}
}

func TestRepeatedAdditionIsThatOfTheDatatype(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		step, n := rapid.IntRange(-commsweep.LargestTerm, commsweep.LargestTerm).Draw(t, "step"), rapid.Int64Range(0, 2000).Draw(t, "n")
		small := rapid.Int8().Draw(t, "char")
		large := float32(rapid.SampledFrom([]int{0, 1 << 24, -1 << 24, 1 << 27}).Draw(t, "float") + rapid.IntRange(-5000, 5000).Draw(t, "offset"))
		wrapped, saturated, rounded := small, int(small), large
		for range n {
			wrapped, saturated, rounded = wrapped+int8(step), min(max(saturated+step, -128), 127), rounded+float32(step)
		}
		got := [3]int{int(int8(addRepeatedly(chars, int(small), step, n, false))), addRepeatedly(chars, int(small), step, n, true), addRepeatedly(floats, int(large), step, n, false)}
		if want := [3]int{int(wrapped), saturated, int(rounded)}; got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
