// Package memsys measures the memory system of whole hosts: latency under load, and each pair of NUMA nodes.
// The threads of all ranks on a host work together. One follows pointers, and others stream over arrays.
package memsys

import (
	"errors"
	"slices"

	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/platform/machine"
)

var (
	threads   = measure.Threads.With(func(p *bench.Param) { p.Help = "threads in each rank (default: one for each of its cores)" })
	perThread = bench.Size(bench.Param{
		Name: "per_thread", Min: 64 << 10, Max: 1 << 40,
		Help: "bytes that each thread works on (default: 8 times the caches that the threads use, shared among them)",
	})
)

// Benchmarks returns the family.
func Benchmarks() []*measure.Benchmark { return []*measure.Benchmark{loadedLatency(), numaMatrix()} }

// setup is a rank with its pinned threads, and what it knows of the others.
type setup struct {
	run  *measure.Run
	team *measure.Placement
	// hosts has the CPU of each thread of each host, in order of their ranks. This rank's begin at hosts[run.Host][first].
	hosts [][]int
	first int
}

// onHosts adds what the family's benchmarks have in common.
func onHosts(d bench.Declaration, run func(*setup) error) *measure.Benchmark {
	d.Params = append(d.Params, bench.List(perThread, measure.ISA, measure.NTest, threads, measure.Pin)...)
	d.Check = func(a bench.Args) error {
		if measure.Pin.Get(a).None {
			return errors.New("--pin none: this benchmark must know the CPU of each thread")
		}
		return nil
	}
	return &measure.Benchmark{Declaration: d, Join: measure.MPIIfLaunched, Run: func(r *measure.Run) error {
		if r.Types > 1 {
			return fault.Usagef("the hosts have %d kinds of hardware, which one table cannot describe; launch on each kind by itself", r.Types)
		}
		team, err := r.All.Place(measure.Exactly(threadCount(r)))
		if err != nil {
			return err
		}
		defer team.Stop()
		s := &setup{run: r, team: team}
		s.collectCPUs()
		return run(s)
	}}
}

// threadCount takes all of a rank's cores, also under a launcher. OMP_NUM_THREADS has no say: many sites
// set it to 1 for every job, and one thread can neither load a memory system nor reach all NUMA nodes.
func threadCount(r *measure.Run) int {
	if r.Given(threads) {
		return int(threads.Get(r))
	}
	if list := measure.Pin.Get(r).CPUs; list != nil {
		return max(1, len(list)/r.LocalSize)
	}
	return max(1, machine.Here().CoresIn(r.Mask)/r.Sharers)
}

// collectCPUs is collective.
func (s *setup) collectCPUs() {
	mine := make([]int, s.team.Size())
	s.run.Must(s.team.Try(func(worker int) error {
		mask, err := machine.Affinity()
		if err == nil {
			mine[worker] = mask[0]
		}
		return err
	}))
	hosts, firsts := make([][]int, s.run.Hosts), make([]int, s.run.Size)
	for rank, cpus := range job.Gather(s.run.All.Group, mine) {
		host := s.run.Positions[rank].Host
		firsts[rank], hosts[host] = len(hosts[host]), append(hosts[host], cpus...)
	}
	s.hosts, s.first = job.FromRankZero(s.run.All.Group, hosts), job.FromRankZero(s.run.All.Group, firsts)[s.run.Rank]
	if slices.ContainsFunc(s.hosts, func(cpus []int) bool { return len(cpus) != len(s.hosts[0]) }) {
		s.run.Warnf("the hosts run different numbers of threads, and the figures are the slowest host's; give each the same cores")
	}
}
