package timed

import (
	"slices"
	"strconv"
	"time"

	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/kernels"
)

// Tune picks one of the open variants for data of that many bytes a rank, the same number on all
// ranks. run returns a Kernel.Run for a variant. It is collective.
func Tune(r *measure.Run, p *measure.Placement, open []kernels.Variant, bytes int64, run func(kernels.Variant) func(passes int)) kernels.Variant {
	// Leave out what cannot win, unless nothing else is allowed.
	if first := open[0]; bytes/int64(p.Size()) <= FindCaches(r, p).Level(2) {
		open = slices.DeleteFunc(open, func(v kernels.Variant) bool { return v.NonTemporal != first.NonTemporal || v.Streams != first.Streams })
	}
	if !r.All.Any(len(open) > 1) {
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
		before := measure.Now()
		if trial(passes); r.All.Any(measure.Now()-before >= leastTrial) {
			break
		}
	}
	return r.All.Tune(open, func(v kernels.Variant) func() {
		candidate := run(v)
		return func() { candidate(passes) }
	})
}

// LimitStreams cuts the open variants to one stream where some thread's part is too short for more, so that the record
// names what ran. shortest is the elements in the least part of an array that a thread of this rank has. It is collective.
func LimitStreams(r *measure.Run, open []kernels.Variant, shortest int) (limited []kernels.Variant) {
	if r.All.Combine(float64(shortest), job.Min) >= kernels.LeastForStreams {
		return open
	}
	for _, v := range open {
		if v.Streams > 1 && measure.Streams.Get(r) == strconv.Itoa(v.Streams) {
			r.Notef("--streams %d has no effect where a thread has under %d KiB of an array", v.Streams, kernels.LeastForStreams*8>>10)
		}
		v.Streams = 1
		if !slices.Contains(limited, v) {
			limited = append(limited, v)
		}
	}
	return limited
}
