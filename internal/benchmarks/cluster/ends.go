package cluster

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/platform/machine"
)

// mostLanes is how many ranks of a host are ends of links in a check.
const mostLanes = 8

// adapterVariables are those by which a wrapper gives each rank its own adapter.
var adapterVariables = []string{
	"UCX_NET_DEVICES", "OMPI_MCA_btl_tcp_if_include", "OMPI_MCA_btl_openib_if_include", "FI_TCP_IFACE", "FI_VERBS_IFACE",
	"FI_CXI_DEVICE_NAME", "FI_OPX_HFI_SELECT", "HFI_UNIT", "PSM3_NIC", "MV2_IBA_HCA",
}

// seat is what decides which adapter a library gives to a rank, apart from its number.
type seat struct {
	Domain   int
	Adapters string `json:",omitempty"`
}

func seatOf(cpus []int) seat {
	var s seat
	if len(cpus) > 0 {
		s.Domain = machine.Here().CPU(cpus[0]).Domain
	}
	for _, name := range adapterVariables {
		s.Adapters += os.Getenv(name) + " "
	}
	s.Adapters = strings.TrimSpace(s.Adapters)
	return s
}

// chooseEnds returns up to most of a host's ranks, as indices of their seats, the first rank first. Each kind of seat gets
// an end before any gets another.
func chooseEnds(seats []seat, most int) (ends []int) {
	var kinds []seat
	ranks := map[seat][]int{}
	for i, s := range seats {
		if ranks[s] == nil {
			kinds = append(kinds, s)
		}
		ranks[s] = append(ranks[s], i)
	}
	var turns []seat
	count := map[seat]int{}
	for i := 0; len(turns) < min(most, len(seats)); i++ {
		if s := kinds[i%len(kinds)]; count[s] < len(ranks[s]) {
			turns = append(turns, s)
			count[s]++
		}
	}
	for s, n := range count {
		ranks[s] = spreadOver(ranks[s], n)
	}
	for _, s := range turns {
		ends, ranks[s] = append(ends, ranks[s][0]), ranks[s][1:]
	}
	return ends
}

// spreadOver picks n of some ranks. Libraries deal adapters out to ranks in blocks or in turn, so it takes one
// from each of n blocks, and where it can at a place modulo n that no other has.
func spreadOver(ranks []int, n int) (picked []int) {
	used := make([]bool, n)
	for block := range n {
		at := block * len(ranks) / n
		for used[at%n] && at+1 < (block+1)*len(ranks)/n {
			at++
		}
		picked, used[at%n] = append(picked, ranks[at]), true
	}
	return picked
}

// lanes are the ranks that are ends of links, by lane and then by host. Only one lane is measured at a time, so that each
// end has its host's adapters to itself.
type lanes struct {
	Ranks [][]int
	// The rest is on rank 0 only.
	names   []string // by end
	domains [][]int  // like Ranks
}

// chooseLanesAll gives each host up to most ends. One with fewer than another repeats them.
func chooseLanesAll(r *measure.Run, cpus []int, most int) lanes {
	l := lanes{names: r.HostNames}
	seats := job.Gather(r.All.Group, seatOf(cpus))
	ranks, local := make([][]int, len(r.HostNames)), make([][]seat, len(r.HostNames))
	count := 0
	for rank, at := range r.Positions {
		ranks[at.Host], local[at.Host] = append(ranks[at.Host], rank), append(local[at.Host], seats[rank])
		count = max(count, min(most, at.LocalSize))
	}
	l.Ranks, l.domains = make([][]int, count), make([][]int, count)
	for host := range ranks {
		ends := chooseEnds(local[host], most)
		for lane := range count {
			i := ends[lane%len(ends)]
			l.Ranks[lane], l.domains[lane] = append(l.Ranks[lane], ranks[host][i]), append(l.domains[lane], local[host][i].Domain)
		}
	}
	return job.FromRankZero(r.All.Group, l)
}

// laneOfAllRanks makes one lane, in which every rank is an end.
func laneOfAllRanks(r *measure.Run) lanes {
	l := lanes{Ranks: make([][]int, 1)}
	for rank := range r.Size {
		l.Ranks[0] = append(l.Ranks[0], rank)
	}
	for rank := range r.Positions {
		l.names = append(l.names, rankName(r, rank))
	}
	return l
}

func rankName(r *measure.Run, rank int) string { return fmt.Sprintf("%s:%d", r.HostOf(rank), rank) }

func (l lanes) has(rank int) bool {
	return slices.ContainsFunc(l.Ranks, func(ranks []int) bool { return slices.Contains(ranks, rank) })
}
