package measure

import (
	"math"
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
		best = candidates[ranks.fastest(passes)]
	}
	return best
}

// fastest returns which pass takes the least time. All ranks try them at once, as they will run them, and those of
// one hardware type make one choice, by their slowest rank. Types may differ in their number of passes.
func (ranks AllRanks) fastest(passes []func()) int {
	// Each is tried twice, and more often until it has had the trial time.
	const leastRounds, mostRounds, trialTime = 2, 20, 20 * time.Millisecond
	r, n := ranks.run, len(passes)
	slots := int(ranks.Combine(float64(n), job.Max))
	if slots == 1 {
		return 0
	}
	best := slices.Repeat([]float64{math.Inf(1)}, n)
	times := make([]float64, r.Types*slots)
	for round, start := 0, Now(); round < mostRounds; round++ {
		if round >= leastRounds && ranks.Any(Now()-start > time.Duration(slots)*trialTime) {
			break
		}
		clear(times)
		mine := times[r.Type*slots:][:slots]
		for slot := range mine {
			ranks.Barrier()
			before := Now()
			passes[slot%n]()
			mine[slot] = (Now() - before).Seconds()
			r.Progress()
		}
		ranks.Reduce(times, job.Max)
		for slot, t := range mine {
			best[slot%n] = min(best[slot%n], t)
		}
	}
	return slices.Index(best, slices.Min(best))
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
