package plot

import (
	"math"
	"slices"

	"github.com/go-analyze/charts/chartdraw"

	"gobench/internal/base/number"
)

// Shades are the colours of a matrix, in steps from good to bad. Each is darker than the one before, so they also work in grey.
type Shades struct {
	badness func(row, column int, v float64) float64
	colours []Colour
	// edges are the badnesses between the colours. labels has one more at each end, and may have gaps.
	edges  []float64
	labels []string
	limit  int // the place in labels of the limit, or 0
	unit   number.Unit
}

func (s Shades) colour(badness float64) Colour {
	step, _ := slices.BinarySearch(s.edges, badness) // a value on an edge has the better colour
	return s.colours[step]
}

// ByRange spreads blues from the best value to the worst, which must be above 0. The range is made at least as wide
// as leastRatio, so that values which differ only by noise look alike.
func ByRange(best, worst, leastRatio float64, lowerIsBetter bool, unit string) Shades {
	s := Shades{
		colours: []Colour{"#e9f1f8", "#cfe1f0", "#abcbe5", "#7fb0d6", "#5593c4", "#3273ae", "#185592", "#0a376b"},
		unit:    number.UnitFor(max(best, worst), unit),
		badness: func(_, _ int, v float64) float64 { return shortfall(v, best, lowerIsBetter) },
	}
	ratio := max(leastRatio, shortfall(worst, best, lowerIsBetter))
	for i := range len(s.colours) + 1 {
		edge, label := math.Pow(ratio, float64(i)/float64(len(s.colours))), ""
		if i%2 == 0 {
			label = s.unit.Format(worsen(best, edge, lowerIsBetter))
		}
		s.edges, s.labels = append(s.edges, edge), append(s.labels, label)
	}
	s.edges = s.edges[1:len(s.colours)]
	return s
}

// ByLimit is pale blue for all that is within its limit, and orange to brown beyond. tolerance is the ratio, above 1, between
// the reference and the limit, and sets the steps. limitOf gives each cell's limit, and typical that of the bar's labels.
// With a typical limit of 0, the bar is in percent of each cell's own.
func ByLimit(limitOf func(row, column int) float64, typical, tolerance float64, lowerIsBetter bool, unit string) Shades {
	s := Shades{
		colours: []Colour{"#e9f1f8", "#d5e5f2", "#b4d0e7", "#f0a04b", "#c43e00", "#5e1c00"},
		labels:  []string{""}, limit: 3, unit: number.UnitFor(max(typical, limitOf(0, 0)), unit),
		badness: func(row, column int, v float64) float64 { return shortfall(v, limitOf(row, column), lowerIsBetter) },
	}
	for _, steps := range []float64{-1, -0.5, 0, 1, 3} {
		edge := math.Pow(tolerance, steps)
		label := s.unit.Format(worsen(typical, edge, lowerIsBetter))
		if typical == 0 {
			label = number.Human(worsen(100, edge, lowerIsBetter), "%")
		}
		s.edges, s.labels = append(s.edges, edge), append(s.labels, label)
	}
	s.labels[s.limit] += " limit"
	return s
}

// shortfall is how many times worse v is than a reference.
func shortfall(v, reference float64, lowerIsBetter bool) float64 {
	if lowerIsBetter {
		return v / reference
	}
	return reference / v
}

func worsen(v, times float64, lowerIsBetter bool) float64 {
	if lowerIsBetter {
		return v * times
	}
	return v / times
}

// drawBar puts the good end on top.
func (s Shades) drawBar(on *canvas) {
	left, step := on.box.Right+44, on.box.Height()/len(s.colours)
	for i, colour := range s.colours {
		top := on.box.Top + i*step
		on.fill(chartdraw.Box{Left: left, Right: left + 32, Top: top, Bottom: top + step}, colour.solid())
	}
	for i, label := range s.labels {
		y, colour := on.box.Top+i*step, Grey
		if i > 0 && i == s.limit {
			colour = Alert
			on.line(left-8, y, left+40, y, lineStyle(Ink, 3, false))
		}
		on.text(label, left+46, y+textHeight/3, colour)
	}
}
