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
	// triedSplits is how many splits of the launches are tried at the level alpha, if there are more.
	triedSplits = 2000
	// leastError keeps t finite where a coarse clock gives every launch of a side the same figure.
	leastError = 1e-4
	// rounding is how far two values of t may differ and count as equal.
	rounding = 1e-9
)

// contrast is Yuen's comparison of two trimmed means. Up to five launches a side, it is Welch's.
type contrast struct {
	shift, stdErr float64 // of B from A
	freedom       float64
}

func (c contrast) t() float64 { return math.Abs(c.shift) / c.stdErr }

// trimmed returns the mean of sorted values without the outer fifths, its variance, and the degrees of
// freedom. It overwrites the outer values.
func trimmed(sorted []float64) (mean, variance, freedom float64) {
	n, cut := len(sorted), (len(sorted)-1)/5
	for i := range cut {
		sorted[i], sorted[n-1-i] = sorted[cut], sorted[n-1-cut]
	}
	kept := float64(n - 2*cut)
	variance = stat.Variance(sorted, nil) * float64(n-1) / (kept * (kept - 1))
	return stat.Mean(sorted[cut:n-cut], nil), max(variance, leastError*leastError/2), kept - 1
}

// ranking is one point's figures, prepared for many splits.
type ranking struct {
	figures []float64
	order   []int // the launches, by rising figure
	sides   [2][]float64
}

func rank(figures []float64) *ranking {
	r := &ranking{figures: figures}
	for launch := range figures {
		r.order = append(r.order, launch)
	}
	slices.SortFunc(r.order, func(i, j int) int { return cmp.Compare(figures[i], figures[j]) })
	return r
}

// contrast compares the sides of a split, which has 0 for each launch of A and 1 for each of B.
func (r *ranking) contrast(split []int) contrast {
	r.sides[0], r.sides[1] = r.sides[0][:0], r.sides[1][:0]
	for _, launch := range r.order {
		r.sides[split[launch]] = append(r.sides[split[launch]], r.figures[launch])
	}
	a, va, fa := trimmed(r.sides[0])
	b, vb, fb := trimmed(r.sides[1])
	return contrast{shift: b - a, stdErr: math.Sqrt(va + vb), freedom: (va + vb) * (va + vb) / (va*va/fa + vb*vb/fb)}
}

// splitsOf counts the ways to split launches into sides of n and m.
func splitsOf(n, m int) float64 {
	return math.Round(combin.GeneralizedBinomial(float64(n+m), float64(n)))
}

// splits returns every split with sides as large as the real one's or, if there are more than most, the
// real one and random others. The seed is fixed, so the same runs always get the same verdict.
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
	random := rand.New(rand.NewPCG(1, 2))
	for all = append(all, actual); len(all) < most; {
		split := slices.Clone(actual)
		random.Shuffle(len(split), func(i, j int) { split[i], split[j] = split[j], split[i] })
		all = append(all, split)
	}
	return all
}

// finding is the test of one point. Its interval is shift ± margin.
type finding struct {
	contrast
	p, margin float64
}

// permutationTest compares each point's t with the greatest t of all points when whole launches change
// sides (Westfall and Young). That holds the error rate over all points, however the figures are
// distributed and correlated. Each point has a figure for each launch, and the first inA are A's. The test
// may spend the given share of alpha.
func permutationTest(points [][]float64, inA int, share float64) (found []finding) {
	actual := slices.Concat(make([]int, inA), slices.Repeat([]int{1}, len(points[0])-inA))
	tried := splits(actual, inA, max(triedSplits, int(triedSplits/10/share)))
	greatest := make([]float64, len(tried))
	for _, figures := range points {
		r := rank(figures)
		for i, split := range tried {
			greatest[i] = max(greatest[i], r.contrast(split).t())
		}
		found = append(found, finding{contrast: r.contrast(actual)})
	}
	slices.Sort(greatest)
	critical := greatest[len(greatest)-1-int(alpha*share*float64(len(greatest)))]
	for i := range found {
		f := &found[i]
		asGreat := len(greatest) - sort.SearchFloat64s(greatest, f.t()*(1-rounding))
		// A large change narrows the spread of the other splits, so Student's t sets a floor.
		student := distuv.StudentsT{Sigma: 1, Nu: f.freedom}
		f.p = min(1, max(float64(asGreat)/float64(len(greatest)), 2*student.Survival(f.t()))/share)
		f.margin = f.stdErr * max(critical, student.Quantile(1-alpha*share/2))
	}
	return found
}
