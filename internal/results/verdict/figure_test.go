package verdict

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestTypicalIsTheBetterMedian(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.OneOf(rapid.Float64(), rapid.Just(1.0)), 1, 50).Draw(t, "values")
		sorted := slices.Sorted(slices.Values(values))
		if low, high := LinkLatency.typical(values), LinkBandwidth.typical(values); low != sorted[(len(sorted)-1)/2] || high != sorted[len(sorted)/2] {
			t.Fatalf("got %v and %v of %v", low, high, sorted)
		}
	})
}
