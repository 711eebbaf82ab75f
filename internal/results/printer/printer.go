// Package printer writes the results of a run, live or stored. A format is one file here, and one row in documents.
package printer

import (
	"errors"
	"io"
	"slices"
	"strings"

	"gobench/internal/bench"
	"gobench/internal/results/record"
)

// Printer writes one record, row by row where its format allows. It ignores the errors of its writer, whose
// owner must keep them.
type Printer interface {
	// Row is given each result as it is added to the record.
	Row(*record.Result)
	// EndPoint follows the last result of a point.
	EndPoint()
	// End follows when the record is complete. It fails if the record cannot be printed in this format.
	End() error
}

// Lookup returns the declaration of the benchmark that a result names, or nil if this release lacks it.
type Lookup func(benchmark string) *bench.Declaration

// document is a format that programs read. Any other format is a layout of the benchmarks' tables.
type document struct {
	name string
	new  func(io.Writer, *record.Record) Printer
	// isState marks a format whose reader takes it for the present state of the machine.
	isState bool
}

var documents = []document{
	{JSON, newJSON, false}, {CSV, newCSV, false},
	{"prometheus", atEnd(prometheus), true}, {"junit", atEnd(junit), true}, {"drain", atEnd(drain), true},
}

// IsState reports whether a format's reader takes it for the present state of the machine. An older file in such a
// format must not outlast a run that fails.
func IsState(format string) bool {
	return slices.ContainsFunc(documents, func(d document) bool { return d.name == format && d.isState })
}

// whole prints a format that needs the whole record.
type whole struct{ print func() }

func (whole) Row(*record.Result) {}
func (whole) EndPoint()          {}

func (w whole) End() error {
	w.print()
	return nil
}

// atEnd makes a printer of a function that formats a record. That function sees no secrets.
func atEnd(format func(*record.Record) string) func(io.Writer, *record.Record) Printer {
	return func(out io.Writer, r *record.Record) Printer {
		return whole{func() { _, _ = io.WriteString(out, format(r.WithoutSecrets())) }}
	}
}

// Formats returns the values of --format for a command whose tables have these layouts.
func Formats(layouts ...string) []string {
	names := slices.Clone(layouts)
	for _, d := range documents {
		names = append(names, d.name)
	}
	return names
}

// IsDocument reports whether programs read a format, so that no other text may be mixed into it.
func IsDocument(format string) bool { return slices.Contains(Formats(), format) }

// New returns the printer of a record that may still be growing.
func New(format string, out io.Writer, r *record.Record, lookup Lookup) Printer {
	for _, d := range documents {
		if d.name == format {
			return d.new(out, r)
		}
	}
	return &tables{out: out, record: r, lookup: lookup}
}

// Reprint returns what a stored run printed, or would have in another format. A record may come from
// anywhere, so the summary stands in for a table that is unknown, or that lacks what it needs.
func Reprint(r *record.Record, format string, lookup Lookup) (string, error) {
	var out strings.Builder
	p := New(format, &out, r, lookup)
	for i := range r.Results {
		if i > 0 && r.Results[i].Point != r.Results[i-1].Point {
			p.EndPoint()
		}
		p.Row(&r.Results[i])
	}
	err := p.End()
	if errors.Is(err, errIncomplete) {
		return "# The record lacks something that its table needs.\n" + summary(r), nil
	}
	return out.String(), err
}
