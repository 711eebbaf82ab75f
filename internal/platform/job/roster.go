package job

import (
	"encoding/json"
	"slices"

	"gobench/internal/platform/machine"
	"gobench/internal/results/record"
)

// Position is where a rank stands in the job.
type Position struct {
	// Host and Type number the hosts and the kinds of hardware, in order of their first ranks.
	Host, Type int
	// LocalRank counts the LocalSize ranks of the host.
	LocalRank, LocalSize int
	// Sharer counts the Sharers, the ranks of the host that were given the same CPU mask.
	Sharer, Sharers int
}

// Roster says who runs where.
type Roster struct {
	Position // this rank's
	Mask     []int
	// Hosts and Types count the job's hosts and kinds of hardware.
	Hosts, Types int
	// Inventory is that of this host, on its first rank only.
	Inventory *record.Inventory

	// The rest is on rank 0 only.
	Positions []Position // by rank
	HostNames []string
	Nodes     []record.Node
	Places    []*record.RankPlace // by rank, pointing into Nodes
	// PlacesChanged is set by whoever changes a place, and cleared once the record has the change.
	PlacesChanged bool
}

// rankMask is what each rank sends to rank 0.
type rankMask struct{ Host, Mask string }

// description is sent by the first rank of each host.
type description struct {
	Node       record.Node
	Memory     int64
	NUMAMemory []int64
}

// CollectHosts works out the roster, given the CPUs that this rank may use. It is collective. A host's first rank
// calls inventory, unless that is nil.
func CollectHosts(g *Group, mask []int, inventory func() *record.Inventory) *Roster {
	m := machine.Here()
	r := &Roster{Mask: mask}
	ranks := Gather(g, rankMask{m.Host, machine.FormatList(mask)})
	r.number(ranks)

	// Arrays travel in a fifth of the space that structs would take.
	var numbers [][5]int
	for _, p := range r.Positions {
		numbers = append(numbers, [5]int{p.Host, p.LocalRank, p.LocalSize, p.Sharer, p.Sharers})
	}
	n := FromRankZero(g, numbers)[g.Rank]
	r.Position = Position{Host: n[0], LocalRank: n[1], LocalSize: n[2], Sharer: n[3], Sharers: n[4]}

	var mine *description
	if r.LocalRank == 0 {
		if inventory != nil {
			r.Inventory = inventory()
		}
		mine = &description{m.Node, m.Memory, m.DomainMemory()}
		mine.Node.Inventory = r.Inventory
	}
	types := FromRankZero(g, r.fold(ranks, Gather(g, mine)))
	r.Hosts, r.Types, r.Type = len(types), slices.Max(types)+1, types[r.Host]
	return r
}

// number gives every rank its Position, but for the Type.
func (r *Roster) number(ranks []rankMask) {
	hosts, onHost, onMask := map[string]int{}, map[string]int{}, map[rankMask]int{}
	for _, a := range ranks {
		if onHost[a.Host] == 0 {
			hosts[a.Host] = len(r.HostNames)
			r.HostNames = append(r.HostNames, a.Host)
		}
		r.Positions = append(r.Positions, Position{Host: hosts[a.Host], LocalRank: onHost[a.Host], Sharer: onMask[a]})
		onHost[a.Host]++
		onMask[a]++
	}
	for rank, a := range ranks {
		r.Positions[rank].LocalSize, r.Positions[rank].Sharers = onHost[a.Host], onMask[a]
	}
}

// fold builds Nodes and Places, with identical nodes together, and returns each host's type.
func (r *Roster) fold(ranks []rankMask, descriptions []*description) []int {
	types, places := make([]int, len(r.HostNames)), make([][]record.RankPlace, len(r.HostNames))
	typeOf, nodeOf := map[string]int{}, map[string]int{}
	for rank, p := range r.Positions {
		if d := descriptions[rank]; d != nil {
			hardware, _ := json.Marshal(d.Node.Hardware) // plain data, which always encodes
			whole, _ := json.Marshal(d.Node)
			types[p.Host] = ordinal(typeOf, string(hardware))
			n := ordinal(nodeOf, string(whole))
			if n == len(r.Nodes) {
				r.Nodes = append(r.Nodes, d.Node)
			}
			places[p.Host] = make([]record.RankPlace, p.LocalSize)
			r.Nodes[n].Hosts = append(r.Nodes[n].Hosts, record.Host{Name: ranks[rank].Host, Memory: d.Memory, NUMAMemory: d.NUMAMemory, Ranks: places[p.Host]})
		}
		place := &places[p.Host][p.LocalRank]
		*place = record.RankPlace{Rank: rank, Mask: ranks[rank].Mask}
		r.Places = append(r.Places, place)
		r.Positions[rank].Type = types[p.Host]
	}
	return types
}

// ordinal numbers keys in the order in which they are first seen.
func ordinal(seen map[string]int, key string) int {
	if _, ok := seen[key]; !ok {
		seen[key] = len(seen)
	}
	return seen[key]
}

// HostOf names the host of a rank. It is for rank 0.
func (r *Roster) HostOf(rank int) string { return r.HostNames[r.Positions[rank].Host] }
