package stream

import (
	"gobench/internal/base/fault"
	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/measure/timed"
)

// lessMemory is the advice when the arrays do not fit.
const lessMemory = "lower --stream-array-size or --per-rank"

// size returns this rank's share. Unless the user has set the size, each array takes `wanted` bytes on
// each rank, or fewer if the three would fill over four fifths of its room.
func size(r *bench.Run, wanted int64, room func() (int64, error)) (bench.Share, error) {
	total := r.Int(arraySize)
	switch {
	case r.Given(timed.PerRank):
		total = r.Int(timed.PerRank) / 8 * int64(r.Size)
	case !r.Given(arraySize):
		free, err := room()
		if err != nil {
			return bench.Share{}, err
		}
		total = max(1, min(wanted, free/5*4/3)/8) * int64(r.Size)
	case total < int64(r.Size):
		return bench.Share{}, fault.Usagef("stream_array_size is the total over all ranks, so %d is too few for %s; --per-rank sets the size on each",
			total, number.Plural(r.Size, "rank"))
	}
	return bench.Split(total, r.Rank, r.Size), nil
}

// doubtSize warns of arrays that are too small beside the cache that a rank has.
func doubtSize(r *bench.Run, s bench.Share, cache int64) {
	if each := s.Total / int64(r.Size) * 8; each < bench.CacheMultiple*cache {
		r.Warnf("arrays of %s a rank may fit in cache; for memory bandwidth, use --per-rank %dMiB or more",
			number.FormatSize(each), (bench.CacheMultiple*cache-1)>>20+1)
	}
}
