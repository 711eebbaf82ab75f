// Package text reads files that people have saved, and lays out plain tables and JSON.
package text

import (
	"cmp"
	"encoding/json"
	"io"
	"strings"
	"text/tabwriter"
	"unicode"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// toUTF8 removes a byte-order mark, and converts the UTF-16 that one may announce.
func toUTF8() transform.Transformer { return encoding.BOMOverride(transform.Nop) }

// Decode returns UTF-8 for bytes that may begin with a byte-order mark.
func Decode(data []byte) ([]byte, error) {
	data, _, err := transform.Bytes(toUTF8(), data)
	return data, err
}

// NewReader is Decode for a stream.
func NewReader(from io.Reader) io.Reader { return transform.NewReader(from, toUTF8()) }

// Line keeps users' text on one line, and from steering the terminal.
func Line(s string) string { return blank(s, "") }

// Lines is Line for text that has lines and tabs of its own.
func Lines(s string) string { return blank(s, "\n\t") }

func blank(s, except string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && !strings.ContainsRune(except, r) {
			return ' '
		}
		return r
	}, s)
}

// Table aligns rows under the headings in the first. A column with nothing under its heading is left
// out, and an empty cell is a dash.
func Table(rows [][]string) string { return align(rows, rows[min(1, len(rows)-1):]) }

// Columns is Table for rows without headings.
func Columns(rows [][]string) string { return align(rows, rows) }

// align keeps the columns that have something in the body.
func align(rows, body [][]string) string {
	filled := make([]bool, len(rows[0]))
	for _, row := range body {
		for column, cell := range row {
			filled[column] = filled[column] || cell != ""
		}
	}
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		var cells []string
		for column, cell := range row {
			if filled[column] {
				cells = append(cells, cmp.Or(Line(cell), "-"))
			}
		}
		_, _ = table.Write([]byte(strings.Join(cells, "\t") + "\n")) // a Builder does not fail
	}
	_ = table.Flush()
	return out.String()
}

// WriteJSON writes any of the documents that commands print.
func WriteJSON(w io.Writer, document any) error {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", " ")
	return enc.Encode(document)
}
