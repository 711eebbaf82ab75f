package machine

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Pool is a supply of memory that allocations draw on.
type Pool struct {
	// Name completes "N bytes are free in …". Ranks on one host that give the same name share the pool.
	Name string
	Free int64
	// Private pools are not shared with any other rank.
	Private bool `json:",omitempty"`
	// Partial pools are a part of the node's memory, and other ranks may have other parts.
	Partial bool `json:",omitempty"`
}

// Pools returns every limit on what this process can allocate now: the node's available memory, its
// cgroups, its address space and the NUMA nodes that it is confined to. Any NUMA nodes that are given
// take the place of the process's memory policy.
func (m *Machine) Pools(domains ...int) []Pool {
	var pools []Pool
	if free := kibibytes(m.files.text("proc/meminfo"), "MemAvailable:"); free > 0 {
		pools = append(pools, Pool{Name: "the node's memory", Free: free})
	}
	pools = append(pools, m.cgroupPools()...)
	soft, _, _ := strings.Cut(field(m.files.text("proc/self/limits"), "Max address space"), " ")
	if limit, err := strconv.ParseInt(soft, 10, 64); err == nil {
		used := kibibytes(m.files.text("proc/self/status"), "VmSize:")
		pools = append(pools, Pool{Name: "the address space (ulimit -v)", Free: max(0, limit-used), Private: true})
	}
	if domains == nil {
		domains = m.boundDomains()
	}
	if allowed, err := ParseList(field(m.files.text("proc/self/status"), "Mems_allowed_list:")); err == nil { // by its cpuset
		domains = slices.DeleteFunc(slices.Clone(domains), func(id int) bool { return !slices.Contains(allowed, id) })
	}
	if len(domains) > 0 && len(domains) < len(m.MemoryDomains()) {
		pools = append(pools, m.domainPool(domains))
	}
	return pools
}

// boundDomains returns the NUMA nodes of a binding policy, as numactl --membind and srun --mem-bind set.
// Under any other policy the kernel takes memory from all.
func (m *Machine) boundDomains() []int {
	// The first mapping is the program's, which has no policy of its own. To read on would count pages.
	var address, policy string
	if f, err := m.files.Open("proc/self/numa_maps"); err == nil {
		_, _ = fmt.Fscan(f, &address, &policy) // "bind:0-1", or "bind=static:0"
		_ = f.Close()
	}
	_, nodes, _ := strings.Cut(policy, ":")
	if bound, err := ParseList(nodes); err == nil && strings.HasPrefix(policy, "bind") {
		return bound
	}
	return m.MemoryDomains()
}

// domainPool returns the memory of some NUMA nodes, counting file cache as free.
func (m *Machine) domainPool(domains []int) Pool {
	pool := Pool{Name: "NUMA node " + FormatList(domains), Partial: true}
	if len(domains) > 1 {
		pool.Name = "NUMA nodes " + FormatList(domains)
	}
	for _, id := range domains {
		info := m.files.text(fmt.Sprintf("%s/node%d/meminfo", nodeFolder, id))
		pool.Free += kibibytes(info, "MemFree:") + kibibytes(info, "Active(file):") + kibibytes(info, "Inactive(file):")
	}
	return pool
}

// MemoryDomains lists the NUMA nodes that have memory.
func (m *Machine) MemoryDomains() []int { return m.files.list(nodeFolder + "/has_memory") }

// InterleaveDomains lists the NUMA nodes that have both memory and CPUs. The others are the memory of GPUs or of
// expansion cards. Where no node has both, it lists all that have memory.
func (m *Machine) InterleaveDomains() (domains []int) {
	for _, node := range m.NUMA {
		if node.CPUs != "" && slices.Contains(m.MemoryDomains(), node.ID) {
			domains = append(domains, node.ID)
		}
	}
	if domains == nil {
		return m.MemoryDomains()
	}
	return domains
}

// HugeBytes returns how much of this process's memory is in transparent huge pages.
func (m *Machine) HugeBytes() int64 {
	return kibibytes(m.files.text("proc/self/smaps_rollup"), "AnonHugePages:")
}
