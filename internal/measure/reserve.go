package measure

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/platform/job"
	"gobench/internal/platform/machine"
	"gobench/internal/platform/memory"
)

// MemNode is the parameter that Reserve, Room and Alloc read, if the benchmark lists it.
var MemNode = bench.Parsed(bench.Param{
	Name: "mem_node",
	Help: "a NUMA node for the arrays, or interleave (default: that of the thread that uses them)",
}, func(text string) (int, error) {
	if text == "interleave" {
		return interleave, nil
	}
	node, err := strconv.Atoi(text)
	if err != nil || node < 0 {
		return 0, fmt.Errorf("%q is neither the number of a NUMA node nor interleave", text)
	}
	return node, nil
})

// interleave is the value of MemNode that means all NUMA nodes with CPUs.
const interleave = -1

// domains returns the NUMA nodes that --mem-node means on this host.
func (r *Run) domains() ([]int, error) {
	if !r.Given(MemNode) {
		return nil, nil
	}
	node, have := MemNode.Get(r), machine.Here().MemoryDomains()
	if len(have) == 0 {
		return nil, errors.New("--mem-node cannot be used: the system shows no NUMA nodes")
	}
	if node == interleave {
		return machine.Here().InterleaveDomains(), nil
	}
	if slices.Contains(have, node) {
		return []int{node}, nil
	}
	return nil, usagef("--mem-node %d: the NUMA nodes with memory are %s", node, machine.FormatList(have))
}

// demand is what one rank wants, and what it draws on.
type demand struct {
	Bytes int64
	Pools []machine.Pool
}

// load is what the ranks of one host want from one pool.
type load struct {
	machine.Pool
	host         string
	ranks, first int
	bytes        float64 // a sum that could overflow an integer
}

// loads returns, on rank 0, the load on every pool of the job.
func (ranks AllRanks) loads(bytes int64) ([]*load, error) {
	r := ranks.run
	domains, err := r.domains()
	if err := ranks.Agree(err); err != nil {
		return nil, err
	}
	var all []*load
	shared := map[[2]string]*load{}
	for rank, d := range job.Gather(ranks.Group, demand{bytes, machine.Here().Pools(domains...)}) {
		for _, pool := range d.Pools {
			key := [2]string{r.HostOf(rank), pool.Name}
			l := shared[key]
			if l == nil || pool.Private {
				l = &load{Pool: pool, host: key[0], first: rank}
				shared[key], all = l, append(all, l)
			}
			l.ranks, l.bytes, l.Free = l.ranks+1, l.bytes+float64(d.Bytes), min(l.Free, pool.Free)
		}
	}
	return all, nil
}

// MemoryError says that what the ranks want does not fit. A caller with other flags may change its parts.
type MemoryError struct {
	Ranks  string // "rank 2 on " or "4 ranks on "; it may be left out
	Cause  string // "node7 needs 3 GiB, and 2 GiB are free in ..."
	Advice string // how to ask for less
}

func (e *MemoryError) Error() string {
	return "not enough memory: " + e.Ranks + e.Cause + "; " + e.Advice
}

// Reserve refuses, on all ranks together, if the bytes that each is about to allocate do not fit its
// node, its NUMA nodes, its cgroup or its address space. The error is then a *MemoryError with that advice.
func (ranks AllRanks) Reserve(bytes int64, advice string) error {
	loads, err := ranks.loads(bytes)
	if err != nil {
		return err
	}
	full := slices.IndexFunc(loads, func(l *load) bool { return l.bytes > float64(l.Free) })
	if !ranks.Any(full >= 0) {
		return nil
	}
	lack := &MemoryError{Advice: advice}
	if full >= 0 {
		l, verb := loads[full], "needs"
		lack.Ranks = fmt.Sprintf("rank %d on ", l.first)
		if l.ranks > 1 {
			lack.Ranks, verb = fmt.Sprintf("%d ranks on ", l.ranks), "need"
		}
		lack.Cause = fmt.Sprintf("%s %s %s, and %s are free in %s", l.host, verb, number.FormatSize(int64(min(l.bytes, 1<<63-1024))), number.FormatSize(l.Free), l.Name)
	}
	return job.FromRankZero(ranks.Group, lack)
}

// Room returns the bytes that every rank could allocate at once.
func (ranks AllRanks) Room() (int64, error) {
	loads, err := ranks.loads(0)
	if err != nil {
		return 0, err
	}
	room := int64(math.MaxInt64)
	for _, l := range loads {
		room = min(room, l.Free/int64(l.ranks))
	}
	return job.FromRankZero(ranks.Group, room), nil
}

// Alloc reserves and maps a block in huge pages, where --mem-node says. Call PlacePages next.
func (ranks AllRanks) Alloc(bytes int64, advice string) (*memory.Block, error) {
	r := ranks.run
	if err := ranks.Reserve(memory.Footprint(bytes), advice); err != nil {
		return nil, err
	}
	domains, _ := r.domains() // Reserve has checked them
	block, err := memory.Alloc(bytes, memory.Policy{Domains: domains})
	if err := ranks.Agree(err); err != nil {
		if block != nil {
			block.Free()
		}
		return nil, err
	}
	return block, nil
}
