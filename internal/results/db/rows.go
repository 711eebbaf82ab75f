package db

import (
	"encoding/csv"
	"encoding/json"
	"io"

	"gobench/internal/base/text"
	"gobench/internal/results/printer"
	"gobench/internal/results/record"
)

// RowWriter writes rows of values as CSV, as a JSON array of objects, or as a table.
type RowWriter struct {
	w       io.Writer
	format  string
	columns []string
	csv     *csv.Writer
	table   [][]string
	rows    int
}

// NewRowWriter begins the output. Errors of the writer are for its owner to notice.
func NewRowWriter(w io.Writer, format string, columns ...string) *RowWriter {
	t := &RowWriter{w: w, format: format, columns: columns, table: [][]string{columns}}
	if format == printer.CSV {
		heads := make([]record.Value, len(columns))
		for i, name := range columns {
			heads[i] = record.Text(name)
		}
		t.csv = csv.NewWriter(w)
		_ = t.csv.Write(record.Cells(heads))
	}
	return t
}

// Row adds one value for each column.
func (t *RowWriter) Row(row ...record.Value) {
	t.rows++
	switch t.format {
	case printer.CSV:
		_ = t.csv.Write(record.Cells(row))
	case printer.JSON:
		line := []byte(",\n{")
		if t.rows == 1 {
			line[0] = '['
		}
		for i, value := range row {
			name, _ := json.Marshal(t.columns[i])
			cell, _ := value.MarshalJSON() // finite, since it came from JSON
			line = append(append(append(append(line, name...), ':'), cell...), ',')
		}
		line[len(line)-1] = '}'
		_, _ = t.w.Write(line)
	default:
		cells := make([]string, len(row))
		for i, value := range row {
			cells[i] = value.String()
		}
		t.table = append(t.table, cells)
	}
}

// End completes the output.
func (t *RowWriter) End() {
	switch {
	case t.format == printer.CSV:
		t.csv.Flush()
	case t.format != printer.JSON:
		_, _ = io.WriteString(t.w, text.Table(t.table))
	case t.rows == 0:
		_, _ = io.WriteString(t.w, "[]\n")
	default:
		_, _ = io.WriteString(t.w, "\n]\n")
	}
}
