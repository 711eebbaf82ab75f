// Package bench declares benchmarks: their parameters, metrics and tables. It runs nothing and needs no cgo.
package bench

import (
	"cmp"
	"fmt"
	"strings"

	"gobench/internal/results/record"
)

// Declaration describes one benchmark. Its flags, kargs, help, completion and listing derive from this.
type Declaration struct {
	Name    string
	Summary string // one line
	Group   Group  // in lists; without it, that of its family
	Help    string // paragraphs for --help, if the summary is not enough
	Needs   string // the library, ranks or device without which it cannot run, if any
	Params  []*Param
	// Metrics are in order of importance: the first that a result has is its headline.
	Metrics []Metric
	// Axes are the parameters by which the results of one point differ, such as the size in a sweep.
	Axes []string
	// MainCase names the case that stands for a whole run in lists. Without it, the best of any case does.
	MainCase string
	// Plot asks the report for a special chart.
	Plot record.Plot
	// RateOfOne says that the rates are those of one rank or one pair, so more ranks do not raise them.
	RateOfOne bool

	// AliasOf names the benchmark that this one is another tool's spelling of. Results carry that
	// name, and are printed by that benchmark's Table.
	AliasOf string
	// FormOf names the benchmark that this one is another Form of. Lists show the two in one row.
	FormOf, Form string
	// Layouts are the values of --format that print a table, the default first. Nil means "table".
	Layouts []string
	// Words, if set, reads the arguments that are not flags, which Usage shows.
	Words func(words []string) ([]Setting, error)
	Usage string
	// FlagAdvice says what to do about flags, such as "-q", that only an older tool has.
	FlagAdvice map[string]string
	// Check, if set, refuses arguments that do not go together. It runs on every rank before any
	// library is up, so it must not read files. Its errors are usage errors.
	Check func(Args) error
	// Table prints the results.
	Table Table
	// Tool marks a command that describes and does not measure. It is neither listed nor stored.
	Tool bool
}

// The values of Form.
const (
	NonBlocking              = "non-blocking"
	Persistent               = "persistent"
	Neighbourhood            = "neighbourhood"
	NonBlockingNeighbourhood = "non-blocking neighbourhood"
)

// Forms are in the order of lists, each with its mark there and the way that its benchmarks are named.
var Forms = []struct{ Name, Mark, Pattern string }{
	{NonBlocking, "i", "mpi_iNAME"},
	{Persistent, "p", "mpi_NAME_persistent"},
	{Neighbourhood, "n", "mpi_neighbor_NAME"},
	{NonBlockingNeighbourhood, "in", "mpi_ineighbor_NAME"},
}

// Recorded returns the name that the benchmark's results carry.
func (b *Declaration) Recorded() string { return cmp.Or(b.AliasOf, b.Name) }

// Table prints the results of one point as they come. It sees nothing but the record, so a stored run
// prints as it did live. Results without metrics, skipped or failed, are not passed to it.
// Any of the functions may be nil.
type Table struct {
	Head func(s *Sheet, first *record.Result)
	Row  func(s *Sheet, row *record.Result)
	// Foot may get fewer rows than usual, after a failure or a signal, but never none.
	Foot func(s *Sheet, rows []record.Result)
}

// Sheet is the text of a table.
type Sheet struct {
	strings.Builder
	// Record gives the layout and the setting. Its results are not for the table to read.
	Record *record.Record
	// Incomplete says that the record lacks something that the table needs.
	Incomplete bool
}

// Require returns ok, and marks the sheet Incomplete without it. A stored record may come from anywhere, so a
// table calls this before it follows a pointer or an index of the record.
func (s *Sheet) Require(ok bool) bool {
	s.Incomplete = s.Incomplete || !ok
	return ok
}

// Printf adds text.
func (s *Sheet) Printf(format string, args ...any) { fmt.Fprintf(&s.Builder, format, args...) }

// UserKernel is the name under which users' kernels are listed, and which stands in for each of them.
const UserKernel = "user/NAME"
