// Package measure is what a running benchmark is given: its place in the job, its memory and the sampler.
package measure

import (
	"slices"
	"strings"

	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/platform/job"
	"gobench/internal/platform/machine"
	"gobench/internal/results/record"
)

var usagef = fault.Usagef

// Benchmark is a declaration with the code that measures it.
type Benchmark struct {
	bench.Declaration
	// Join starts the library that connects the ranks, given every point of the run.
	Join func(s job.Site, points []bench.Args) (job.Job, error)
	// Run measures one point and emits its results. It runs on every rank and must return on all at
	// the same step: an error that only some may see goes through Agree, or else to Must.
	Run func(*Run) error
	// AddToInventory, if set, adds facts about a host that take too long to ask for in every run.
	AddToInventory func(*record.Inventory)
}

// ReadInventory reads this host's inventory, for the record of a run.
func (b *Benchmark) ReadInventory() *record.Inventory {
	inv := machine.Here().ReadInventory()
	if b.AddToInventory != nil {
		b.AddToInventory(inv)
	}
	return inv
}

// MPI is the Join of a benchmark that needs MPI.
func MPI(s job.Site, _ []bench.Args) (job.Job, error) { return job.JoinMPI(s) }

// MPIIfLaunched is the Join of a benchmark that also runs as a lone process.
func MPIIfLaunched(s job.Site, _ []bench.Args) (job.Job, error) { return job.JoinMPIIfLaunched(s) }

// OneProcess returns the Join of a benchmark that has no ranks. Under a launcher it would print N
// tables of processes that disturb each other, so it refuses with the given advice.
func OneProcess(advice string) func(job.Site, []bench.Args) (job.Job, error) {
	return func(s job.Site, _ []bench.Args) (job.Job, error) {
		if l := s.Launcher; l.Size > 1 || l.Rank > 0 {
			return nil, usagef("this benchmark measures one process, but %s started several; %s", l.Kind, advice)
		}
		return job.Lone{}, nil
	}
}

// List is the benchmarks of a program, in order of their names.
type List []*Benchmark

// NewList joins families of benchmarks, and gives the default layout to those that declare none.
func NewList(families ...[]*Benchmark) List {
	list := slices.Concat(families...)
	slices.SortFunc(list, func(a, b *Benchmark) int { return strings.Compare(a.Name, b.Name) })
	for i, b := range list {
		if i > 0 && list[i-1].Name == b.Name {
			panic("two benchmarks are named " + b.Name)
		}
		if b.Layouts == nil {
			b.Layouts = []string{"table"}
		}
	}
	return list
}

// Find returns the benchmark of that name, or nil.
func (l List) Find(name string) *Benchmark {
	if at := slices.IndexFunc(l, func(b *Benchmark) bool { return b.Name == name }); at >= 0 {
		return l[at]
	}
	return nil
}

// Declaration returns that of the benchmark that a result names, or nil. All users' kernels share one.
func (l List) Declaration(name string) *bench.Declaration {
	if strings.HasPrefix(name, "user/") {
		name = bench.UserKernel
	}
	if b := l.Find(name); b != nil {
		return &b.Declaration
	}
	return nil
}
