package timed

import (
	"slices"
	"strconv"
	"time"

	"gobench/internal/bench"
	"gobench/internal/platform/job"
	"gobench/kernels"
)

// Tune picks one of the open variants for data of that many bytes a rank, the same number on all
// ranks. run returns a Kernel.Run for a variant. It is collective.
func Tune(r *bench.Run, p *bench.Placement, open []kernels.Variant, bytes int64, run func(kernels.Variant) func(passes int)) kernels.Variant {
	// Leave out what cannot win, unless nothing else is allowed.
	if first := open[0]; bytes/int64(p.Size()) <= FindCaches(r, p).Level(2) {
		open = slices.DeleteFunc(open, func(v kernels.Variant) bool { return v.NonTemporal != first.NonTemporal || v.Streams != first.Streams })
	}
	if !r.Any(len(open) > 1) {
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
		before := bench.Now()
		if trial(passes); r.Any(bench.Now()-before >= leastTrial) {
			break
		}
	}
	return r.Tune(open, func(v kernels.Variant) func() {
		candidate := run(v)
		return func() { candidate(passes) }
	})
}

// LimitStreams cuts the open variants to one stream where some thread's part is too short for more, so that the record
// names what ran. shortest is the elements in the least part of an array that a thread of this rank has. It is collective.
func LimitStreams(r *bench.Run, open []kernels.Variant, shortest int) (limited []kernels.Variant) {
	if r.Combine(float64(shortest), job.Min) >= kernels.LeastForStreams {
		return open
	}
	for _, v := range open {
		if v.Streams > 1 && r.Text(bench.Streams) == strconv.Itoa(v.Streams) {
			r.Notef("--streams %d has no effect where a thread has under %d KiB of an array", v.Streams, kernels.LeastForStreams*8>>10)
		}
		v.Streams = 1
		if !slices.Contains(limited, v) {
			limited = append(limited, v)
		}
	}
	return limited
}
