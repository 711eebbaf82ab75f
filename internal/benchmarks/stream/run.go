package stream

import (
	"time"

	"gobench/internal/base/fault"
	"gobench/internal/base/number"
	"gobench/internal/measure"
	"gobench/internal/results/record"
)

func run(r *measure.Run) error {
	if onGPU(r.Args) {
		return runGPU(r)
	}
	return runCPU(r)
}

func warmupTime(r *measure.Run) time.Duration { return time.Duration(twarm.Get(r)) * time.Millisecond }

// measureSteps times a series for each step, in turns. The caller has set the plan's Threads, Rule and WarmupTime.
// verify checks every element after some rounds since fill.
func measureSteps(r *measure.Run, share measure.Partition, plan measure.Plan, all []measure.Series, fill func(), verify func(rounds int64) error) []record.Result {
	plan.Count, plan.Discard, plan.CheckEvery = int(ntest.Get(r)), 1, roundsPerCheck
	plan.LoopTime = true
	plan.Advice = "use larger arrays, and a core for each rank"
	for i, st := range steps {
		s := &all[i]
		s.Name, s.Bytes, s.Batch, s.SkipWarmup = st.Name(), float64(st.Bytes(share.N)), 1, i != triad
	}
	all[0].Reset, all[triad].Check = fill, verify
	results := r.All.MeasureInTurns(plan, all...)
	for i := range results {
		results[i].Params = record.Values{arraySize.Name: record.Int(share.Total)}
	}
	return results
}

// lessMemory is the advice when the arrays do not fit.
const lessMemory = "lower --stream-array-size or --per-rank"

// size returns this rank's share. Unless the user has set the size, each array takes `wanted` bytes on
// each rank, or fewer if the three would fill over four fifths of its room.
func size(r *measure.Run, wanted int64, room func() (int64, error)) (measure.Partition, error) {
	total := arraySize.Get(r)
	switch {
	case r.Given(measure.PerRank):
		total = measure.PerRank.Get(r) / 8 * int64(r.Size)
	case !r.Given(arraySize):
		free, err := room()
		if err != nil {
			return measure.Partition{}, err
		}
		total = max(1, min(wanted, free/5*4/3)/8) * int64(r.Size)
	case total < int64(r.Size):
		return measure.Partition{}, fault.Usagef("stream_array_size is the total over all ranks, so %d is too few for %s; --per-rank sets the size on each",
			total, number.Plural(r.Size, "rank"))
	}
	return measure.Split(total, r.Rank, r.Size), nil
}

// warnOfCache warns of arrays that are too small beside the cache that a rank has.
func warnOfCache(r *measure.Run, s measure.Partition, cache int64) {
	if each := s.Total / int64(r.Size) * 8; each < measure.CacheMultiple*cache {
		r.Warnf("%s", r.CacheWarningf("arrays of %s a rank may fit in cache; for memory bandwidth, use --per-rank %dMiB or more",
			number.FormatSize(each), (measure.CacheMultiple*cache-1)>>20+1))
	}
}
