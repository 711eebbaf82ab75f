package measure

import (
	"slices"
	"time"

	"gobench/internal/bench"
	"gobench/internal/platform/memory"
	"gobench/internal/results/record"
)

// The parameters that Measure reads, with TPBench's names and defaults.
var (
	NTest = bench.Count(bench.Param{Name: "ntest", Default: "10", Min: 1, Max: 100_000, Help: "samples to take"})
	TWarm = bench.Count(bench.Param{Name: "twarm", Default: "1", Max: 600_000, Help: "milliseconds of warm-up"})
)

// PerRank is the size of arrays, given so that it need not change with the number of ranks.
var PerRank = bench.Size(bench.Param{Name: "per_rank", Multiple: 8, Min: 8, Max: 1 << 44, Help: "bytes in each array on each rank, such as 512MiB"})

// Partition is a rank's N elements of an array that is spread over the job.
type Partition struct{ Total, First, N int64 }

// Split gives each rank the same number of elements, and the remainder to the last.
func Split(total int64, rank, ranks int) Partition {
	each := total / int64(ranks)
	s := Partition{Total: total, First: each * int64(rank), N: each}
	if rank == ranks-1 {
		s.N = total - s.First
	}
	return s
}

// OnThreads makes a benchmark that runs on the pinned threads of one process or of MPI ranks. It adds
// the parameters for those and NTest, and KernelTable unless there is a table.
func OnThreads(d bench.Declaration, threading Threading, run func(*Run, *Placement) error) *Benchmark {
	d.Params = slices.Concat(d.Params, bench.List(NTest, threading.Param(), Pin, MemNode))
	if d.Table.Row == nil {
		d.Table = KernelTable
	}
	return &Benchmark{Declaration: d, Join: MPIIfLaunched, Run: func(r *Run) error {
		p, err := r.All.Place(threading)
		if err != nil {
			return err
		}
		defer p.Stop()
		return run(r, p)
	}}
}

// Each returns a Series.Run in which the threads make their passes without waiting for each other.
func (p *Placement) Each(work func(worker, passes int)) func(passes int) {
	var count int
	do := func(worker int) { work(worker, count) }
	return func(passes int) {
		count = passes
		p.Do(do)
	}
}

// AllocPerThread allocates that many bytes for each thread, on its NUMA node. A thread's bytes begin at
// its number times the stride.
func (ranks AllRanks) AllocPerThread(p *Placement, bytes int64, advice string) (block *memory.Block, stride int, err error) {
	const beyondAnyMachine = 1 << 60
	stride = (int(max(bytes, 1)) + memory.Alignment - 1) / memory.Alignment * memory.Alignment
	block, err = ranks.Alloc(int64(min(float64(stride)*float64(p.Size()), beyondAnyMachine)), advice)
	if err == nil {
		ranks.PlacePages(p, block, Every(stride))
	}
	return block, stride, err
}

// Measure warms a series up for twarm, takes ntest samples by the rule BetweenBarriers, and checks its data.
// The result is complete on rank 0, for Emit.
func (ranks AllRanks) Measure(p *Placement, series Series) record.Result {
	res := ranks.MeasureInTurns(Plan{
		Threads: p, Count: int(NTest.Get(ranks.run)), WarmupTime: time.Duration(TWarm.Get(ranks.run)) * time.Millisecond,
		Advice: "give it more work, and each thread a core",
	}, series)[0]
	res.Info["threads"], res.Info["passes"] = record.Int(p.Size()), record.Int(max(1, res.Metrics[bench.Time.Name].Batch))
	return res
}
