package harness

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"

	"gobench/internal/bench"
	"gobench/internal/record"
)

// printer writes results in one format, row by row where the format allows.
type printer struct {
	out    *output
	format string
	record *record.Record
	rows   []record.Result // of the table that is open
	csv    *csv.Writer     // nil before the header
}

func newPrinter(out *output, format string, r *record.Record) *printer {
	return &printer{out: out, format: format, record: r}
}

func measured(res record.Result) bool { return len(res.Metrics) > 0 || res.Valid }

func (p *printer) row(res *record.Result) {
	switch {
	case p.format == "json":
	case p.format == "csv":
		if p.csv == nil {
			p.csv = csv.NewWriter(p.out)
			_ = p.csv.Write(record.CSVHeader) // output keeps the first error
		}
		_ = p.csv.WriteAll(p.record.CSVRows(res))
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
	if b := bench.Behind(res.Bench); b != nil {
		part(b.Table, s)
	}
	_, _ = io.WriteString(p.out, s.String())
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

func (p *printer) end() {
	p.endTable()
	switch {
	case p.format == "json":
		_ = p.record.WriteJSON(p.out)
	case p.format != "csv" && p.record.Points > 1 && len(p.record.Results) > 0:
		_, _ = io.WriteString(p.out, summary(p.record))
	}
}

// output is stdout or the file of --output. It keeps its first error. What the file held is lost only
// when there is something to put in its place.
type output struct {
	path    string
	file    *os.File
	created bool
	written bool
	err     error
}

func (o *output) open() error {
	if o.file != nil {
		return nil
	}
	if o.path == "" || o.path == "-" {
		o.file = os.Stdout
		return nil
	}
	_, err := os.Lstat(o.path)
	o.created = err != nil
	if o.file, err = os.OpenFile(o.path, os.O_WRONLY|os.O_CREATE, 0o666); err != nil {
		return fmt.Errorf("--output: %w", err)
	}
	return nil
}

func (o *output) Write(data []byte) (n int, err error) {
	if o.err == nil {
		o.err = o.open()
	}
	if o.err != nil || len(data) == 0 {
		return 0, o.err
	}
	if !o.written && o.file != os.Stdout {
		_ = o.file.Truncate(0) // fails on a pipe or a device, which need none
	}
	o.written = true
	n, o.err = o.file.Write(data)
	return n, o.err
}

func (o *output) close() error {
	if o.file != nil && o.file != os.Stdout {
		o.err = errors.Join(o.err, o.file.Close())
		if o.created && !o.written {
			_ = os.Remove(o.path)
		}
	}
	// A reader that has seen enough, such as head, is no failure.
	if o.err == nil || errors.Is(o.err, syscall.EPIPE) {
		return nil
	}
	return fmt.Errorf("cannot write the results: %w", o.err)
}
