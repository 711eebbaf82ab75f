package report

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"html/template"
	"image/color"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"gobench/internal/base/text"
)

// palette can be told apart without seeing red from green. Marks differ in shape too.
var (
	palette = []color.RGBA{
		{0x00, 0x72, 0xb2, 0xff}, {0xd5, 0x5e, 0x00, 0xff}, {0x00, 0x9e, 0x73, 0xff}, {0xcc, 0x79, 0xa7, 0xff}, {0xe6, 0x9f, 0x00, 0xff},
		{0x56, 0xb4, 0xe9, 0xff}, {0x88, 0x22, 0x55, 0xff}, {0x99, 0x99, 0x33, 0xff}, {0x44, 0x4c, 0x5a, 0xff},
	}
	shapes = []draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}}
)

const width, height = 16 * vg.Centimeter, 9 * vg.Centimeter

// longestName leaves half of a plot's width for its marks.
const longestName = 40

// figure is a drawn chart.
type figure struct {
	Title, Caption string
	Image          template.URL
}

func (c chart) draw() (f figure, err error) {
	plot.DefaultFont = font.Font{Typeface: "Liberation", Variant: "Sans"}
	p := plot.New()
	p.X.Label.Text, p.Y.Label.Text = label(c.x.label, 60), label(c.y.label, 40)
	p.X.Label.TextStyle.Font.Size, p.Y.Label.TextStyle.Font.Size, p.Legend.TextStyle.Font.Size = 10, 10, 9
	p.X.Tick.Label.Font.Size, p.Y.Tick.Label.Font.Size = 9, 9
	if c.links != nil {
		c.caption = drawLinks(p, c)
	} else if err := drawSeries(p, c); err != nil {
		return f, err
	}
	canvas := vgsvg.New(width, height)
	area := draw.Crop(draw.New(canvas), 2, -14, 2, -6)
	// The legend stands beside the plot, where it covers no point.
	legend := p.Legend
	p.Legend = plot.NewLegend()
	legend.Top, legend.Left, legend.Padding = true, true, 3
	room := 1.2 * legend.Rectangle(area).Size().X // a browser may have only a wider font
	p.Draw(draw.Crop(area, 0, -room, 0, 0))
	legend.Draw(draw.Crop(area, area.Size().X-room+4, 0, 0, 0))

	var svg bytes.Buffer
	if _, err := canvas.WriteTo(&svg); err != nil {
		return f, err
	}
	image := bytes.ReplaceAll(svg.Bytes(), []byte("font-family:Liberation Sans"), []byte("font-family:Liberation Sans,Arial,Helvetica,sans-serif"))
	// A browser would otherwise keep a heat map square, and its columns would leave their names.
	image = bytes.ReplaceAll(image, []byte("<image "), []byte(`<image preserveAspectRatio="none" `))
	return figure{c.title, c.caption, template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(image))}, nil
}

func label(s string, most int) string {
	if runes := []rune(text.Line(s)); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text.Line(s)
}

// bars are intervals as plotter wants them.
type bars []point

func (b bars) Len() int                     { return len(b) }
func (b bars) XY(i int) (x, y float64)      { return b[i].x, b[i].low }
func (b bars) YError(i int) (_, up float64) { return 0, b[i].high - b[i].low }

// sideBars are intervals of x.
type sideBars struct{ bars }

func (b sideBars) XY(i int) (x, y float64)         { return b.bars[i].low, b.bars[i].y }
func (b sideBars) XError(i int) (_, right float64) { return b.YError(i) }

func drawSeries(p *plot.Plot, c chart) error {
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{0xe4}, color.Gray{0xe4}
	p.Add(grid)
	for _, s := range c.series {
		if err := add(p, s, c.y.scale == named); err != nil {
			return err
		}
	}
	// A range too narrow or a value of zero has no use for a logarithmic axis.
	if c.y.scale == logarithmic && (p.Y.Min <= 0 || p.Y.Max < 4*p.Y.Min) {
		c.y.scale = linear
	}
	if c.x.scale == binary && (p.X.Min < 0 || p.X.Max < 4*p.X.Min) {
		c.x.scale = linear
		if p.X.Min == math.Round(p.X.Min) && p.X.Max == math.Round(p.X.Max) {
			c.x.scale = whole
		}
	}
	if c.y.scale == named {
		p.X.Min = min(p.X.Min, 0)
	}
	if c.y.scale == linear {
		p.Y.Min = min(p.Y.Min, 0)
	}
	c.x.apply(&p.X)
	c.y.apply(&p.Y)
	return nil
}

func add(p *plot.Plot, s series, sideways bool) error {
	if len(s.points) == 0 {
		return nil
	}
	colour, xys := palette[s.colour%len(palette)], make(plotter.XYs, len(s.points))
	for i, pt := range s.points {
		xys[i] = plotter.XY{X: pt.x, Y: pt.y}
	}
	line, marks, err := plotter.NewLinePoints(xys)
	if err != nil {
		return err
	}
	line.Color, line.Width = colour, 1.2
	marks.Color, marks.Shape, marks.Radius = colour, shapes[s.colour%len(shapes)], 2.6
	if s.dashed {
		line.Dashes, line.Width = []vg.Length{3, 3}, 0.7
	}
	if s.joined {
		p.Add(line)
	}
	if !s.bare {
		p.Add(marks)
	}
	if intervals := slices.DeleteFunc(slices.Clone(s.points), func(pt point) bool { return pt.high <= pt.low }); len(intervals) > 0 && sideways {
		b, err := plotter.NewXErrorBars(sideBars{intervals})
		if err != nil {
			return err
		}
		b.Color, b.CapWidth = colour, 4
		p.Add(b)
	} else if len(intervals) > 0 {
		b, err := plotter.NewYErrorBars(bars(intervals))
		if err != nil {
			return err
		}
		b.Color, b.CapWidth = colour, 5
		p.Add(b)
	}
	if s.name != "" {
		p.Legend.Add(label(s.name, 22), marks)
	}
	return nil
}

// zeroAsHalf is a logarithmic scale with a place for the message size 0.
type zeroAsHalf struct{}

func (zeroAsHalf) Normalize(low, high, x float64) float64 {
	log := func(v float64) float64 { return math.Log(cmp.Or(max(v, 0), 0.5)) }
	return (log(x) - log(low)) / (log(high) - log(low))
}

func (a axis) apply(to *plot.Axis) {
	if to.Min > to.Max { // nothing was drawn
		to.Min, to.Max = 1, 2
	}
	margin := max((to.Max-to.Min)/25, math.SmallestNonzeroFloat64)
	var ticks []plot.Tick
	switch a.scale {
	case logarithmic:
		to.Scale, to.Min, to.Max = plot.LogScale{}, to.Min/1.2, to.Max*1.2
		steps := []float64{1}
		if to.Max < 2000*to.Min {
			steps = append(steps, 2, 5)
		}
		for power := math.Floor(math.Log10(to.Min)); math.Pow(10, power) <= to.Max; power++ {
			for _, step := range steps {
				ticks = append(ticks, tick(step*math.Pow(10, power)))
			}
		}
	case binary:
		to.Scale = zeroAsHalf{}
		first := math.Ceil(math.Log2(cmp.Or(max(to.Min, 0), 1)))
		for power, step := first, math.Ceil((math.Log2(to.Max)-first+1)/12); math.Exp2(power) <= to.Max; power += step {
			t := tick(math.Exp2(power))
			if thousands := int(min(power, 49) / 10); power >= 10 {
				t.Label = strconv.Itoa(1<<(int(power)-10*thousands)) + " KMGT"[thousands:][:1]
			} else if power < 0 {
				t.Label = "1/" + tick(math.Exp2(-power)).Label
			}
			ticks = append(ticks, t)
		}
	case named:
		to.Min, to.Max, to.Tick.Label.Font.Size = 0.5-float64(len(a.names)), 0.5, 8
		for i, name := range a.names {
			name = label(name, longestName) // and blanks, into which a wider font can grow
			ticks = append(ticks, plot.Tick{Value: float64(-i), Label: name + strings.Repeat(" ", len(name)/3)})
		}
	case dates:
		to.Min, to.Max = to.Min-margin-1, to.Max+margin+1
		format := time.DateOnly
		if to.Max-to.Min < 4*86400 {
			format = "Jan 2 " + time.TimeOnly
		}
		for i := range 4 {
			at := to.Min + (to.Max-to.Min)*(float64(i)+0.5)/4
			ticks = append(ticks, plot.Tick{Value: at, Label: time.Unix(int64(at), 0).UTC().Format(format)})
		}
	default:
		to.Max += margin
		if to.Min != 0 || a.scale == whole {
			to.Min -= margin
		}
		if to.Max-to.Min < 1e-300 {
			to.Max++
		}
		step := math.Pow(10, math.Floor(math.Log10((to.Max-to.Min)/6)))
		for _, factor := range []float64{2, 2.5, 2} {
			if (to.Max-to.Min)/step > 6 {
				step *= factor
			}
		}
		if a.scale == whole {
			step = math.Ceil(step)
		}
		for i := range 8 {
			ticks = append(ticks, tick((math.Ceil(to.Min/step)+float64(i))*step))
		}
	}
	to.Tick.Marker = plot.ConstantTicks(slices.DeleteFunc(ticks, func(t plot.Tick) bool { return t.Value < to.Min || t.Value > to.Max }))
}

func tick(value float64) plot.Tick {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 10, 64), 64)
	if rounded == 0 {
		rounded = math.Abs(rounded) // not -0
	}
	return plot.Tick{Value: value, Label: strconv.FormatFloat(rounded, 'f', -1, 64)}
}
