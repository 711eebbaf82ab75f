package plot

import (
	"bytes"
	"encoding/base64"
	"html/template"
	"image"
	"image/color"
	"image/png"
	"math"
	"unicode/utf8"

	"github.com/go-analyze/charts/chartdraw"

	"gobench/internal/base/number"
)

// Matrix is a figure for each pair of a row and a column. It needs at least one of each.
type Matrix struct {
	Title, Caption string
	// Rows and Columns need only their Label and Names.
	Rows, Columns Axis
	Unit          string
	// At returns 0 for a cell that was not measured.
	At     func(row, column int) float64
	Shades Shades
	// Rings are the cells, as row and column, to which the eye must be led.
	Rings [][2]int
}

// Raster is a PNG with its place, in percent of the figure.
type Raster struct {
	Source                   template.URL
	Left, Top, Width, Height float64
}

// Cells are a matrix for hovering. Each cell stands for a square of Each by Each values, and shows the worst.
type Cells struct {
	Box     [4]int   `json:"box"` // left, top, width and height
	Each    int      `json:"each"`
	From    string   `json:"from"`
	To      string   `json:"to"`
	Rows    []string `json:"rows"`
	Columns []string `json:"columns"`
	// Values index Texts, row by row. Worst gives the place of each within its square, likewise.
	Values []int    `json:"values"`
	Worst  []int    `json:"worst,omitempty"`
	Texts  []string `json:"texts"`
}

const (
	// MostCells is the longest side at which each value has a cell of its own.
	MostCells = 250
	// mostBoxes is the longest side at which cells are drawn as boxes, and mostWritten that at which they hold their figure.
	mostBoxes, mostWritten = 32, 8
	// barRoom is beside the matrix, for the colour bar and its labels.
	barRoom = 290
)

// cell is the worst value of a square.
type cell struct {
	value, badness float64
	place          int
}

// grid is a matrix after its values have been pooled.
type grid struct {
	each, rows, columns int
	cells               []cell
}

func (m Matrix) pool() grid {
	rows, columns := len(m.Rows.Names), len(m.Columns.Names)
	g := grid{each: (max(rows, columns) + MostCells - 1) / MostCells}
	g.rows, g.columns = (rows+g.each-1)/g.each, (columns+g.each-1)/g.each
	g.cells = make([]cell, g.rows*g.columns)
	for i := range rows {
		for j := range columns {
			v := m.At(i, j)
			if v <= 0 || !drawable(v) {
				continue
			}
			c, badness := &g.cells[i/g.each*g.columns+j/g.each], m.Shades.badness(i, j, v)
			if c.value == 0 || badness > c.badness {
				*c = cell{v, badness, i%g.each*g.each + j%g.each}
			}
		}
	}
	return g
}

// Draw shows a large matrix in squares, each in the colour of its worst value, so that no bad one is hidden.
func (m Matrix) Draw() (f Figure, err error) {
	f = Figure{Title: m.Title, Caption: m.Caption}
	g, longest := m.pool(), 1
	for _, name := range m.Columns.Names {
		longest = max(longest, min(utf8.RuneCountInString(name), 16))
	}
	m.Rows.Scale, m.Columns.Scale = Named, Named
	tall := height
	if g.rows > mostWritten {
		tall = 780
	}
	x, y := m.Columns.named(false, max(2, 42/(longest+1)), 16), m.Rows.named(true, 16, 16)
	x.Max, y.Max = float64(g.columns*g.each)-0.5, float64(g.rows*g.each)-0.5
	var box chartdraw.Box
	f.SVG, err = frame{x: x, y: y, height: tall, right: barRoom}.render(func(on *canvas) {
		box = on.box
		if max(g.rows, g.columns) <= mostBoxes {
			m.drawBoxes(on, g)
		}
		for _, ring := range m.Rings {
			if g.rows > mostBoxes {
				on.ring(on.across(float64(ring[1])), on.down(float64(ring[0])), Alert)
			}
		}
		m.Shades.drawBar(on)
	})
	if err != nil {
		return f, err
	}
	f.Hover.Cells = m.hover(g, box)
	if max(g.rows, g.columns) > mostBoxes {
		f.Raster, err = m.raster(g, box, tall)
	}
	return f, err
}

func (m Matrix) colour(c cell) Colour {
	if c.value == 0 {
		return white
	}
	return m.Shades.colour(c.badness)
}

func (m Matrix) drawBoxes(on *canvas, g grid) {
	for i, c := range g.cells {
		if c.value == 0 {
			continue
		}
		x, y, colour := float64(i%g.columns), float64(i/g.columns), m.colour(c)
		b := chartdraw.Box{Left: on.across(x-0.5) + 1, Right: on.across(x+0.5) - 1, Top: on.down(y-0.5) + 1, Bottom: on.down(y+0.5) - 1}
		on.fill(b, colour.solid())
		figure := number.Human(c.value, m.Unit)
		if g.columns > mostWritten/2+1 { // the bar has the unit
			figure = number.Digits(c.value/m.Shades.unit.Size, 3)
		}
		if w := on.widthOf(figure); max(g.rows, g.columns) <= mostWritten && w < b.Width() {
			on.text(figure, (b.Left+b.Right-w)/2, (b.Top+b.Bottom)/2+textHeight/3, readableOn(colour))
		}
	}
}

func readableOn(background Colour) Colour {
	if c := background.solid(); 3*int(c.R)+6*int(c.G)+int(c.B) < 1400 {
		return white
	}
	return Ink
}

func (m Matrix) raster(g grid, box chartdraw.Box, tall int) (*Raster, error) {
	// Viewers of PDF blur a picture that they enlarge, so it is made large.
	zoom, colours, index := 3*MostCells/max(g.rows, g.columns), color.Palette{}, map[Colour]uint8{}
	for i, c := range append([]Colour{white}, m.Shades.colours...) {
		colours, index[c] = append(colours, c.solid()), uint8(i)
	}
	picture := image.NewPaletted(image.Rect(0, 0, g.columns*zoom, g.rows*zoom), colours)
	for i, c := range g.cells {
		shade := index[m.colour(c)]
		for pixel := range zoom * zoom {
			picture.SetColorIndex(i%g.columns*zoom+pixel%zoom, i/g.columns*zoom+pixel/zoom, shade)
		}
	}
	var file bytes.Buffer
	err := png.Encode(&file, picture)
	percent := func(part, whole int) float64 { return math.Round(1e4*float64(part)/float64(whole)) / 100 }
	return &Raster{
		Source: template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(file.Bytes())),
		Left:   percent(box.Left, width), Top: percent(box.Top, tall), Width: percent(box.Width(), width), Height: percent(box.Height(), tall),
	}, err
}

func (m Matrix) hover(g grid, box chartdraw.Box) *Cells {
	h := &Cells{
		Box: [4]int{box.Left, box.Top, box.Width(), box.Height()}, Each: g.each, From: m.Rows.Label, To: m.Columns.Label,
		Rows: m.Rows.Names, Columns: m.Columns.Names, Texts: []string{"not measured"},
	}
	known := map[string]int{}
	for _, c := range g.cells {
		text := number.Human(c.value, m.Unit)
		if known[text] == 0 && c.value != 0 {
			known[text], h.Texts = len(h.Texts), append(h.Texts, text)
		}
		h.Values = append(h.Values, known[text])
		if g.each > 1 {
			h.Worst = append(h.Worst, c.place)
		}
	}
	return h
}
