// Package barrier measures the latency of a barrier on MPI, OpenSHMEM and GASPI, and shows GASPI's
// configuration.
package barrier

import (
	"errors"
	"slices"

	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/platform/job"
	"gobench/internal/platform/launch"
)

const (
	onMPI   = "mpi"
	onSHMEM = "shmem"
	onGASPI = "gaspi"
)

var (
	library = &bench.Param{
		Name: "runtime", Kind: bench.Choice, Default: onMPI, Choices: []string{onMPI, onSHMEM, onGASPI},
		Help: "the library to measure (under gaspi_run, gaspi unless given)",
	}
	ntimes = &bench.Param{
		Name: "ntimes", Kind: bench.Count, Default: "1000", Min: 1, Max: 1e7,
		Help: "barriers to time, one by one",
	}
	work = &bench.Param{
		Name: "work", Kind: bench.Count, Default: "1000", Max: 1e7,
		Help: "microseconds of sleep between polls; 0 for none",
	}

	elapsed = bench.Metric{Name: "elapsed", Unit: "s", Better: bench.Lower}
	polls   = bench.Metric{Name: "polls", Unit: "count", Better: bench.Lower}
)

const polledName = "barrier_nb"

const help = `After one untimed barrier, each is timed with the cycle counter. The figure is
rank 0's median. Untimed, ranks are then held back in turn, and no other may
leave the barrier before them.`

const polledHelp = `MPI_Ibarrier with MPI_Test, or gaspi_barrier with GASPI_TEST. A sample is the time
inside those calls, without the sleeps between them. OpenSHMEM has no such barrier.

`

func init() {
	bench.Register(&bench.Benchmark{
		Name: "barrier", Summary: "Latency of a barrier on MPI, OpenSHMEM or GASPI", Help: help,
		Needs:   "MPI, OpenSHMEM or GASPI; 2 ranks or more",
		Params:  slices.Concat([]*bench.Param{library, ntimes, bench.Pin}, gaspiParams),
		Metrics: []bench.Metric{bench.Time},
		Check:   checkMTU, Join: join, Run: func(r *bench.Run) error { return run(r, false) },
		Table: bench.Table{Row: printBarrier},
	}, &bench.Benchmark{
		Name: polledName, Summary: "Time spent inside a polled barrier on MPI or GASPI", Help: polledHelp + help,
		Needs:   "MPI or GASPI; 2 ranks or more",
		Params:  slices.Concat([]*bench.Param{library, ntimes, work, bench.Pin}, gaspiParams),
		Metrics: []bench.Metric{bench.Time, elapsed, polls},
		Check:   checkPolled, Join: join, Run: func(r *bench.Run) error { return run(r, true) },
		Table: bench.Table{Row: printBarrier},
	})
}

func checkPolled(a bench.Args) error {
	if a.Text(library) == onSHMEM {
		return errors.New("OpenSHMEM has no barrier that can be polled; use barrier, or --runtime mpi or gaspi")
	}
	return checkMTU(a)
}

// runtimeOf knows that gaspi_run can start nothing but GASPI.
func runtimeOf(a bench.Args, l launch.Launcher) string {
	if l.Kind == launch.GASPI && !a.Given(library) {
		return onGASPI
	}
	return a.Text(library)
}

func join(s job.Site, points []bench.Args) (job.Job, error) {
	name := runtimeOf(points[0], s.Launcher)
	for _, a := range points {
		if runtimeOf(a, s.Launcher) != name {
			return nil, fault.Usagef("a launch starts one library; launch once for each --runtime")
		}
		if at := slices.IndexFunc(gaspiParams, a.Given); at >= 0 && name != onGASPI {
			return nil, fault.Usagef("--%s configures GASPI, but the runtime is %s; add --runtime gaspi", bench.Flag(gaspiParams[at].Name), name)
		}
	}
	switch name {
	case onGASPI:
		return joinGASPI(s, points, tuneForBarriers)
	case onSHMEM:
		return job.JoinSHMEM(s, 0, "")
	}
	return job.JoinMPIIfLaunched(s)
}
