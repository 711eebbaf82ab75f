package compare

import (
	"math"
	"slices"

	"golang.org/x/perf/benchmath"

	"gobench/internal/bench"
	"gobench/internal/record"
	"gobench/internal/stats"
)

// The verdicts on B.
const (
	Better    = "better"
	Worse     = "worse"
	Higher    = "higher" // for a metric that is better neither way
	Lower     = "lower"
	Same      = "no clear change"
	Undecided = "too few to tell"
)

// Outcome is how B's figures stand against A's.
type Outcome struct {
	// Over is "launches" if both sides have several, and A and B are then the medians of the figures in
	// their tables. Otherwise it is "samples", and A and B are the samples' medians.
	Over string  `json:"over"`
	A    float64 `json:"a"`
	B    float64 `json:"b"`
	NA   int     `json:"n_a"`
	NB   int     `json:"n_b"`
	// Ratio is B's speed over A's: above 1 is better, for times too.
	Ratio   float64   `json:"ratio"`
	CI95    []float64 `json:"ci95,omitempty"`
	P       *float64  `json:"p"` // of Mann and Whitney's U test, if there are enough for one
	Verdict string    `json:"verdict"`
}

const (
	alpha = 0.05
	// mostCompared bounds the pairs of an interval. Fewer samples only make it wider.
	mostCompared = 300
)

func figures(launches []record.Metric) (values []float64) {
	for _, m := range launches {
		values = append(values, m.Value)
	}
	return stats.Sort(values)
}

func samples(launches []record.Metric) []float64 {
	var all []float64
	for _, m := range launches {
		if all = append(all, m.Samples...); len(m.Samples) == 0 {
			all = append(all, m.Median)
		}
	}
	all = stats.Sort(slices.DeleteFunc(all, func(v float64) bool { return v <= 0 }))
	if len(all) == 0 {
		return figures(launches)
	}
	thinned := make([]float64, min(len(all), mostCompared))
	for i := range thinned {
		thinned[i] = all[(2*i+1)*len(all)/(2*len(thinned))]
	}
	return thinned
}

// decidable reports whether any order of that many observations could be significant.
func decidable(n, m int) bool {
	orders := 1.0
	for i := 1; i <= min(n, m); i++ {
		orders *= float64(max(n, m)+i) / float64(i)
	}
	return 2/orders < alpha
}

func uTest(a, b []float64) float64 {
	thresholds := benchmath.DefaultThresholds
	return benchmath.AssumeNothing.Compare(benchmath.NewSample(a, &thresholds), benchmath.NewSample(b, &thresholds)).P
}

// interval is Hodges and Lehmann's for the factor from a to b, which goes with the U test.
func interval(a, b []float64) []float64 {
	var ratios []float64
	for _, x := range a {
		for _, y := range b {
			ratios = append(ratios, y/x)
		}
	}
	slices.Sort(ratios)
	pairs := float64(len(ratios))
	k := max(1, int(pairs/2-1.96*math.Sqrt(pairs*float64(len(a)+len(b)+1)/12)))
	return []float64{ratios[k-1], ratios[len(ratios)-k]}
}

func judge(a, b []record.Metric) Outcome {
	x, y, over := figures(a), figures(b), "launches"
	above, below := x[len(x)-1] < y[0], y[len(y)-1] < x[0] // every launch of B, against every one of A
	if len(a) == 1 || len(b) == 1 {
		x, y, over = samples(a), samples(b), "samples"
	}
	o := Outcome{Over: over, A: stats.Sorted(x).Median(), B: stats.Sorted(y).Median(), NA: len(x), NB: len(y), Verdict: Undecided}
	apart := above && o.B > o.A || below && o.B < o.A
	from, to := x, y
	if o.Ratio = o.B / o.A; a[0].Better == bench.Lower {
		o.Ratio, from, to = o.A/o.B, y, x
	}
	changed := false
	if decidable(len(x), len(y)) {
		p := uTest(x, y)
		o.P, o.CI95, o.Verdict = &p, interval(from, to), Same
		changed = p < alpha && (over == "launches" || apart || len(a)+len(b) == 2)
	} else if x, y := samples(a), samples(b); over == "launches" && decidable(len(x), len(y)) {
		// Two or three launches a side can never be significant. They count if they stand apart and
		// their samples agree; the interval is then their whole range.
		o.CI95, o.Verdict = interval(from, to), Same
		changed = apart && above == (stats.Sorted(y).Median() > stats.Sorted(x).Median()) && uTest(x, y) < alpha
	}
	if o.CI95 != nil { // it is centred on the median of the ratios, which skew can set apart from the ratio of the medians
		o.CI95 = []float64{min(o.CI95[0], o.Ratio), max(o.CI95[1], o.Ratio)}
	}
	up, down := Better, Worse
	if a[0].Better == "" {
		up, down = Higher, Lower
	}
	if changed && o.Ratio > 1 {
		o.Verdict = up
	} else if changed && o.Ratio < 1 {
		o.Verdict = down
	}
	return o
}
