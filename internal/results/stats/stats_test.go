package stats

import (
	"math"
	"math/rand/v2"
	"testing"
)

func upTo(n int) Sorted {
	s := make(Sorted, n)
	for i := range s {
		s[i] = float64(i + 1)
	}
	return s
}

func TestOrderStatistics(t *testing.T) {
	// The ranks in published tables of the sign test.
	for n, want := range map[int][2]float64{5: {}, 6: {1, 6}, 9: {2, 8}, 20: {6, 15}, 100: {40, 61}} {
		if low, high, ok := upTo(n).MedianInterval(); [2]float64{low, high} != want || ok != (n > 5) {
			t.Errorf("%d samples: %v to %v, want %v", n, low, high, want)
		}
	}
	s := Sort([]float64{4, 1, 3, 12})
	if s.Min() != 1 || s.Median() != 3.5 || s.Mean() != 5 || s.Max() != 12 || upTo(100).Quantile(0.9) != 90 || upTo(1).Quantile(0.99) != 1 {
		t.Errorf("wrong summary of %v", s)
	}
	if !upTo(100).Within(0.21) || upTo(100).Within(0.2) {
		t.Error("40 to 61 lie within 21% of 50.5, and not within 20%")
	}
}

func TestIntervalCoversTheMedian(t *testing.T) {
	random, covered := rand.New(rand.NewPCG(1, 2)), 0
	const trials = 2000
	for range trials {
		samples := make([]float64, 6+random.IntN(200))
		for i := range samples {
			samples[i] = random.ExpFloat64()
		}
		if low, high, _ := Sort(samples).MedianInterval(); low <= math.Ln2 && math.Ln2 <= high {
			covered++
		}
	}
	if covered < trials*0.95 || covered > trials*0.98 {
		t.Errorf("covered in %d of %d trials", covered, trials)
	}
}
