package compare

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// driftWidening returns by how much drift widens the error of each point's mean, where one side ran before the other.
// Drift shows as a likeness of each launch to the next, and such launches count for less than one each.
func driftWidening(group []*series) []float64 {
	widening := slices.Repeat([]float64{1}, len(group))
	if group[0].inTurns() {
		return widening
	}
	var likeness []float64
	for _, s := range group {
		likeness = append(likeness, s.likeness())
	}
	overall, n := stat.Mean(likeness, nil), float64(group[0].fewest())
	for i := range group {
		// A drift may touch only some sizes, but one point alone tells too little of it.
		r := max(overall, stat.Mean(likeness[max(0, i-1):min(len(group), i+2)], nil))
		// Taking out the mean of n launches lowers their correlation by about (1 + 3r)/n. Some drift is always assumed.
		r = min(max(0.1, (r*n+1)/max(1, n-3)), 0.9)
		// Where each launch follows only from the last, the variance grows by 2r/(1-r). A machine's drift lasts longer.
		widening[i] = math.Sqrt(1 + 5*r/(1-r))
	}
	return widening
}

// likeness is the correlation of each launch with the next of its side.
func (s *series) likeness() float64 {
	products, squares := 0.0, leastError*leastError
	for _, figures := range s.figures {
		mean := stat.Mean(speeds(figures), nil)
		for i, f := range figures {
			squares += (f.speed - mean) * (f.speed - mean)
			if i > 0 {
				products += (f.speed - mean) * (figures[i-1].speed - mean)
			}
		}
	}
	return products / squares
}
