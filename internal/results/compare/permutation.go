package compare

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/combin"
	"gonum.org/v1/gonum/stat/distuv"
)

const (
	// leastError keeps t finite where a coarse clock gives every launch of a side the same figure.
	leastError = 1e-4
	// rounding is how far two values of t may differ and count as equal.
	rounding = 1e-9
)

// seeded is the source of random orders. The seed is fixed, so the same runs always get the same verdict.
func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// triedOrders is how many orders of the launches a test tries, if there are more.
func triedOrders(level float64) int { return max(2000, int(10/level)) }

// contrast is an estimate of B's speed less A's.
type contrast struct{ shift, stdErr, freedom float64 }

func (c contrast) t() float64 { return math.Abs(c.shift) / c.stdErr }

func (c contrast) student() distuv.StudentsT { return distuv.StudentsT{Sigma: 1, Nu: c.freedom} }

// fifth is how many of n values a trimmed mean leaves out at each end. Up to five values are all kept.
func fifth(n int) int { return (n - 1) / 5 }

// affordableCut lowers a cut until the test can still show a clear change. An order that misplaces no more launches
// than are cut has as great a t as the real one, so such orders must be far rarer than the level. logShare gives
// the logarithm of the share of the orders that misplace k launches; their mirror images are as many.
func affordableCut(cut int, level float64, logShare func(k float64) float64) int {
	share := 0.0
	for k := range cut + 1 {
		if share += 2 * math.Exp(logShare(float64(k))); share > level/2 {
			return max(0, k-1)
		}
	}
	return cut
}

// trimmed returns the mean of sorted values without cut of them at each end, its variance, and the degrees of
// freedom. It overwrites the outer values.
func trimmed(sorted []float64, cut int) (mean, variance, freedom float64) {
	n := len(sorted)
	for i := range cut {
		sorted[i], sorted[n-1-i] = sorted[cut], sorted[n-1-cut]
	}
	kept := float64(n - 2*cut)
	sum, squares := 0.0, 0.0 // around the middle value, which keeps the sums small
	for _, x := range sorted {
		sum, squares = sum+(x-sorted[n/2]), squares+(x-sorted[n/2])*(x-sorted[n/2])
	}
	variance = (squares - sum*sum/float64(n)) / (kept * (kept - 1))
	return stat.Mean(sorted[cut:n-cut], nil), max(variance, leastError*leastError/2), kept - 1
}

// contrasts returns a point's contrast when its launches are given to the sides in some order of 0 and 1.
type contrasts func(order []int) contrast

// permutationTest compares each point's t with the greatest t of all points in each of the tried orders
// (Westfall and Young). That holds the error rate over all points, however the figures are distributed and
// correlated. Each point's standard error is multiplied by its widening.
func permutationTest(points []contrasts, actual []int, tried [][]int, level float64, widening []float64) (found []*finding) {
	greatest := make([]float64, len(tried))
	for _, contrastIn := range points {
		for i, order := range tried {
			greatest[i] = max(greatest[i], contrastIn(order).t())
		}
	}
	slices.Sort(greatest)
	critical := greatest[len(greatest)-1-int(level*float64(len(greatest)))]
	for i, contrastIn := range points {
		c := contrastIn(actual)
		asGreat := len(greatest) - sort.SearchFloat64s(greatest, c.t()*(1-rounding))
		// A large change narrows the spread of the other orders, so Student's t sets a floor.
		found = append(found, &finding{
			shift: c.shift, reach: widening[i] * c.stdErr * max(critical, c.student().Quantile(1-level/2)),
			p: max(float64(asGreat)/float64(len(greatest)), 2*c.student().Survival(c.t()/widening[i])),
		})
	}
	return found
}

// rising returns the places of values in the order of a key.
func rising(values []float64, key func(float64) float64) (places []int) {
	for i := range values {
		places = append(places, i)
	}
	slices.SortFunc(places, func(i, j int) int { return cmp.Compare(key(values[i]), key(values[j])) })
	return places
}

// pairedTest takes the difference within each round, and lets the sides of whole rounds change places.
func pairedTest(group []*series, level float64) []*finding {
	rounds := group[0].fewest()
	cut := affordableCut(fifth(rounds), level, distuv.Binomial{N: float64(rounds), P: 0.5}.LogProb)
	var points []contrasts
	for _, s := range group {
		gains := speeds(s.figures[1])
		for round, f := range s.figures[0] {
			gains[round] -= f.speed
		}
		bySize, sorted := rising(gains, math.Abs), make([]float64, len(gains))
		points = append(points, func(swapped []int) contrast {
			low, high := 0, len(sorted)-1
			for _, round := range slices.Backward(bySize) {
				if gain := gains[round] * float64(1-2*swapped[round]); gain < 0 {
					sorted[low], low = gain, low+1
				} else {
					sorted[high], high = gain, high-1
				}
			}
			mean, variance, freedom := trimmed(sorted, cut)
			return contrast{mean, math.Sqrt(variance), freedom}
		})
	}
	return permutationTest(points, make([]int, rounds), swaps(rounds, triedOrders(level)), level, slices.Repeat([]float64{1}, len(group)))
}

// swaps returns every choice of rounds to swap or, if there are more than most, none and random others.
func swaps(rounds, most int) [][]int {
	if math.Exp2(float64(rounds)) <= float64(most) {
		return combin.Cartesian(slices.Repeat([]int{2}, rounds))
	}
	all, random := [][]int{make([]int, rounds)}, seeded()
	for len(all) < most {
		swapped := make([]int, rounds)
		for i := range swapped {
			swapped[i] = random.IntN(2)
		}
		all = append(all, swapped)
	}
	return all
}

// unpairedTest is Yuen's comparison of two trimmed means, and lets whole launches change sides.
func unpairedTest(group []*series, level float64) []*finding {
	inA, inB := len(group[0].figures[0]), len(group[0].figures[1])
	cutA, cutB := fifth(inA), fifth(inB)
	exchanges := func(k float64) float64 {
		a, b, choose := float64(inA), float64(inB), combin.LogGeneralizedBinomial
		return choose(a, k) + choose(b, k) - choose(a+b, a)
	}
	if cut := affordableCut(min(cutA, cutB), level, exchanges); cut < min(cutA, cutB) {
		cutA, cutB = cut, cut
	}
	var points []contrasts
	for _, s := range group {
		all := slices.Concat(speeds(s.figures[0]), speeds(s.figures[1]))
		bySpeed := rising(all, func(speed float64) float64 { return speed })
		var sides [2][]float64
		points = append(points, func(split []int) contrast {
			sides[0], sides[1] = sides[0][:0], sides[1][:0]
			for _, launch := range bySpeed {
				sides[split[launch]] = append(sides[split[launch]], all[launch])
			}
			a, va, fa := trimmed(sides[0], cutA)
			b, vb, fb := trimmed(sides[1], cutB)
			return contrast{b - a, math.Sqrt(va + vb), (va + vb) * (va + vb) / (va*va/fa + vb*vb/fb)}
		})
	}
	actual := slices.Concat(make([]int, inA), slices.Repeat([]int{1}, inB))
	return permutationTest(points, actual, splits(actual, inA, triedOrders(level)), level, driftWidening(group))
}

// splitsOf counts the ways to split launches into sides of n and m.
func splitsOf(n, m int) float64 {
	return math.Round(combin.GeneralizedBinomial(float64(n+m), float64(n)))
}

// splits returns every split with sides as large as the real one's or, if there are more than most, the
// real one and random others. A split has 0 for each launch of A and 1 for each of B.
func splits(actual []int, inA, most int) (all [][]int) {
	if splitsOf(inA, len(actual)-inA) <= float64(most) {
		for _, chosen := range combin.Combinations(len(actual), inA) {
			split := slices.Repeat([]int{1}, len(actual))
			for _, launch := range chosen {
				split[launch] = 0
			}
			all = append(all, split)
		}
		return all
	}
	random := seeded()
	for all = append(all, actual); len(all) < most; {
		split := slices.Clone(actual)
		random.Shuffle(len(split), func(i, j int) { split[i], split[j] = split[j], split[i] })
		all = append(all, split)
	}
	return all
}
