package mpisweep

import (
	"cmp"
	"fmt"
	"strings"

	"gobench/cgo"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/platform/machine"
	"gobench/internal/results/record"
	"gobench/mpi"
)

// OSU's long name for -t is the same in all its programs.
var (
	threadCounts = bench.Parsed(bench.Param{
		Name: "num_threads", Short: "t", Also: []string{testCalls.Name}, Default: "1:2",
		Help: "threads of rank 0 and rank 1, as SENDERS:RECEIVERS; a single number N means 1:N",
	}, func(text string) (sides, error) { return parseSides(text, 1) })
	forkCounts = bench.Parsed(bench.Param{
		Name: "num_processes", Short: "t", Also: []string{testCalls.Name}, Default: "2:2",
		Help: "idle processes that rank 0 and rank 1 fork, as SENDER:RECEIVER; a single number N means 0:N",
	}, func(text string) (sides, error) { return parseSides(text, 0) })
)

// sides has a count for each rank of a pair.
type sides [2]int

func parseSides(text string, senders int) (sides, error) {
	both := strings.TrimSpace(text)
	lone := !strings.Contains(both, ":")
	if lone {
		both = "1:" + both
	}
	a, b, ok := parseCounts(both)
	if !ok || max(a, b) > mpi.MostThreads {
		return sides{}, fmt.Errorf("%q is neither RECEIVERS nor SENDERS:RECEIVERS, each from 1 to %d", text, mpi.MostThreads)
	}
	if lone {
		a = senders
	}
	return sides{a, b}, nil
}

func joinForThreads(s job.Site, _ []bench.Args) (job.Job, error) { return job.JoinMPIForThreads(s) }

// mostThreads is 1 in a test without threads.
func (s *sweep) mostThreads() int { return max(1, s.threads[0], s.threads[1]) }

// placeThreadsAll chooses the CPUs of the loop's threads, and warns if they share any.
func (s *sweep) placeThreadsAll() error {
	var refusal error
	if !s.library.Threads {
		refusal = fmt.Errorf("mpi_%s needs MPI_THREAD_MULTIPLE, and the library does not give it: %s", s.name, s.library.Version)
	}
	if err := s.Run.All.Agree(refusal); err != nil {
		return err
	}
	team, err := s.Run.All.Place(measure.Exactly(s.threads[s.Rank]))
	if err != nil {
		return err
	}
	defer team.Stop()
	s.cpus = make([]int32, team.Size())
	return s.Run.All.Agree(team.Try(func(thread int) error {
		mask, err := machine.Affinity()
		if s.cpus[thread] = -1; len(mask) == 1 && !measure.Pin.Get(s.Run).None {
			s.cpus[thread] = int32(mask[0])
		}
		return err
	}))
}

// besideForksAll does the work while this rank has idle children.
func (s *sweep) besideForksAll(work func() error) error {
	s.Run.Phase("forking")
	end, err := cgo.ForkIdle(forkCounts.Get(s.Run)[s.Rank])
	s.Run.Must(err)
	return cmp.Or(work(), s.Run.All.Agree(end()))
}

func (t *test) printSides(s *bench.Sheet, first *record.Result) {
	if t.threaded {
		n, _ := threadCounts.Parse(first.Params[threadCounts.Name].String())
		s.Printf("# Number of Sender threads: %d \n# Number of Receiver threads: %d\n", n[0], n[1])
	}
	if t.forks {
		n, _ := forkCounts.Parse(first.Params[forkCounts.Name].String())
		s.Printf("# Number of forked processes in sender: %d\n# Number of forked processes in receiver: %d\n", n[0], n[1])
	}
}
