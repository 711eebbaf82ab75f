package osu

import (
	"fmt"
	"strconv"
	"strings"

	"gobench/internal/bench"
	"gobench/internal/results/record"
)

// Layout is the value of --format that prints exactly OSU's columns.
const Layout = "osu"

const figureWidth = 18

// Title prints the line that names a test, such as "MPI Latency Test", with gobench's version. Parsers
// split it at " v".
func Title(s *bench.Sheet, test string) {
	s.Printf("# OSU %s v%s\n", test, strings.TrimPrefix(s.Record.Build.Version, "v"))
}

// Column is one cell of a row, with its heading, so that one list of columns gives both lines.
type Column struct {
	Heading, Text string
	Width         int // negative to align left
}

// Size is the first column of a sweep.
func Size(bytes int64) Column { return Column{"Size", strconv.FormatInt(bytes, 10), -10} }

// Figure is a number with two decimals.
func Figure(heading string, value float64) Column {
	return Column{heading, strconv.FormatFloat(value, 'f', 2, 64), figureWidth}
}

// Microseconds is a time.
func Microseconds(heading string, seconds float64) Column { return Figure(heading, seconds*1e6) }

// TimeOf is one of a result's times.
func TimeOf(row *record.Result, heading string, m bench.Metric) Column {
	return Microseconds(heading, row.Metrics[m.Name].Value)
}

// Megabytes is a bandwidth, in 10^6 bytes a second.
func Megabytes(heading string, bytesPerSecond float64) Column {
	return Figure(heading, bytesPerSecond/1e6)
}

// Iterations is the count that -f adds.
func Iterations(n int64) Column { return Column{"Iterations", strconv.FormatInt(n, 10), 12} }

// Transmitted is the column that -D adds.
func Transmitted(bytes int64) Column {
	return Column{"Transmit Size", strconv.FormatInt(bytes, 10), figureWidth}
}

// Validation is the column that -c adds.
func Validation(valid bool) Column {
	return Column{"Validation", map[bool]string{true: "Pass", false: "Fail"}[valid], figureWidth}
}

// Headings prints the line above the rows.
func Headings(s *bench.Sheet, columns []Column) {
	columns = AsHeadings(columns)
	columns[0].Text = "# " + columns[0].Text
	Row(s, columns)
}

// AsHeadings returns the columns with their headings in place of their texts.
func AsHeadings(columns []Column) (headings []Column) {
	for _, c := range columns {
		headings = append(headings, Column{c.Heading, c.Heading, c.Width})
	}
	return headings
}

// Row keeps a blank between cells that outgrow their columns. A figure in the first column, as in a
// barrier's table, ends where its heading does.
func Row(s *bench.Sheet, columns []Column) {
	var out string
	for i, c := range columns {
		if i == 0 && c.Width > 0 {
			c.Width = len("# " + c.Heading)
		}
		cell := fmt.Sprintf("%*s", c.Width, c.Text)
		if i > 0 && !strings.HasSuffix(out, " ") && !strings.HasPrefix(cell, " ") {
			out += " "
		}
		out += cell
	}
	s.Printf("%s\n", out)
}
