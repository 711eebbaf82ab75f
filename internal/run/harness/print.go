package harness

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"gobench/internal/base/text"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/results/record"
)

// printer writes results in one format, row by row where the format allows.
type printer struct {
	out    io.Writer // keeps its own errors
	format string
	record *record.Record
	rows   []record.Result // of the table that is open
	csv    *csv.Writer     // nil before the header
	// summarise ends even a single point with the summary.
	summarise bool
}

func newPrinter(out io.Writer, format string, r *record.Record) *printer {
	return &printer{out: out, format: format, record: r}
}

func measured(res record.Result) bool { return len(res.Metrics) > 0 || res.Valid }

func (p *printer) row(res *record.Result) {
	res = res.WithoutSecrets()
	switch {
	case p.format == "json":
	case p.format == "csv":
		if p.csv == nil {
			p.csv = csv.NewWriter(p.out)
			_ = p.csv.Write(record.Columns) // output keeps the first error
		}
		for _, row := range p.record.LabelsWithoutSecrets().Rows(res) {
			_ = p.csv.Write(record.Cells(row))
		}
		p.csv.Flush()
	case measured(*res):
		p.draw(res, func(t bench.Table, s *bench.Sheet) {
			if len(p.rows) == 0 && p.record.Points > 1 {
				printPointTitle(s, res)
			}
			if len(p.rows) == 0 && t.Head != nil {
				t.Head(s, res)
			}
			if t.Row != nil {
				t.Row(s, res)
			}
		})
		p.rows = append(p.rows, *res)
	}
}

func (p *printer) draw(res *record.Result, part func(bench.Table, *bench.Sheet)) {
	s := &bench.Sheet{Record: p.record.Setting(res)}
	if b := measure.PrinterOf(res.Bench); b != nil {
		part(b.Table, s)
	}
	_, _ = io.WriteString(p.out, text.Lines(s.String()))
}

func (p *printer) endTable() {
	if len(p.rows) > 0 {
		p.draw(&p.rows[0], func(t bench.Table, s *bench.Sheet) {
			if t.Foot != nil {
				t.Foot(s, p.rows)
			}
		})
	}
	p.rows = nil
}

// end returns an error only if there is no document to print. The output keeps its own.
func (p *printer) end() error {
	p.endTable()
	switch r := p.record; p.format {
	case "json":
		if err := r.WriteJSON(p.out); errors.Is(err, record.ErrTooLarge) {
			return err
		}
	case "csv":
		for _, score := range r.ScoreResults() {
			p.row(&score)
		}
	default:
		if (r.Points > 1 || p.summarise) && len(r.Results) > 0 {
			_, _ = io.WriteString(p.out, summary(r))
		}
		if r.Suite != nil {
			_, _ = io.WriteString(p.out, scores(r.Suite, r.Verdict))
		}
	}
	return nil
}

// Reprint returns what a stored run printed, or would have in another format. A record may come from
// anywhere, so where its benchmark is unknown or its table cannot be drawn, the summary stands in.
func Reprint(r *record.Record, format string) (printed string) {
	defer func() {
		if recover() != nil {
			printed = "# The record lacks something that its table needs.\n" + summary(r)
		}
	}()
	var out strings.Builder
	p := newPrinter(&out, format, r)
	p.summarise = slices.ContainsFunc(r.Results, func(res record.Result) bool { return measure.PrinterOf(res.Bench) == nil })
	for i := range r.Results {
		if i > 0 && r.Results[i].Point != r.Results[i-1].Point {
			p.endTable()
		}
		p.row(&r.Results[i])
	}
	if err := p.end(); err != nil {
		complain(err)
	}
	return out.String()
}
