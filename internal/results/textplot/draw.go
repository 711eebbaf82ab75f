package textplot

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/guptarohit/asciigraph"

	"gobench/internal/base/number"
	"gobench/internal/base/text"
)

// marks tell the lines of a chart apart without colour.
var marks = []asciigraph.CharSet{asciigraph.DefaultCharSet, asciigraph.CreateCharSet("*"), asciigraph.CreateCharSet("o"), asciigraph.CreateCharSet("+")}

const (
	height     = 14
	labelWidth = 12 // "1.23 Gflop/s"
	// The library puts a blank on each side of a label, and then the axis.
	axisColumn = labelWidth + 2
	// Beyond largest, differences overflow. Only a damaged record has such figures.
	largest = 1e100
)

// scale places values on an axis.
type scale struct {
	log    bool
	values []float64 // in order, each once
}

func newScale(values []float64) scale {
	return scale{values: slices.Compact(slices.Sorted(slices.Values(values)))}
}

func (s scale) least() float64    { return s.values[0] }
func (s scale) greatest() float64 { return s.values[len(s.values)-1] }

// place puts a 0, such as an empty message, one doubling before the least other value of a logarithmic scale.
func (s scale) place(value float64) float64 {
	switch {
	case !s.log:
		return max(-largest, min(value, largest))
	case value == 0:
		return math.Log2(s.values[1]) - 1
	}
	return math.Log2(value)
}

func (s scale) column(value float64, width int) int {
	first, last := s.place(s.least()), s.place(s.greatest())
	if first == last {
		return 0
	}
	return int(math.Round((s.place(value) - first) / (last - first) * float64(width-1)))
}

// scales are logarithmic for an x whose steps grow, and for figures that span more than a factor of 30.
func (c chart) scales() (x, y scale) {
	var xs, ys []float64
	for _, l := range c.lines {
		for _, p := range l.points {
			xs, ys = append(xs, p.x), append(ys, p.y)
		}
	}
	x, y = newScale(xs), newScale(ys)
	middle := x.values[(len(x.values)-1)/2]
	x.log = len(x.values) > 2 && x.least() >= 0 && middle-x.least() < 0.4*(x.greatest()-x.least()) && x.greatest() >= 4*x.least()
	// A rate levels off at its peak, which a logarithm would flatten.
	y.log = y.least() > 0 && y.greatest() > 30*y.least() && !strings.HasSuffix(c.y.Unit, "/s")
	return x, y
}

// trace returns a line's place at each column, and NaN where it has none. Of the points in one column,
// it keeps the one furthest from the column before, so that a spike shows. A line cannot turn back, so a point
// that lies to the left of the one before counts for that one's column.
func (l line) trace(x, y scale, width int) []float64 {
	places := slices.Repeat([]float64{math.NaN()}, width)
	type knot struct {
		column int
		place  float64
	}
	var knots []knot
	for _, p := range l.points {
		k, n := knot{x.column(p.x, width), y.place(p.y)}, len(knots)
		if n == 0 || k.column > knots[n-1].column {
			knots = append(knots, k)
		} else if before := knots[max(0, n-2)].place; math.Abs(k.place-before) > math.Abs(knots[n-1].place-before) {
			knots[n-1].place = k.place
		}
	}
	for i, to := range knots {
		places[to.column] = to.place
		for from, at := knots[max(0, i-1)], to.column-1; at > from.column; at-- {
			places[at] = from.place + (to.place-from.place)*float64(at-from.column)/float64(to.column-from.column)
		}
	}
	return places
}

func (c chart) draw(columns int) string {
	x, y := c.scales()
	width := max(20, min(columns, 120)-axisColumn-2)
	// The library's labels match its rows only if both bounds are whole rows, so it gets figures in rows.
	bottom, top := y.place(y.least()), y.place(y.greatest())
	if !y.log { // or noise would fill the chart
		bottom, top = min(bottom, 0), max(top, 0)
	}
	span := cmp.Or(top-bottom, 1)
	var traces [][]float64
	for _, l := range c.lines {
		rows := l.trace(x, y, width)
		for i, place := range rows {
			rows[i] = math.Round((place - bottom) / span * height)
		}
		traces = append(traces, rows)
	}
	label := func(row float64) string {
		value := bottom + row/height*span
		if y.log {
			value = math.Exp2(value)
		} else if math.Abs(value) < 1e-9*span { // what rounding leaves of 0
			value = 0
		}
		return fmt.Sprintf("%*.*s", labelWidth, labelWidth, text.Line(number.Human(value, c.y.Unit)))
	}
	options := []asciigraph.Option{
		asciigraph.Height(height), asciigraph.LowerBound(0), asciigraph.UpperBound(height), asciigraph.SeriesChars(marks...), asciigraph.YAxisValueFormatter(label),
	}
	scaled := map[bool]string{true: " (log scale)"}
	title := fmt.Sprintf("%s: %s%s by %s%s", c.bench, c.y.Name, scaled[y.log], c.x.Name, scaled[x.log])
	return text.Line(title) + "\n" + asciigraph.PlotMany(traces, options...) + "\n" + c.axis(x, width) + c.legend()
}

// axis marks values that were measured, as many as have room. The library's own ticks would fall between them.
func (c chart) axis(x scale, width int) string {
	rule, labels := []rune("└"+strings.Repeat("─", width-1)), slices.Repeat([]rune{' '}, axisColumn+width)
	mark := func(value float64) {
		at, label := x.column(value, width), []rune(text.Line(number.Human(value, c.x.Unit)))
		start := min(axisColumn+at-len(label)/2, len(labels)-len(label))
		if start < 2 || strings.TrimSpace(string(labels[start-2:min(start+len(label)+2, len(labels))])) != "" {
			return
		}
		copy(labels[start:], label)
		rule[at] = '┬'
		if at == 0 {
			rule[at] = '├'
		}
	}
	mark(x.least())
	mark(x.greatest())
	for _, value := range x.values { // round sizes first
		if fraction, _ := math.Frexp(value); fraction == 0.5 {
			mark(value)
		}
	}
	for _, value := range x.values {
		mark(value)
	}
	return strings.Repeat(" ", axisColumn) + string(rule) + "\n" + strings.TrimRight(string(labels), " ") + "\n"
}

// legend gives each line's extremes, since the chart is too coarse to read them from.
func (c chart) legend() string {
	var out strings.Builder
	widest := 0
	for _, l := range c.lines {
		widest = max(widest, utf8.RuneCountInString(l.name))
	}
	for i, l := range c.lines {
		least, greatest := l.points[0], l.points[0]
		for _, p := range l.points {
			if p.y < least.y {
				least = p
			} else if p.y > greatest.y {
				greatest = p
			}
		}
		at := func(p point) string { return number.Human(p.y, c.y.Unit) + " at " + number.Human(p.x, c.x.Unit) }
		name := fmt.Sprintf("%-*s  ", widest, l.name)
		if widest == 0 {
			name = ""
		}
		out.WriteString(text.Line(fmt.Sprintf("  %s %smin %s, max %s", strings.Repeat(marks[i].Horizontal, 3), name, at(least), at(greatest))) + "\n")
	}
	return out.String()
}
