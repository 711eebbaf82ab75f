package machine

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"gobench/internal/results/record"
)

// Cache is one data or unified cache.
type Cache struct {
	Level int
	ID    int // the lowest CPU that shares it
	Bytes int64
}

func (m *Machine) readCaches(online []int) {
	type seenKey struct {
		index string
		cpu   int
	}
	seen, counts := map[seenKey]bool{}, map[record.Cache]int{}
	for _, id := range online {
		dirs, _ := fs.Glob(m.files, fmt.Sprintf("%s/cpu%d/cache/index*", cpuFolder, id))
		for _, dir := range dirs {
			if seen[seenKey{path.Base(dir), id}] || m.files.text(dir+"/type") == "Instruction" {
				continue
			}
			c := record.Cache{
				Level: int(m.files.number(dir + "/level")), Bytes: m.files.number(dir + "/size"),
				Line: int(m.files.number(dir + "/coherency_line_size")),
			}
			if c.Bytes == 0 {
				continue
			}
			counts[c]++
			for _, sharer := range m.files.list(dir + "/shared_cpu_list") {
				seen[seenKey{path.Base(dir), sharer}] = true
				m.caches[sharer] = append(m.caches[sharer], Cache{c.Level, id, c.Bytes})
			}
		}
	}
	for id, cpu := range m.cpus {
		if own := m.caches[id]; len(own) > 0 {
			slices.SortFunc(own, func(a, b Cache) int { return cmp.Compare(a.Level, b.Level) })
			cpu.Cache = own[len(own)-1].ID
			m.cpus[id] = cpu
		}
	}
	m.Caches = []record.Cache{}
	for c, n := range counts {
		c.Count = n
		m.Caches = append(m.Caches, c)
	}
	slices.SortFunc(m.Caches, func(a, b record.Cache) int {
		return cmp.Or(cmp.Compare(a.Level, b.Level), cmp.Compare(a.Bytes, b.Bytes))
	})
}

// cachesOf returns a CPU's caches. Where the system does not tell who shares them, a level with one for
// each core counts as private, and any other as a single cache of the whole node.
func (m *Machine) cachesOf(id int) []Cache {
	if own := m.caches[id]; len(own) > 0 {
		return own
	}
	var guessed []Cache
	for _, c := range m.Caches {
		if c.Count == m.Cores {
			guessed = append(guessed, Cache{c.Level, m.CPU(id).Core, c.Bytes})
		} else {
			guessed = append(guessed, Cache{c.Level, 0, c.Bytes * int64(c.Count)})
		}
	}
	return guessed
}

// LineBytes returns the longest cache line, and at least 64.
func (m *Machine) LineBytes() int {
	line := 64
	for _, c := range m.Caches {
		line = max(line, c.Line)
	}
	return line
}

// OuterCaches returns the caches from L2 on that some CPUs use, each once.
func (m *Machine) OuterCaches(cpus []int) (caches []Cache) {
	seen := map[Cache]bool{}
	for _, id := range cpus {
		for _, c := range m.cachesOf(id) {
			if c.Level >= 2 && !seen[c] {
				seen[c] = true
				caches = append(caches, c)
			}
		}
	}
	return caches
}

// CacheBytesOf returns how much data threads on some CPUs can keep in cache: CacheBytes, for a part of the node.
func (m *Machine) CacheBytesOf(cpus []int) (bytes int64) {
	for _, c := range m.OuterCaches(cpus) {
		bytes += c.Bytes
	}
	return bytes
}
