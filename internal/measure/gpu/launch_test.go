package gpu

import (
	"math"
	"testing"

	"pgregory.net/rapid"
)

func TestSumsAddUpTheWords(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := Distinct(rapid.IntRange(0, 1000).Draw(t, "salt"))
		first, step := rapid.Uint64Max(1<<40).Draw(t, "first"), rapid.Uint64Max(1<<40).Draw(t, "step")
		n := rapid.Uint64Range(1, 500).Draw(t, "n")
		var want uint64
		for i := range n {
			want += v.At(first + i*step)
		}
		if got := v.Sums(step, n)(first); got != want {
			t.Errorf("the sum is %#x, not %#x", got, want)
		}
		// Counts too large to walk must grow by their last word.
		n = rapid.Uint64Range(1, math.MaxInt64/1024).Draw(t, "large n")
		if got, want := v.Sums(step, n+1)(first)-v.Sums(step, n)(first), v.At(first+n*step); got != want {
			t.Errorf("word %d adds %#x, not %#x", n, got, want)
		}
	})
}
