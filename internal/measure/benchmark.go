// Package measure is what a running benchmark is given: its place in the job, its memory and the sampler.
package measure

import (
	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/platform/job"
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
