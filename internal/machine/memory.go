package machine

import (
	"fmt"
	"path"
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

// cgroupLayout names the files of one version of the memory controller.
type cgroupLayout struct{ mount, limit, usage, statPrefix string }

var (
	cgroup1 = cgroupLayout{"sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"}
	cgroup2 = cgroupLayout{"sys/fs/cgroup", "memory.max", "memory.current", ""}
)

// cgroupPools walks from the process's cgroup to the root, since Slurm limits the job and not the
// task. In a container the inner folders are missing, and the root is the container's own.
func (m *Machine) cgroupPools() []Pool {
	var pools []Pool
	for line := range strings.Lines(m.files.text("proc/self/cgroup")) {
		parts := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(parts) != 3 {
			continue
		}
		layout := cgroup2
		if slices.Contains(strings.Split(parts[1], ","), "memory") {
			layout = cgroup1
		} else if parts[1] != "" {
			continue
		}
		for group := path.Join("/", parts[2]); ; group = path.Dir(group) {
			dir := path.Join(layout.mount, group) + "/"
			if limit := m.files.number(dir + layout.limit); limit > 0 && limit < 1<<62 {
				free, stat := limit-m.files.number(dir+layout.usage), m.files.text(dir+"memory.stat")
				for _, cache := range []string{"active_file ", "inactive_file "} {
					n, _ := strconv.ParseInt(field(stat, layout.statPrefix+cache), 10, 64)
					free += n
				}
				pools = append(pools, Pool{Name: "cgroup " + group, Free: max(0, free)})
			}
			if group == "/" {
				break
			}
		}
	}
	return pools
}
