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
var MemNode = bench.Checked(bench.Param{
	Name: "mem_node",
	Help: "a NUMA node for the arrays, or interleave (default: that of the thread that uses them)",
}, func(text string) error {
	if n, err := strconv.Atoi(text); text != "interleave" && (err != nil || n < 0) {
		return fmt.Errorf("%q is neither the number of a NUMA node nor interleave", text)
	}
	return nil
})

// domains returns the NUMA nodes that --mem-node means on this host.
func (r *Run) domains() ([]int, error) {
	text := MemNode.Get(r)
	if text == "" {
		return nil, nil
	}
	have := machine.Here().MemoryDomains()
	if len(have) == 0 {
		return nil, errors.New("--mem-node cannot be used: the system shows no NUMA nodes")
	}
	if text == "interleave" {
		return machine.Here().InterleaveDomains(), nil
	}
	if id, _ := strconv.Atoi(text); slices.Contains(have, id) {
		return []int{id}, nil
	}
	return nil, usagef("--mem-node %s: the NUMA nodes with memory are %s", text, machine.FormatList(have))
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

// Reserve refuses, on all ranks together, if the bytes that each is about to allocate do not fit its
// node, its NUMA nodes, its cgroup or its address space. The advice says how to ask for less.
func (ranks AllRanks) Reserve(bytes int64, advice string) error {
	loads, err := ranks.loads(bytes)
	if err != nil {
		return err
	}
	for _, l := range loads {
		if l.bytes > float64(l.Free) {
			who := fmt.Sprintf("rank %d on %s needs", l.first, l.host)
			if l.ranks > 1 {
				who = fmt.Sprintf("%d ranks on %s need", l.ranks, l.host)
			}
			err = fmt.Errorf("not enough memory: %s %s, and %s are free in %s; %s",
				who, number.FormatSize(int64(min(l.bytes, 1<<63-1024))), number.FormatSize(l.Free), l.Name, advice)
			break
		}
	}
	return ranks.Agree(err)
}

// Room returns the bytes that every rank could allocate at once. It is collective.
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
// It is collective.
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
