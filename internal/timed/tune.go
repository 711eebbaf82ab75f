package timed

import (
	"slices"
	"strconv"
	"time"

	"gobench/internal/bench"
	"gobench/internal/job"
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

// leastStream is the elements that package kernels needs for each of several streams.
const leastStream = 512

// Walkable cuts the open variants to one stream where some thread would walk only one, so that the record names what
// ran. shortest is the elements in the least part of an array that a thread of this rank has. It is collective.
func Walkable(r *bench.Run, open []kernels.Variant, shortest int) (walkable []kernels.Variant) {
	most := int(r.Combine(float64(shortest), job.Min)) / leastStream
	for _, v := range open {
		if v.Streams > max(1, most) {
			if r.Text(bench.Streams) == strconv.Itoa(v.Streams) {
				r.Notef("--streams %d has no effect where a thread has under %d KiB of an array", v.Streams, v.Streams*leastStream*8>>10)
			}
			v.Streams = 1
		}
		if !slices.Contains(walkable, v) {
			walkable = append(walkable, v)
		}
	}
	return walkable
}
