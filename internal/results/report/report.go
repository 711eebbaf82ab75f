// Package report draws runs on one self-contained page. It has no script, and each plot is an SVG image
// of its own, so that users' text can be nothing but text.
package report

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"gobench/internal/base/ordered"
	"gobench/internal/results/printer"
	"gobench/internal/results/record"
)

//go:embed page.html
var layout string

// mostDetailed is how many runs are laid over each other and described. The history shows all.
const mostDetailed = 8

type page struct {
	Runs     []*run
	Earlier  int // runs that only the history shows
	Sections []section
}

// run is a record with its letter and colour in the plots.
type run struct {
	*record.Record
	Letter string
	Index  int
	lookup printer.Lookup
}

func (r *run) Colour() template.CSS {
	c := palette[r.Index%len(palette)]
	return template.CSS(fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B))
}

func (r *run) When() string            { return r.Started.UTC().Format(time.DateTime) + " UTC" }
func (r *run) CommandLine() string     { return shellquote.Join(r.Command...) }
func (r *run) LabelText() string       { return record.Pairs(r.Labels) }
func (r *run) Tables() (string, error) { return printer.Reprint(r.Record, r.Layout, r.lookup) }

func (r *run) Library() string {
	name, _, _ := strings.Cut(r.Launch.Library, ",")
	return name
}

// Problems are the warnings, skips and failures of all results, each once.
func (r *run) Problems() (all []string) {
	for _, res := range r.Results {
		all = append(append(all, res.Error, res.Skipped), res.Warnings...)
	}
	return slices.DeleteFunc(ordered.Unique(all), func(text string) bool { return text == "" })
}

// legend tells a run from the others by its labels or its library.
func (r *run) legend() string {
	return strings.TrimSpace(fmt.Sprintf("%s %.30s", r.Letter, cmp.Or(r.LabelText(), r.Library())))
}

// section is the plots of one benchmark.
type section struct {
	Title   string
	Figures []figure
	Omitted int
}

// mostFigures keeps the page of a wide sweep to a size that a browser opens at once.
const mostFigures = 24

// row is a checked result with its run.
type row struct {
	*record.Result
	run *run
}

// Write draws the page for runs that are sorted by time. lookup finds the tables that they printed.
func Write(w io.Writer, records []*record.Record, lookup printer.Lookup) error {
	p := page{Earlier: max(0, len(records)-mostDetailed)}
	var rows []row
	for i, r := range records {
		one := &run{Record: r, Index: i - p.Earlier, lookup: lookup}
		if one.Index >= 0 {
			one.Letter, p.Runs = string(rune('A'+one.Index)), append(p.Runs, one)
		}
		for _, res := range r.Figures() {
			if _, ok := res.Metrics[res.Headline]; ok {
				rows = append(rows, row{&res, one})
			}
		}
	}
	for _, ofBench := range groupBy(rows, func(r row) string { return r.Bench }) {
		charts := chartsOf(ofBench)
		s := section{Title: ofBench[0].Bench, Omitted: max(0, len(charts)-mostFigures)}
		for _, c := range charts[:len(charts)-s.Omitted] {
			f, err := c.draw()
			if err != nil {
				return fmt.Errorf("cannot draw %s: %w", c.title, err)
			}
			s.Figures = append(s.Figures, f)
		}
		if s.Figures != nil {
			p.Sections = append(p.Sections, s)
		}
	}
	t, err := template.New("page").Parse(layout)
	if err != nil {
		return err
	}
	return t.Execute(w, p)
}
