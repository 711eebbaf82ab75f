package measure

import (
	"slices"
	"strconv"
	"time"

	"gobench/internal/platform/job"
	"gobench/kernels"
)

// Tune picks one of the open variants for data of that many bytes a rank, the same number on all ranks: first the kind of
// store, then the number of streams, then the instruction set. run returns a Series.Run for a variant.
func (ranks AllRanks) Tune(p *Placement, open []kernels.Variant, bytes int64, run func(kernels.Variant) func(passes int)) kernels.Variant {
	// Leave out what cannot win, unless nothing else is allowed.
	if first := open[0]; bytes/int64(p.Size()) <= ranks.FindCaches(p).Level(2) {
		open = slices.DeleteFunc(open, func(v kernels.Variant) bool { return v.NonTemporal != first.NonTemporal || v.Streams != first.Streams })
	}
	if !ranks.Any(len(open) > 1) {
		return open[0]
	}
	// A candidate inherits the caches from the one before, and the clock rate that wide vectors have
	// lowered. Where the first matters it gets several passes, and always time for the second to recover.
	const leastTrial = 2 * time.Millisecond
	passes := 1
	if bytes < 2*p.CacheShare {
		passes = 6
	}
	for trial := run(open[0]); ; passes *= 2 {
		before := Now()
		trial(passes)
		if ranks.Any(Now()-before >= leastTrial) {
			break
		}
	}
	pass := func(v kernels.Variant) func() {
		candidate := run(v)
		return func() { candidate(passes) }
	}
	return PickInStages(ranks, open, pass,
		func(v, best kernels.Variant) bool { return v.ISA == best.ISA && v.Streams == best.Streams },
		func(v, best kernels.Variant) bool { return v.ISA == best.ISA && v.NonTemporal == best.NonTemporal },
		func(v, best kernels.Variant) bool {
			return v.NonTemporal == best.NonTemporal && v.Streams == best.Streams
		},
	)
}

// PickInStages picks the variant whose pass is quickest. To try every combination of traits would take longer
// than the benchmark, so it begins with the first variant, and each stage compares the best so far with
// those that it selects.
func PickInStages[V comparable](ranks AllRanks, open []V, pass func(V) func(), stages ...func(v, best V) bool) V {
	best := open[0]
	for _, selects := range stages {
		var candidates []V
		var passes []func()
		for _, v := range open {
			if v == best || selects(v, best) {
				candidates, passes = append(candidates, v), append(passes, pass(v))
			}
		}
		best = candidates[ranks.Fastest(len(candidates), func(i int) { passes[i]() })]
	}
	return best
}

// LimitStreams cuts the open variants to one stream where some thread's part is too short for more, so that the record
// names what ran. shortest is the elements in the least part of an array that a thread of this rank has.
func (ranks AllRanks) LimitStreams(open []kernels.Variant, shortest int) (limited []kernels.Variant) {
	if ranks.Combine(float64(shortest), job.Min) >= kernels.LeastForStreams {
		return open
	}
	for _, v := range open {
		if v.Streams > 1 && Streams.Get(ranks.run) == strconv.Itoa(v.Streams) {
			ranks.run.Notef("--streams %d has no effect where a thread has under %d KiB of an array", v.Streams, kernels.LeastForStreams*8>>10)
		}
		v.Streams = 1
		if !slices.Contains(limited, v) {
			limited = append(limited, v)
		}
	}
	return limited
}
