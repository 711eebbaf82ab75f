package plot

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-analyze/charts/chartdraw"
)

// Chart is series on a pair of axes. If Y is Named, each point is a row and its interval runs across.
type Chart struct {
	Title, Caption string
	X, Y           Axis
	Series         []Series
	Guides         []Guide
	Zones          []Zone
}

// Series is points in the order in which a line joins them.
type Series struct {
	Name string // for the legend, if not empty
	// Style chooses a colour and a mark, which tell series apart in grey too.
	Style  int
	Shape  Shape
	Colour Colour // in place of the Style's
	Points []Point
}

// Shape is how a series is drawn.
type Shape int

// The shapes.
const (
	Curve  Shape = iota // a line with marks, and a band for the intervals
	Marks               // with bars for the intervals
	Line                // without marks
	Dashes              // likewise
	Rings               // around places on another series
)

// Point has an interval if High is above Low.
type Point struct {
	X, Y, Low, High float64
	Tip             string // shown on hover
	Label           string // written beside it, where there is room
	Alert           bool   // it stands out from its series
}

func (p Point) spans() bool { return p.High > p.Low && drawable(p.Low) && drawable(p.High) }

// Guide is a straight line at a value of Y, or of X if it is Vertical. Only one of Y widens its axis.
type Guide struct {
	At       float64
	Vertical bool
	// From and To are its ends on X. If they are equal it runs across the chart.
	From, To float64
	Label    string
	Colour   Colour
	Dashed   bool
}

// Zone is a shaded range of X.
type Zone struct {
	From, To float64
	Label    string
}

// mostMarks is the longest curve whose marks can be told apart.
const mostMarks = 64

var symbols = [...]string{"●", "■", "▲", "▼"}

func (s Series) colour() Colour { return cmp.Or(s.Colour, palette[s.Style%len(palette)]) }

func (s Series) key() Key {
	symbol := map[Shape]string{Line: "―", Dashes: "- -"}[s.Shape]
	if s.Shape == Rings { // one key stands for those of all colours
		return Key{s.Name, "◯", Ink}
	}
	return Key{s.Name, cmp.Or(symbol, symbols[s.Style%len(symbols)]), s.colour()}
}

// Draw leaves out points that cannot be placed, such as infinite ones.
func (c Chart) Draw() (f Figure, err error) {
	f = Figure{Title: c.Title, Caption: c.Caption}
	c.Series = slices.Clone(c.Series)
	for i := range c.Series {
		s := &c.Series[i]
		s.Points = slices.DeleteFunc(slices.Clone(s.Points), func(p Point) bool { return !drawable(p.X) || !drawable(p.Y) })
		if s.Name != "" && !slices.Contains(f.Legend, s.key()) {
			f.Legend = append(f.Legend, s.key())
		}
	}
	slices.SortStableFunc(f.Legend, func(a, b Key) int { return strings.Count(a.Symbol, "◯") - strings.Count(b.Symbol, "◯") })
	axes, cut := c.frame()
	if cut {
		f.Caption += " What is wider than the plot is cut off."
	}
	f.SVG, err = axes.render(func(on *canvas) {
		for i, z := range c.Zones {
			on.zone(z, uint8(14+16*(i%2)))
		}
		for _, s := range c.Series {
			on.intervals(s)
		}
		for _, g := range c.Guides {
			on.guide(g)
		}
		for _, s := range c.Series {
			on.series(s, &f.Hover)
		}
		for _, s := range c.Series {
			on.labels(s)
		}
	})
	return f, err
}

// frame also says whether an interval is cut off, so that it does not squeeze the points into a line.
func (c Chart) frame() (f frame, cut bool) {
	const reach = 2 // times the least and the greatest point
	var xs, ys, bounds []float64
	for _, s := range c.Series {
		for _, p := range s.Points {
			xs, ys = append(xs, p.X), append(ys, p.Y)
			if p.spans() {
				bounds = append(bounds, p.Low, p.High)
			}
		}
	}
	tall, values := height, &ys
	if c.Y.Scale == Named {
		tall, values = 170+len(c.Y.Names)*max(44, 24*len(c.Series)), &xs
	}
	if len(bounds) > 0 && slices.Min(*values) > 0 {
		*values = append(*values, max(slices.Min(bounds), slices.Min(*values)/reach), min(slices.Max(bounds), slices.Max(*values)*reach))
	} else {
		*values = append(*values, bounds...)
	}
	for _, g := range c.Guides {
		if !g.Vertical {
			ys = append(ys, g.At)
		}
	}
	f = frame{x: c.X.fit(xs, false), y: c.Y.fit(ys, true), height: tall, grid: true}
	along := f.y
	if c.Y.Scale == Named {
		along = f.x
	}
	return f, slices.ContainsFunc(bounds, func(v float64) bool { return !along.shows(v) })
}

func (c *canvas) zone(z Zone, opacity uint8) {
	b := chartdraw.Box{Left: c.across(z.From), Right: c.across(z.To), Top: c.box.Top, Bottom: c.box.Bottom}
	if b.Right <= b.Left {
		return
	}
	c.fill(b, Grey.solid().WithAlpha(opacity))
	label := shorten(z.Label, 24)
	c.label(label, (b.Left+b.Right-c.widthOf(label))/2, Ink, b.Top+textHeight+2, b.Top+2*textHeight+6)
}

func (c *canvas) guide(g Guide) {
	colour := cmp.Or(g.Colour, Grey)
	style := lineStyle(colour, 2.5, g.Dashed)
	switch {
	case !drawable(g.At):
	case !g.Vertical:
		left, right, y := c.box.Left, c.box.Right, c.down(g.At)
		if g.From != g.To {
			left, right = c.across(g.From), c.across(g.To)
		}
		c.line(left, y, right, y, style)
		if g.Label != "" {
			c.label(g.Label, right-c.widthOf(g.Label), colour, y+textHeight+4, y-8)
		}
	case c.x.shows(g.At):
		x := c.across(g.At)
		c.line(x, c.box.Top, x, c.box.Bottom, style)
		if g.Label != "" {
			c.label(shorten(g.Label, 30), x+8, colour, c.box.Bottom-10, c.box.Bottom-textHeight-14)
		}
	}
}

// band offers the library a curve's intervals, in the places of the scales.
type band struct {
	points []Point
	on     *canvas
}

func (b band) Len() int { return len(b.points) }

func (b band) GetBoundedValues(i int) (x, high, low float64) {
	p := b.points[i]
	if !p.spans() {
		p.Low, p.High = p.Y, p.Y
	}
	return b.on.x.place(p.X), b.on.y.place(p.High), b.on.y.place(p.Low)
}

func (c *canvas) intervals(s Series) {
	if s.Shape == Curve && len(s.Points) > 1 {
		if slices.ContainsFunc(s.Points, Point.spans) {
			chartdraw.Draw.BoundedSeries(c, c.box, c.x, c.y, chartdraw.Style{FillColor: s.colour().pale()}, band{s.Points, c})
		}
		return
	}
	for _, p := range s.Points {
		switch style := lineStyle(s.colour(), 3, false); {
		case !p.spans():
		case c.y.Scale == Named:
			c.line(c.across(p.Low), c.down(p.Y), c.across(p.High), c.down(p.Y), style)
		default:
			c.line(c.across(p.X), c.down(p.Low), c.across(p.X), c.down(p.High), style)
		}
	}
}

func (c *canvas) series(s Series, hover *Hover) {
	// Of the points that fall on one spot, as those of 100,000 ranks do, the first stands for all.
	s.Points = slices.CompactFunc(slices.Clone(s.Points), func(a, b Point) bool {
		return c.across(a.X) == c.across(b.X) && c.down(a.Y) == c.down(b.Y) && a.Alert == b.Alert
	})
	if s.Shape != Marks && s.Shape != Rings {
		var line chartdraw.ContinuousSeries
		for _, p := range s.Points {
			if p.Alert && s.Shape == Line { // it is apart from the crowd that the line stands for
				continue
			}
			line.XValues, line.YValues = append(line.XValues, c.x.place(p.X)), append(line.YValues, c.y.place(p.Y))
		}
		chartdraw.Draw.LineSeries(c, c.box, c.x, c.y, lineStyle(s.colour(), 3, s.Shape == Dashes), line)
	}
	size := 7
	if len(s.Points) > mostMarks/2 {
		size = 5
	}
	for _, p := range s.Points {
		x, y := c.across(p.X), c.down(p.Y)
		if p.Alert {
			c.mark(x, y, 11, len(symbols), Alert)
			c.taken = append(c.taken, chartdraw.Box{Left: x - 10, Right: x + 10, Top: y - 10, Bottom: y + 10})
		} else if s.Shape == Rings {
			c.ring(x, y, s.colour())
		} else if s.Shape == Marks || s.Shape == Curve && len(s.Points) <= mostMarks {
			c.mark(x, y, size, s.Style%len(symbols), s.colour())
		}
		if p.Tip != "" {
			hover.X, hover.Y, hover.Tips = append(hover.X, x), append(hover.Y, y), append(hover.Tips, p.Tip)
		}
	}
}

func (c *canvas) ring(x, y int, colour Colour) {
	lineStyle(colour, 3, false).WriteDrawingOptionsToRenderer(c)
	c.Circle(14, x, y)
	c.Stroke()
}

// mark draws one of the symbols, or after those a diamond.
func (c *canvas) mark(x, y, size, symbol int, colour Colour) {
	chartdraw.Style{FillColor: colour.solid()}.WriteDrawingOptionsToRenderer(c)
	corners := [][][2]int{
		nil, {{-9, -9}, {9, -9}, {9, 9}, {-9, 9}}, {{0, -13}, {12, 9}, {-12, 9}}, {{0, 13}, {12, -9}, {-12, -9}}, {{0, -10}, {10, 0}, {0, 10}, {-10, 0}},
	}[symbol]
	if corners == nil {
		c.Circle(float64(size), x, y)
	}
	for i, corner := range corners {
		to := c.LineTo
		if i == 0 {
			to = c.MoveTo
		}
		to(x+corner[0]*size/10, y+corner[1]*size/10)
	}
	c.Fill()
}

// labels writes each beside its point. One that had to move away gets a line to it.
func (c *canvas) labels(s Series) {
	for _, p := range s.Points {
		if p.Label == "" {
			continue
		}
		x, y, colour := c.across(p.X), c.down(p.Y), Ink
		if p.Alert {
			colour = Alert
		}
		label, left, level := shorten(p.Label, 36), x+36, y+textHeight/3
		if left+c.widthOf(label) > c.box.Right {
			left = x - 36 - c.widthOf(label)
		}
		baselines := []int{level}
		for step := textHeight / 2; step <= 7*textHeight; step += textHeight / 2 {
			baselines = append(baselines, level-step, level+step)
		}
		if at := c.label(label, left, colour, baselines...); !at.IsZero() {
			c.line(x, y, min(max(x, at.Left-4), at.Right+4), at.Bottom-textHeight/3, lineStyle(colour, 1.5, false))
		}
	}
}
