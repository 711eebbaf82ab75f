// Package bench is what a benchmark is written against: its declaration, and the Run through which it
// places itself, measures and reports.
package bench

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gobench/internal/platform/job"
	"gobench/internal/results/record"
)

// Benchmark declares one benchmark. Its flags, kargs, help, completion and listing derive from this.
type Benchmark struct {
	Name    string
	Summary string // one line
	Help    string // paragraphs for --help, if the summary is not enough
	Needs   string // the library, ranks or device without which it cannot run, if any
	Params  []*Param
	Metrics []Metric

	// AliasOf names the benchmark that this one is another tool's spelling of. Results carry that
	// name, and are printed by that benchmark's Table.
	AliasOf string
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
	// Join starts the library that connects the ranks, given every point of the run.
	Join func(s job.Site, points []Args) (job.Job, error)
	// Run measures one point and emits its results. It runs on every rank and must return on all at
	// the same step: an error that only some may see goes through Agree, or else to Must.
	Run func(*Run) error
	// Table prints the results.
	Table Table
	// Tool marks a command that describes and does not measure. It is neither listed nor stored.
	Tool bool
}

// Recorded returns the name that the benchmark's results carry.
func (b *Benchmark) Recorded() string { return cmp.Or(b.AliasOf, b.Name) }

// MPI is the Join of a benchmark that needs MPI.
func MPI(s job.Site, _ []Args) (job.Job, error) { return job.JoinMPI(s) }

// MPIIfLaunched is the Join of a benchmark that also runs as a lone process.
func MPIIfLaunched(s job.Site, _ []Args) (job.Job, error) { return job.JoinMPIIfLaunched(s) }

// OneProcess returns the Join of a benchmark that has no ranks. Under a launcher it would print N
// tables of processes that disturb each other, so it refuses with the given advice.
func OneProcess(advice string) func(job.Site, []Args) (job.Job, error) {
	return func(s job.Site, _ []Args) (job.Job, error) {
		if l := s.Launcher; l.Size > 1 || l.Rank > 0 {
			return nil, usagef("this benchmark measures one process, but %s started several; %s", l.Kind, advice)
		}
		return job.Lone{}, nil
	}
}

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
}

// Printf adds text.
func (s *Sheet) Printf(format string, args ...any) { fmt.Fprintf(&s.Builder, format, args...) }

var registry = map[string]*Benchmark{}

// Register adds benchmarks. It is called from init functions.
func Register(benchmarks ...*Benchmark) {
	for _, b := range benchmarks {
		if registry[b.Name] != nil {
			panic("two benchmarks are named " + b.Name)
		}
		if b.Layouts == nil {
			b.Layouts = []string{"table"}
		}
		registry[b.Name] = b
	}
}

// Lookup returns the benchmark of that name, or nil.
func Lookup(name string) *Benchmark { return registry[name] }

// UserKernel is the name under which users' kernels are listed, and which stands in for each of them.
const UserKernel = "user/NAME"

// Behind returns the benchmark that prints results of this name, or nil.
func Behind(name string) *Benchmark {
	if strings.HasPrefix(name, "user/") {
		name = UserKernel
	}
	return registry[name]
}

// All returns the benchmarks, by name.
func All() []*Benchmark {
	return slices.SortedFunc(maps.Values(registry), func(a, b *Benchmark) int { return strings.Compare(a.Name, b.Name) })
}
