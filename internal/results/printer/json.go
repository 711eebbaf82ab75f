package printer

import (
	"errors"
	"io"

	"gobench/internal/results/record"
)

// JSON is the format of the whole record, as it is stored.
const JSON = "json"

type jsonPrinter struct {
	out    io.Writer
	record *record.Record
}

func newJSON(out io.Writer, r *record.Record) Printer { return jsonPrinter{out, r} }

func (jsonPrinter) Row(*record.Result) {}
func (jsonPrinter) EndPoint()          {}

func (p jsonPrinter) End() error {
	if err := p.record.WriteJSON(p.out); errors.Is(err, record.ErrTooLarge) {
		return err
	}
	return nil
}
