package record

import "slices"

// Node describes one kind of node, with all the hosts that are alike in it.
type Node struct {
	Hardware
	Kernel    string `json:"kernel"`
	Governor  string `json:"governor,omitempty"`
	HugePages string `json:"transparent_huge_pages,omitempty"` // always, madvise or never
	Clock     string `json:"clock_source,omitempty"`
	// Inventory is nil in older records.
	Inventory *Inventory `json:"inventory,omitempty"`
	Hosts     []Host     `json:"hosts"`
}

// Hardware is what nodes of one type have in common.
type Hardware struct {
	Processor string   `json:"processor"`
	Arch      string   `json:"arch"`
	Sockets   int      `json:"sockets"`
	Cores     int      `json:"cores"`
	CPUs      int      `json:"cpus"`
	Features  []string `json:"features"`
	Caches    []Cache  `json:"caches"`
	NUMA      []NUMA   `json:"numa"`
}

// Cache is Count data or unified caches of one level and size.
type Cache struct {
	Level int   `json:"level"`
	Bytes int64 `json:"bytes"`
	Line  int   `json:"line"`
	Count int   `json:"count"`
}

// NUMA is one memory domain.
type NUMA struct {
	ID   int    `json:"id"`
	CPUs string `json:"cpus"` // a list such as "0-3,8"
}

// Host is one node and the ranks on it.
type Host struct {
	Name   string `json:"name"`
	Memory int64  `json:"memory"`
	// NUMAMemory has the bytes of each of Hardware.NUMA, if there are several.
	NUMAMemory []int64     `json:"numa_memory,omitempty"`
	Ranks      []RankPlace `json:"ranks"`
}

// RankPlace says where a rank ran, in the last point that placed it.
type RankPlace struct {
	Rank    int    `json:"rank"`
	Mask    string `json:"mask"`              // the CPUs that the launcher allowed
	Pinned  string `json:"pinned,omitempty"`  // the CPUs of its threads
	Sockets string `json:"sockets,omitempty"` // where those are
	// HugeBytes is how much of the rank's memory was in huge pages.
	HugeBytes int64 `json:"huge_page_bytes"`
	// MemoryNodes lists the NUMA nodes on which its arrays were found. RemoteBytes of them were on another node
	// than the thread that used them. Both come from a sample of the pages.
	MemoryNodes string `json:"memory_nodes,omitempty"`
	RemoteBytes int64  `json:"remote_bytes,omitempty"`
}

// CacheBytes returns how much data the node's caches can hold, or 0 if they are unknown. L2 counts with L3, because
// most L3 caches do not repeat what L2 holds, and the L2 caches of many cores may be several times larger.
func (h Hardware) CacheBytes() (bytes int64) {
	for _, c := range h.Caches {
		if c.Level >= 2 {
			bytes += c.Bytes * int64(c.Count)
		}
	}
	return bytes
}

// Hosts returns the hosts of all nodes.
func Hosts(nodes []Node) (hosts []Host) {
	for _, node := range nodes {
		hosts = append(hosts, node.Hosts...)
	}
	return hosts
}

// Locate returns the host and place of a rank, or zero values if the record lacks it.
func Locate(nodes []Node, rank int) (host string, place RankPlace) {
	for _, h := range Hosts(nodes) {
		if i := slices.IndexFunc(h.Ranks, func(p RankPlace) bool { return p.Rank == rank }); i >= 0 {
			return h.Name, h.Ranks[i]
		}
	}
	return "", RankPlace{}
}

// HostsByRank names the host of each rank.
func HostsByRank(nodes []Node) map[int]string {
	hosts := map[int]string{}
	for _, h := range Hosts(nodes) {
		for _, place := range h.Ranks {
			hosts[place.Rank] = h.Name
		}
	}
	return hosts
}
