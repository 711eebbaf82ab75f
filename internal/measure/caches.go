package measure

import (
	"fmt"
	"slices"

	"gobench/internal/platform/job"
	"gobench/internal/platform/machine"
)

// Caches are the bytes of each level, from L1 on, that every thread of the job can count on.
type Caches []int64

// FindCaches divides the caches among the threads, and takes the least share of any rank.
func (ranks AllRanks) FindCaches(p *Placement) (caches Caches) {
	const mostLevels = 4
	all, threads := machine.Here().Caches, ranks.run.LocalSize*p.Size()
	each := make([]float64, mostLevels)
	for _, c := range slices.Backward(all) { // the smaller of two kinds of core counts
		if c.Level < 1 || c.Level > mostLevels {
			continue
		}
		each[c.Level-1] = float64(c.Bytes) * float64(min(c.Count, threads)) / float64(threads)
		if c.Level > 1 && c.Level == all[len(all)-1].Level { // threads may crowd into some of these
			each[c.Level-1] = float64(p.LastLevelShare / int64(p.Size()))
		}
	}
	ranks.Reduce(each, job.Min)
	for _, bytes := range each {
		if bytes < 1 {
			break
		}
		caches = append(caches, int64(bytes))
	}
	return caches
}

// Level returns a thread's bytes of a level, counted from 1, or 0 where it is not known.
func (c Caches) Level(level int) int64 {
	if level > len(c) {
		return 0
	}
	return c[level-1]
}

// Fit names the first level that has room for a thread's bytes, if the caches are known. L3 has the room of L2
// besides its own, as in record.Hardware.CacheBytes.
func (c Caches) Fit(bytes int64) string {
	for i, room := range c {
		for inner := 1; inner < i; inner++ {
			room += c[inner]
		}
		if bytes <= room {
			return fmt.Sprint("L", i+1)
		}
	}
	if len(c) == 0 {
		return "-"
	}
	return "memory"
}

const (
	// CacheMultiple is STREAM's rule: an array should be this many times the caches.
	CacheMultiple = 4
	// leastBeyondCache is STREAM's own default size, 10 million elements, for a node with a small or
	// unknown cache.
	leastBeyondCache = 80e6
)

// NodeBeyondCache returns the bytes with which an array outgrows the caches of this node.
func NodeBeyondCache() int64 {
	return max(CacheMultiple*machine.Here().CacheBytes(), leastBeyondCache)
}

// BeyondCache returns the bytes for each rank, in whole MiB, with which an array outgrows the caches
// of every node.
func (ranks AllRanks) BeyondCache() int64 {
	const mebibyte = 1 << 20
	mebibytes := (NodeBeyondCache()-1)/int64(ranks.run.LocalSize)/mebibyte + 1
	return int64(ranks.Combine(float64(mebibytes), job.Max)) * mebibyte
}
