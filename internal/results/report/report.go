// Package report draws runs on one page that works offline. It shows the verdicts that the records hold and that
// compare gives, and makes none of its own. It names no benchmark.
package report

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"

	"gobench/internal/base/ordered"
	"gobench/internal/results/compare"
	"gobench/internal/results/printer"
	"gobench/internal/results/record"
	"gobench/internal/results/report/plot"
)

// Input is what to draw.
type Input struct {
	Title string
	// Sides are one or more, up to MostSides. Each after the first is compared with the first.
	Sides []Side
	// Compare judges two sides, and says what the reader should know of the answer's strength. One side needs none.
	Compare func(a, b []*record.Record) (c compare.Comparison, advice []string, err error)
	// Tables finds the tables that the runs printed.
	Tables printer.Lookup
}

// Side is one or more runs, oldest first, and the words that chose them.
type Side struct {
	Name string
	Runs []*record.Record
}

// MostSides is how many sides the plots can tell apart.
const MostSides = plot.MostSeries

//go:embed page.html page.css page.js
var files embed.FS

// page is what the template shows, from top to bottom.
type page struct {
	Title, Subtitle string
	Answer          answer
	Cards           []card
	Warnings        []string
	Sections        []*section
	Runs            table
	Settings        []setting
	Version         string

	Style      template.CSS
	Script     template.JS
	ScriptHash string
}

// section is the plots and tables on one subject.
type section struct {
	Title   string
	Notes   []string
	Figures []plot.Figure
	Tables  []table
	Hosts   *table // which sorts and filters

	drawings []drawing
}

// drawing is a chart or a matrix.
type drawing interface{ Draw() (plot.Figure, error) }

// mostOptional keeps the page of a wide sweep to a size that a browser opens at once.
const mostOptional = 24

// addSome is for plots on which no verdict rests.
func (s *section) addSome(drawings []drawing) {
	if left := len(drawings) - mostOptional; left > 0 {
		s.Notes = append(s.Notes, fmt.Sprintf("%d more plots are left out. To see them, choose a part of the runs, as in RUN:name=value.", left))
	}
	s.drawings = append(s.drawings, drawings[:min(len(drawings), mostOptional)]...)
}

func (s *section) draw() error {
	for _, d := range s.drawings {
		f, err := d.Draw()
		if err != nil {
			return fmt.Errorf("cannot draw %s: %w", f.Title, err)
		}
		s.Figures = append(s.Figures, f)
	}
	return nil
}

// Write draws the page.
func Write(w io.Writer, in Input) error {
	p, err := newPage(in)
	if err != nil {
		return err
	}
	for _, s := range p.Sections {
		if err := s.draw(); err != nil {
			return err
		}
	}
	style, _ := files.ReadFile("page.css") // embedded, as is the script
	script, _ := files.ReadFile("page.js")
	hash := sha256.Sum256(script)
	p.Style, p.Script, p.ScriptHash = template.CSS(style), template.JS(script), base64.StdEncoding.EncodeToString(hash[:])
	t, err := template.ParseFS(files, "page.html")
	if err != nil {
		return err
	}
	return t.Execute(w, p)
}

func newPage(in Input) (*page, error) {
	runs := newRuns(in.Sides)
	p := &page{Title: cmp.Or(in.Title, defaultTitle(runs)), Subtitle: subtitle(runs), Runs: runTable(runs), Version: record.ThisBuild().Version}
	for _, r := range slices.Backward(runs) {
		if r.detailed {
			p.addRun(r, len(runs) > 1, in.Tables)
			p.Settings = append(p.Settings, newSetting(r, in.Tables))
		}
	}
	p.Answer, p.Warnings = answerOf(runs, p.Cards), warningsOf(runs)

	rows := rowsOf(runs)
	studies := studiesOf(runs, in.Sides)
	comparisons, err := comparisonsOf(in, runs, studies != nil)
	if err != nil {
		return nil, err
	}
	for _, c := range comparisons {
		p.Cards = append(p.Cards, c.card())
	}
	var past history
	if len(in.Sides) == 1 || len(in.Sides) == len(runs) { // the launches of sides are meant to differ
		past = historyOf(runs)
		p.Cards = append(p.Cards, past.cards()...)
	}
	for _, ofBench := range ordered.GroupBy(rows, func(r row) string { return r.Bench }) {
		s := &section{Title: ofBench[0].Bench}
		scaled := s.addScaling(studies, s.Title)
		s.addFigures(ofBench, comparisons, scaled)
		s.drawings = append(s.drawings, past.charts(s.Title)...)
		if s.drawings != nil {
			p.Sections = append(p.Sections, s)
		}
	}
	return p, nil
}

// addRun adds what is said of one run alone: its verdict, its fleets and its scores.
func (p *page) addRun(r *run, several bool, lookup printer.Lookup) {
	of := ""
	if several {
		of = " of run " + r.shortName()
	}
	fleets := fleetsOf(r.Record)
	if c, worthIt := verdictCard(r, fleets, several, lookup); worthIt {
		p.Cards = append(p.Cards, c)
	}
	for _, f := range fleets {
		p.Sections = append(p.Sections, f.section("The hosts"+of+f.which))
	}
	if r.Suite != nil {
		p.Sections = append(p.Sections, scoreSection("Scores"+of, r.Suite))
	}
}
