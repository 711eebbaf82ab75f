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
