package report

import (
	"fmt"
	"image"
	"image/color"
	imagedraw "image/draw"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/palette/moreland"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"gobench/internal/bench"
)

// mostCells is the side of the heat map. Beyond it a cell stands for several links, and shows the worst.
const mostCells = 256

// drawLinks draws a heat map in which worse is darker, and returns its caption.
func drawLinks(p *plot.Plot, c chart) string {
	ends := len(c.links.Ends)
	each := (ends + mostCells - 1) / mostCells
	side := (ends + each - 1) / each
	cells, low, high := make([]float64, side*side), math.Inf(1), 0.0
	var worst string
	for from, values := range c.links.Values[:min(ends, len(c.links.Values))] {
		for to, v := range values[:min(ends, len(values))] {
			if v <= 0 {
				continue
			}
			if cell := &cells[from/each*side+to/each]; *cell == 0 || (v < *cell) == c.lowIsBad {
				*cell = v
			}
			if c.lowIsBad && v < low || !c.lowIsBad && v > high {
				worst = c.links.Ends[from] + " to " + c.links.Ends[to]
			}
			low, high = min(low, v), max(high, v)
		}
	}
	// Shades are by the share of the best link's speed, so that a healthy fabric looks even.
	shades := moreland.BlackBody()
	shades.SetMin(0)
	shades.SetMax(1)
	pixels := max(1, 2*mostCells/side)
	picture := image.NewRGBA(image.Rect(0, 0, side*pixels, side*pixels))
	for i, v := range cells {
		var shade color.Color = color.Gray{0xee}
		share := low / v
		if c.lowIsBad {
			share = v / high
		}
		if v > 0 {
			shade, _ = shades.At(0.85 * share) // within the range just set
		}
		imagedraw.Draw(picture, image.Rect(0, 0, pixels, pixels).Add(image.Pt(i%side, i/side).Mul(pixels)), image.NewUniform(shade), image.Point{}, imagedraw.Src)
	}
	far := float64(side*each) - 0.5
	p.Add(plotter.NewImage(picture, -0.5, -far, far, 0.5))
	p.Y.Label.Text = "from"
	var across, down plot.ConstantTicks
	for i := 0; i < ends; i += (ends + 15) / 16 {
		name := label(c.links.Ends[i], 16)
		across, down = append(across, plot.Tick{Value: float64(i), Label: name}), append(down, plot.Tick{Value: float64(-i), Label: name})
	}
	p.X.Tick.Marker, p.Y.Tick.Marker = across, down
	p.X.Tick.Label.Rotation, p.X.Tick.Label.XAlign, p.X.Tick.Label.YAlign = math.Pi/6, draw.XRight, draw.YCenter
	if high == 0 {
		return "No link was measured."
	}
	least, unit := bench.Shown(low, c.y.label)
	most, _ := bench.Shown(high, c.y.label)
	return fmt.Sprintf("From %s to %s %s; the worst is %s. Yellow is the best link's speed, red half of it, and black none; grey was not measured.",
		least, most, unit, worst)
}
