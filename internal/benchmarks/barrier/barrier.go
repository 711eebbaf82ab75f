// Package barrier measures the latency of a barrier on MPI, OpenSHMEM and GASPI, and shows GASPI's
// configuration.
package barrier

import (
	"errors"
	"slices"

	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/platform/launch"
)

const (
	onMPI   = "mpi"
	onSHMEM = "shmem"
	onGASPI = "gaspi"
)

var (
	library = bench.Choice(bench.Param{
		Name: "runtime", Default: onMPI, Choices: []string{onMPI, onSHMEM, onGASPI},
		Help: "the library to measure (under gaspi_run, the default is gaspi)",
	})
	ntimes = bench.Count(bench.Param{
		Name: "ntimes", Default: "1000", Min: 1, Max: 1e7,
		Help: "number of barriers; each is timed separately",
	})
	work = bench.Count(bench.Param{
		Name: "work", Default: "1000", Max: 1e7,
		Help: "microseconds of sleep between polls; 0 for none",
	})

	elapsed = bench.Metric{Name: "elapsed", Unit: "s", Better: bench.Lower}
	polls   = bench.Metric{Name: "polls", Unit: "count", Better: bench.Lower}
)

const polledName = "barrier_nb"

const help = `Each barrier is timed with the cycle counter, after one untimed barrier. The figure
is rank 0's median. An untimed check then delays one rank at a time, and verifies
that the other ranks wait for it.`

const polledHelp = `MPI_Ibarrier with MPI_Test, or gaspi_barrier with GASPI_TEST. A sample is the time
inside those calls, without the sleeps between them. OpenSHMEM has no such barrier.

`

// Benchmarks returns the barriers and gaspi_config.
func Benchmarks() []*measure.Benchmark {
	return []*measure.Benchmark{{
		Declaration: bench.Declaration{
			Name: "barrier", Summary: "Latency of a barrier on MPI, OpenSHMEM or GASPI", Help: help,
			Needs:   "MPI, OpenSHMEM or GASPI; 2 ranks or more",
			Params:  slices.Concat(bench.List(library, ntimes, measure.Pin), gaspiParams),
			Metrics: []bench.Metric{bench.Time},
			Check:   checkMTU,
			Table:   bench.Table{Row: printBarrier},
		},
		Join: join,
		Run:  func(r *measure.Run) error { return runAll(r, false) },
	}, {
		Declaration: bench.Declaration{
			Name: polledName, Summary: "Time spent inside a polled barrier on MPI or GASPI", Help: polledHelp + help,
			Needs:   "MPI or GASPI; 2 ranks or more",
			Params:  slices.Concat(bench.List(library, ntimes, work, measure.Pin), gaspiParams),
			Metrics: []bench.Metric{bench.Time, elapsed, polls},
			Check:   checkPolled,
			Table:   bench.Table{Row: printBarrier},
		},
		Join: join,
		Run:  func(r *measure.Run) error { return runAll(r, true) },
	}, configBenchmark()}
}

func checkPolled(a bench.Args) error {
	if library.Get(a) == onSHMEM {
		return errors.New("OpenSHMEM has no barrier that can be polled; use barrier, or --runtime mpi or gaspi")
	}
	return checkMTU(a)
}

// runtimeOf knows that gaspi_run can start nothing but GASPI.
func runtimeOf(a bench.Args, l launch.Launcher) string {
	if l.Kind == launch.GASPI && !a.Given(library) {
		return onGASPI
	}
	return library.Get(a)
}

func join(s job.Site, points []bench.Args) (job.Job, error) {
	name := runtimeOf(points[0], s.Launcher)
	for _, a := range points {
		if runtimeOf(a, s.Launcher) != name {
			return nil, fault.Usagef("a launch starts one library; launch once for each --runtime")
		}
		if p := a.FirstGiven(gaspiParams); p != nil && name != onGASPI {
			return nil, fault.Usagef("--%s configures GASPI, but the runtime is %s; add --runtime gaspi", bench.Flag(p.Name), name)
		}
	}
	switch name {
	case onGASPI:
		return joinGASPI(s, points, true)
	case onSHMEM:
		return job.JoinSHMEM(s, 0, "")
	}
	return job.JoinMPIIfLaunched(s)
}
