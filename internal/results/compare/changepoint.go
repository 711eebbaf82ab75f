package compare

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

const (
	// shortestLevel is the fewest launches on each side of a change point.
	shortestLevel = 3
	// changeLevel is the chance that a steady history gets a change point.
	changeLevel = 0.01
	// changeOrders is how many random orders of a history are tried.
	changeOrders = 1000
)

// levels cuts a history at its change points. It cuts where some point's means before and after differ most,
// if hardly any other order of the launches has so great a difference, and goes on in both parts.
func levels(history []launch, metric string) [][]launch {
	var points [][]float64
	for _, s := range match(history, nil, metric).series {
		if len(s.figures[0]) == len(history) {
			points = append(points, speeds(s.figures[0]))
		}
	}
	var cut func(from, to int) [][]launch
	cut = func(from, to int) [][]launch {
		var part [][]float64
		for _, all := range points {
			part = append(part, all[from:to])
		}
		if at := changePoint(part); at > 0 {
			return append(cut(from, from+at), cut(from+at, to)...)
		}
		return [][]launch{history[from:to]}
	}
	return cut(0, len(history))
}

// changePoint returns the place of the first launch at a new level, or 0.
func changePoint(points [][]float64) int {
	if len(points) == 0 || len(points[0]) < 2*shortestLevel {
		return 0
	}
	var scores [][]float64
	for _, all := range points {
		mean, deviation := stat.MeanStdDev(all, nil)
		standard := slices.Clone(all)
		for i := range standard {
			// With this floor, a step that is far under the margin does not stand out, however steady the launches.
			standard[i] = (standard[i] - mean) / max(deviation, DefaultMargin/2)
		}
		scores = append(scores, standard)
	}
	order := make([]int, len(points[0]))
	for i := range order {
		order[i] = i
	}
	at, actual := greatestStep(scores, order)
	random, asGreat := seeded(), 1.0
	for range changeOrders - 1 {
		random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		if _, step := greatestStep(scores, order); step >= actual*(1-rounding) {
			asGreat++
		}
		if asGreat > changeLevel*changeOrders {
			return 0
		}
	}
	if at == 0 || !slices.ContainsFunc(points, func(all []float64) bool {
		return math.Abs(stat.Mean(all[at:], nil)-stat.Mean(all[:at], nil)) > math.Log1p(DefaultMargin)
	}) {
		return 0
	}
	return at
}

// greatestStep returns the cut that explains most of the variance of any point, whose scores add up to 0. A cut
// must beat the next ones, so that a step too near an end is not put in the wrong place.
func greatestStep(scores [][]float64, order []int) (at int, greatest float64) {
	n := len(order)
	steps := make([]float64, n)
	for _, standard := range scores {
		sum := 0.0
		for cut := 1; cut < n; cut++ {
			sum += standard[order[cut-1]]
			steps[cut] = max(steps[cut], sum*sum/float64(cut*(n-cut)))
		}
	}
	for cut := shortestLevel; cut <= n-shortestLevel; cut++ {
		if steps[cut] > greatest && steps[cut] >= max(steps[cut-1], steps[cut+1]) {
			at, greatest = cut, steps[cut]
		}
	}
	return at, greatest
}
