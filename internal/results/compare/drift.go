package compare

import (
	"math"

	"gonum.org/v1/gonum/stat"
)

// driftWidening returns by how much drift widens the error of a mean where one side ran before the other.
// Drift shows as a likeness of each launch to the next, and such launches count for less than one each.
func driftWidening(group []*series) float64 {
	if group[0].inTurns() {
		return 1
	}
	likeness := 0.0
	for _, s := range group {
		products, squares := 0.0, leastError*leastError
		for _, figures := range s.figures {
			mean := stat.Mean(speeds(figures), nil)
			for i, f := range figures {
				squares += (f.speed - mean) * (f.speed - mean)
				products += (f.speed - mean) * (figures[max(0, i-1)].speed - mean) * float64(min(i, 1))
			}
		}
		likeness += products / squares / float64(len(group))
	}
	// Taking out the mean of n launches lowers their correlation r by about (1 + 3r)/n.
	n := float64(group[0].fewest())
	r := min(max(0, (likeness*n+1)/max(1, n-3)), 0.9)
	// Where each launch follows only from the last, the variance grows by 2r/(1-r). A machine's drift lasts longer.
	return math.Sqrt(1 + 5*r/(1-r))
}
