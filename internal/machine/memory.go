package machine

import (
	"fmt"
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
}

// Pools returns every limit on what this process can allocate now: the node's available memory, its
// cgroups and its address space.
func (m *Machine) Pools() []Pool {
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
	return pools
}

// DomainPool returns the memory of one NUMA node, counting file cache as free.
func (m *Machine) DomainPool(id int) Pool {
	info := m.files.text(fmt.Sprintf("%s/node%d/meminfo", nodeFolder, id))
	return Pool{
		Name: fmt.Sprintf("NUMA node %d", id),
		Free: kibibytes(info, "MemFree:") + kibibytes(info, "Active(file):") + kibibytes(info, "Inactive(file):"),
	}
}

// MemoryDomains lists the NUMA nodes that have memory.
func (m *Machine) MemoryDomains() []int { return m.files.list(nodeFolder + "/has_memory") }

// HugeBytes returns how much of this process's memory is in transparent huge pages.
func (m *Machine) HugeBytes() int64 {
	return kibibytes(m.files.text("proc/self/smaps_rollup"), "AnonHugePages:")
}
