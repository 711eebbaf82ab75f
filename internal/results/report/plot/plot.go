// Package plot draws charts and matrices as SVG, with the figures that a page shows on hover. It knows no records.
// Every text may be a user's: the library escapes what it draws, and the rest is left to the page's template.
package plot

import (
	"html/template"
	"math"
	"strings"

	"github.com/go-analyze/charts/chartdraw"
	"github.com/go-analyze/charts/chartdraw/drawing"

	"gobench/internal/base/text"
)

// Figure is a finished picture.
type Figure struct {
	Title, Caption string
	SVG            template.HTML
	Legend         []Key
	// Raster lies under the SVG, for a matrix with too many cells to draw one by one.
	Raster *Raster
	Hover  Hover
}

// Key is one entry of a legend.
type Key struct {
	Name, Symbol string
	Colour       Colour
}

// Hover is what the page's script needs to name the value under the pointer. Places are in the SVG's own units.
type Hover struct {
	X     []int    `json:"x,omitempty"`
	Y     []int    `json:"y,omitempty"`
	Tips  []string `json:"tips,omitempty"`
	Cells *Cells   `json:"cells,omitempty"`
}

// Colour is written as in CSS: "#0072b2".
type Colour string

// The colours that have a meaning of their own.
const (
	Ink   Colour = "#1c2430"
	Grey  Colour = "#66707f"
	Alert Colour = "#c43e00"
	faint Colour = "#e4e8ed"
	white Colour = "#ffffff"
)

// palette is Okabe and Ito's for colour-blind readers, without its yellow, which is too pale for a line.
var palette = [...]Colour{"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", Ink, "#8a8f98"}

// MostSeries is how many series a chart can tell apart.
const MostSeries = len(palette)

func (c Colour) solid() drawing.Color { return drawing.ColorFromHex(string(c[1:])) }

func (c Colour) pale() drawing.Color { return c.solid().WithAlpha(48) }

// The library places things at whole units, so a picture has two for each pixel.
const (
	width, height = 1080, 600
	dpi           = 144
	fontPoints    = 12
	textHeight    = fontPoints * dpi / 72
)

func textStyle(c Colour) chartdraw.Style {
	return chartdraw.Style{FontStyle: chartdraw.FontStyle{Font: chartdraw.GetDefaultFont(), FontSize: fontPoints, FontColor: c.solid()}}
}

func lineStyle(c Colour, width float64, dashed bool) chartdraw.Style {
	s := chartdraw.Style{StrokeColor: c.solid(), StrokeWidth: width}
	if dashed {
		s.StrokeDashArray = []float64{10, 7}
	}
	return s
}

// canvas is the area within the axes, once the library has laid them out.
type canvas struct {
	chartdraw.Renderer
	box  chartdraw.Box
	x, y *scale
	// taken are the places of the labels so far.
	taken []chartdraw.Box
}

func (c *canvas) across(x float64) int { return c.box.Left + c.x.Translate(c.x.place(x)) }
func (c *canvas) down(y float64) int   { return c.box.Bottom - c.y.Translate(c.y.place(y)) }

func (c *canvas) line(x1, y1, x2, y2 int, s chartdraw.Style) {
	s.WriteDrawingOptionsToRenderer(c)
	c.MoveTo(x1, y1)
	c.LineTo(x2, y2)
	c.Stroke()
}

func (c *canvas) fill(b chartdraw.Box, colour drawing.Color) {
	chartdraw.Draw.Box(c, b, chartdraw.Style{FillColor: colour})
}

func (c *canvas) widthOf(label string) int {
	return chartdraw.Draw.MeasureText(c, label, textStyle(Ink)).Width()
}

func (c *canvas) text(label string, left, baseline int, colour Colour) {
	chartdraw.Draw.Text(c, label, left, baseline, textStyle(colour))
}

// label writes a text at the first of the baselines where it covers no other and stays within the axes. It returns
// that place, which is empty if there is none.
func (c *canvas) label(label string, left int, colour Colour, baselines ...int) chartdraw.Box {
	w := c.widthOf(label)
	left = max(c.box.Left+6, min(left, c.box.Right-w-6))
next:
	for _, baseline := range baselines {
		b := chartdraw.Box{Left: left, Right: left + w, Top: baseline - textHeight, Bottom: baseline}
		if b.Top < c.box.Top-4 || b.Bottom > c.box.Bottom-4 {
			continue
		}
		for _, other := range c.taken {
			if b.Left < other.Right+8 && other.Left < b.Right+8 && b.Top < other.Bottom && other.Top < b.Bottom {
				continue next
			}
		}
		c.taken = append(c.taken, b)
		c.fill(chartdraw.Box{Left: b.Left - 3, Right: b.Right + 3, Top: b.Top + 4, Bottom: b.Bottom + 4}, white.solid().WithAlpha(170))
		c.text(label, left, baseline, colour)
		return b
	}
	return chartdraw.Box{}
}

// layer is a series of the library that paints whatever it likes, under the later series.
type layer func(r chartdraw.Renderer, box chartdraw.Box)

func (layer) GetName() string               { return "" }
func (layer) GetYAxis() chartdraw.YAxisType { return chartdraw.YAxisPrimary }
func (layer) GetStyle() chartdraw.Style     { return chartdraw.Style{} }
func (layer) Validate() error               { return nil }

func (l layer) Render(r chartdraw.Renderer, box chartdraw.Box, _, _ chartdraw.Range, _ chartdraw.Style) {
	l(r, box)
}

// frame is a pair of axes.
type frame struct {
	x, y          *scale
	height, right int // right is the room beside the axes
	grid          bool
}

// render has the library lay out and draw the axes, and then calls paint.
func (f frame) render(paint func(*canvas)) (template.HTML, error) {
	axis := textStyle(Grey)
	axis.StrokeColor, axis.StrokeWidth = Colour("#aab2bd").solid(), 2
	grid := lineStyle(faint, 2, false)
	grid.Hidden = !f.grid
	transparent := chartdraw.Style{FillColor: white.solid().WithAlpha(0), StrokeColor: white.solid().WithAlpha(0)}
	background := transparent
	background.Padding = chartdraw.Box{Top: 2*textHeight + 4, Left: 8, Right: max(f.right, 24), Bottom: 12}
	chart := chartdraw.Chart{
		Width: width, Height: f.height, DPI: dpi, Background: background, Canvas: transparent,
		XAxis: chartdraw.XAxis{
			Name: f.x.Label, NameStyle: textStyle(Grey), Style: axis, Range: f.x,
			GridLines: f.x.gridLines(), GridMajorStyle: grid, GridMinorStyle: grid,
		},
		YAxis: chartdraw.YAxis{
			AxisType: chartdraw.YAxisSecondary, // which is the one on the left
			Style:    axis, Range: f.y, Zero: chartdraw.GridLine{Style: chartdraw.Hidden()},
			GridLines: f.y.gridLines(), GridMajorStyle: grid, GridMinorStyle: grid,
		},
		YAxisSecondary: chartdraw.HideYAxis(),
		Series: []chartdraw.Series{layer(func(r chartdraw.Renderer, box chartdraw.Box) {
			c := &canvas{Renderer: r, box: box, x: f.x, y: f.y}
			c.text(f.y.Label, 8, textHeight+4, Grey)
			paint(c)
		})},
	}
	var svg strings.Builder
	err := chart.Render(chartdraw.SVG, &svg)
	return template.HTML(svg.String()), err
}

// shorten cuts the middle out of a long label, since names mostly differ at their ends.
func shorten(label string, most int) string {
	letters := []rune(text.Line(label))
	if len(letters) <= most {
		return string(letters)
	}
	return string(letters[:most/2]) + "…" + string(letters[len(letters)-(most-1)/2:])
}

// drawable is false for values that no machine gives, and with which the arithmetic of an axis would overflow.
func drawable(v float64) bool { return v == 0 || math.Abs(v) < 1e30 && math.Abs(v) > 1e-30 }
