package stream

import (
	"gobench/internal/bench"
	"gobench/internal/fault"
	"gobench/internal/job"
	"gobench/internal/machine"
	"gobench/internal/number"
)

const (
	// cacheMultiple is STREAM's rule: an array should be this many times the caches.
	cacheMultiple = 4
	// leastDefault is STREAM's own default size, 10 million elements, for a node with a small or
	// unknown cache.
	leastDefault = 80e6
)

// share is a rank's part of each array.
type share struct{ total, first, n int64 }

// split gives each rank the same number of elements, and the remainder to the last.
func split(total int64, rank, ranks int) share {
	each := total / int64(ranks)
	s := share{total: total, first: each * int64(rank), n: each}
	if rank == ranks-1 {
		s.n = total - s.first
	}
	return s
}

// beyondCache returns the elements for each rank with which every node's arrays outgrow its caches.
func beyondCache(r *bench.Run) int64 {
	const mebibyte = 1 << 20
	bytes := max(cacheMultiple*machine.Here().LastLevelBytes(), leastDefault)
	mebibytes := (bytes-1)/int64(r.LocalSize)/mebibyte + 1
	return int64(r.Combine(float64(mebibytes), job.Max)) * mebibyte / 8
}

// size returns this rank's share. Unless the user has set the size, each rank takes `wanted` elements,
// or fewer if that would fill over four fifths of its room.
func size(r *bench.Run, wanted int64) (share, error) {
	total := r.Int(arraySize)
	switch {
	case r.Given(perRank):
		total = r.Int(perRank) / 8 * int64(r.Size)
	case !r.Given(arraySize):
		room, err := r.Room()
		if err != nil {
			return share{}, err
		}
		total = max(1, min(wanted, room/5*4/3/8)) * int64(r.Size)
	case total < int64(r.Size):
		return share{}, fault.Usagef("stream_array_size is the total over all ranks, so %d is too few for %s; --per-rank sets the size on each",
			total, number.Plural(r.Size, "rank"))
	}
	return split(total, r.Rank, r.Size), nil
}
