package memsys

import (
	"cmp"
	"math"
	"slices"

	"gobench/internal/results/record"
)

// curvePoints is the number of loads on a curve, with none and the full one.
const curvePoints = 16

// trace measures a curve of latency (Y) against bandwidth (X), and returns its points in order of their load.
// All else is reckoned from its two ends, so it takes the less disturbed of two measurements of each.
func trace(measure func(load float64) record.CurvePoint) []record.CurvePoint {
	points := []record.CurvePoint{measure(0), measure(1)}
	for i, first := range points {
		if again := measure(first.Load); lessDisturbed(again, first) {
			points[i] = again
		}
	}
	for len(points) < curvePoints {
		points = append(points, measure(nextLoad(points)))
		slices.SortFunc(points, func(a, b record.CurvePoint) int { return cmp.Compare(a.Load, b.Load) })
	}
	return points
}

// lessDisturbed compares two points of one load. Other work either takes bandwidth from the streams, which also lowers
// the latency, or it holds up the ring's thread.
func lessDisturbed(a, b record.CurvePoint) bool {
	if math.Abs(a.X-b.X) > 0.05*max(a.X, b.X) {
		return a.X > b.X
	}
	return a.Y < b.Y
}

// nextLoad halves a gap between the points, which are in order. It first narrows down where the latency doubles.
// Then it takes the longest piece of the curve, which puts the points where it bends.
func nextLoad(points []record.CurvePoint) float64 {
	// Pacing is no finer than leastGap, and a jump in the curve must not take all the points.
	const leastGap, closeEnough = 1.0 / 256, 0.01
	peak, idle := peakOf(points).X, points[0].Y
	open := func(i int) bool { return points[i+1].Load-points[i].Load > leastGap }
	middle := func(i int) float64 { return (points[i].Load + points[i+1].Load) / 2 }
	if i, doubles := lastBelowDouble(points); doubles && open(i) && math.Abs(points[i+1].X-points[i].X) > closeEnough*peak {
		return middle(i)
	}
	// A piece that only gains bandwidth is nearly straight, so its width counts for little. A small rise may be noise.
	const widthWeight, noise = 0.3, 0.06
	height := math.Log(max(2, slices.MaxFunc(points, func(a, b record.CurvePoint) int { return cmp.Compare(a.Y, b.Y) }).Y/idle))
	longest, length := 0, -1.0
	for i, p := range points[1:] {
		width, rise := (p.X-points[i].X)/peak, max(0, math.Abs(math.Log(p.Y/points[i].Y))-noise)/height
		if l := math.Hypot(widthWeight*width, rise); open(i) && l > length {
			longest, length = i, l
		}
	}
	return middle(longest)
}

func peakOf(points []record.CurvePoint) record.CurvePoint {
	return slices.MaxFunc(points, func(a, b record.CurvePoint) int { return cmp.Compare(a.X, b.X) })
}

// lastBelowDouble returns the point after which the latency stays at twice the idle one or more. A higher point
// before that was disturbed.
func lastBelowDouble(points []record.CurvePoint) (i int, doubles bool) {
	for i = len(points) - 1; i > 0 && points[i].Y >= 2*points[0].Y; {
		i--
	}
	return i, i < len(points)-1
}

// doubling returns the bandwidth at which the latency is twice the idle one, between the two points around it.
// It never goes beyond what was measured.
func doubling(points []record.CurvePoint) (bandwidth float64, doubles bool) {
	i, doubles := lastBelowDouble(points)
	if !doubles {
		return 0, false
	}
	below, above := points[i], points[i+1]
	return below.X + (above.X-below.X)*(2*points[0].Y-below.Y)/(above.Y-below.Y), true
}
