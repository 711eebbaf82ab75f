// Package stats summarises samples without assuming how they are distributed.
package stats

import (
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Sorted is one or more samples in ascending order.
type Sorted []float64

// Sort returns the samples in order, and leaves its argument alone.
func Sort(samples []float64) Sorted {
	s := slices.Clone(samples)
	slices.Sort(s)
	return s
}

// Min returns the least sample.
func (s Sorted) Min() float64 { return s[0] }

// Max returns the greatest sample.
func (s Sorted) Max() float64 { return s[len(s)-1] }

// Mean returns the arithmetic mean.
func (s Sorted) Mean() float64 { return stat.Mean(s, nil) }

// Median returns the middle sample, or the mean of the middle two.
func (s Sorted) Median() float64 { return (s[(len(s)-1)/2] + s[len(s)/2]) / 2 }

// Quantile returns the least sample that the fraction q of all samples do not exceed.
func (s Sorted) Quantile(q float64) float64 { return stat.Quantile(q, stat.Empirical, s, nil) }

// MedianInterval returns two samples that hold the true median with a probability of at least 95%.
// Fewer than six samples give none.
func (s Sorted) MedianInterval() (low, high float64, ok bool) {
	below := distuv.Binomial{N: float64(len(s)), P: 0.5}
	// The k-th least sample lies above the median if fewer than k fell below it.
	k := sort.Search(len(s)/2, func(i int) bool { return below.CDF(float64(i)) > 0.025 })
	if k == 0 {
		return 0, 0, false
	}
	return s[k-1], s[len(s)-k], true
}

// Within reports whether the median's interval lies within the given fraction of the median.
func (s Sorted) Within(fraction float64) bool {
	low, high, ok := s.MedianInterval()
	m := s.Median()
	return ok && low >= m*(1-fraction) && high <= m*(1+fraction)
}
