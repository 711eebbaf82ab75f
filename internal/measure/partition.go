package measure

import (
	"gobench/internal/platform/job"
	"gobench/internal/platform/machine"
)

const (
	// CacheMultiple is STREAM's rule: an array should be this many times the caches.
	CacheMultiple = 4
	// leastBeyondCache is STREAM's own default size, 10 million elements, for a node with a small or
	// unknown cache.
	leastBeyondCache = 80e6
)

// Partition is a rank's N elements of an array that is spread over the job.
type Partition struct{ Total, First, N int64 }

// Split gives each rank the same number of elements, and the remainder to the last.
func Split(total int64, rank, ranks int) Partition {
	each := total / int64(ranks)
	s := Partition{Total: total, First: each * int64(rank), N: each}
	if rank == ranks-1 {
		s.N = total - s.First
	}
	return s
}

// NodeBeyondCache returns the bytes with which an array outgrows the caches of this node.
func NodeBeyondCache() int64 {
	return max(CacheMultiple*machine.Here().CacheBytes(), leastBeyondCache)
}

// BeyondCache returns the bytes for each rank, in whole MiB, with which an array outgrows the caches
// of every node.
func (ranks AllRanks) BeyondCache() int64 {
	r := ranks.run
	const mebibyte = 1 << 20
	mebibytes := (NodeBeyondCache()-1)/int64(r.LocalSize)/mebibyte + 1
	return int64(ranks.Combine(float64(mebibytes), job.Max)) * mebibyte
}
