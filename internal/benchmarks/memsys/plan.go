package memsys

import (
	"slices"

	"gobench/internal/platform/machine"
	"gobench/internal/platform/memory"
)

// role is what a thread does in a sample.
type role int

const (
	rests role = iota
	chases
	streams
)

// anyNode selects the CPUs of all NUMA nodes.
const anyNode = -1

// cast says which threads of a host work.
type cast struct {
	node            int // the NUMA node of their CPUs, or anyNode
	chaser, streams bool
}

// roles returns the role of each thread of a host, given their CPUs. The first one that may work is the chaser. It
// has its core to itself, since a stream on the core's other thread would take its caches and its fill buffers.
func (c cast) roles(m *machine.Machine, cpus []int) []role {
	roles, chaserCore := make([]role, len(cpus)), -1
	for i, id := range cpus {
		switch cpu := m.CPU(id); {
		case c.node != anyNode && cpu.Domain != c.node:
		case c.chaser && chaserCore < 0:
			roles[i], chaserCore = chases, cpu.Core
		case c.streams && cpu.Core != chaserCore:
			roles[i] = streams
		}
	}
	return roles
}

// having returns the CPUs of the threads that have a role.
func having(want role, roles []role, cpus []int) (chosen []int) {
	for i, cpu := range cpus {
		if roles[i] == want {
			chosen = append(chosen, cpu)
		}
	}
	return chosen
}

// cacheMultiple is twice STREAM's rule, which is for each of three arrays. Some caches keep all that fits of too
// large a working set, so at 4 times their size a quarter of the loads would still hit.
const cacheMultiple = 8

// bytesForEach returns the bytes for each of some threads with which they together outgrow their caches that many
// times. The least sizes are for a system that reports no caches, or leaves out the one that all cores share.
func bytesForEach(m *machine.Machine, cpus []int, multiple int64) int64 {
	const leastInAll, leastForEach = 32 << 20, 2 << 20 // of cache
	if len(cpus) == 0 {
		return 0
	}
	n := int64(len(cpus))
	return roundUp(multiple * max(m.CacheBytesOf(cpus), leastInAll, n*leastForEach) / n)
}

// roundUp keeps the memory of two threads in different huge pages.
func roundUp(bytes int64) int64 {
	return (bytes + memory.Alignment - 1) / memory.Alignment * memory.Alignment
}

// cpuNodes returns the NUMA nodes on which some host has a thread.
func cpuNodes(m *machine.Machine, hosts [][]int) (nodes []int) {
	for _, cpus := range hosts {
		for _, cpu := range cpus {
			if node := m.CPU(cpu).Domain; !slices.Contains(nodes, node) {
				nodes = append(nodes, node)
			}
		}
	}
	return slices.Sorted(slices.Values(nodes))
}

// memoryNodes returns the NUMA nodes that have memory. A kernel without NUMA has all of it in node 0.
func memoryNodes(m *machine.Machine) []int {
	if nodes := m.MemoryDomains(); len(nodes) > 0 {
		return nodes
	}
	return []int{0}
}

// cpusOfNode returns all CPUs of a NUMA node, whether or not the job may use them.
func cpusOfNode(m *machine.Machine, node int) (cpus []int) {
	for _, n := range m.NUMA {
		if n.ID == node {
			cpus, _ = machine.ParseList(n.CPUs) // an empty list is an error, and gives none
		}
	}
	return cpus
}
