package printer

import (
	"encoding/csv"
	"io"

	"gobench/internal/results/record"
)

// CSV is the format with a row for each metric of each result, and for each score.
const CSV = "csv"

type csvPrinter struct {
	out       *csv.Writer
	record    *record.Record
	hasHeader bool
}

func newCSV(out io.Writer, r *record.Record) Printer {
	return &csvPrinter{out: csv.NewWriter(out), record: r}
}

func (p *csvPrinter) Row(res *record.Result) {
	if !p.hasHeader {
		p.hasHeader = true
		_ = p.out.Write(record.Columns)
	}
	for _, row := range p.record.Rows(res.WithoutSecrets()) {
		_ = p.out.Write(record.Cells(row))
	}
	p.out.Flush()
}

func (p *csvPrinter) EndPoint() {}

func (p *csvPrinter) End() error {
	for _, score := range p.record.ScoreResults() {
		p.Row(&score)
	}
	return nil
}
