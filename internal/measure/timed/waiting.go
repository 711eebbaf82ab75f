package timed

import (
	"fmt"
	"os"
	"time"

	"gobench/internal/measure"
	"gobench/internal/platform/job"
)

// waited returns how long the calling thread has been ready to run while its CPU ran something else,
// or 0 where the system does not say. Unlike CPU time, that does not count sleeping at a barrier.
func waited() (wait time.Duration) {
	var running time.Duration
	text, _ := os.ReadFile("/proc/thread-self/schedstat")
	_, _ = fmt.Sscan(string(text), &running, &wait)
	return wait
}

// WatchCPUs returns a function that gives a warning if some thread has had to wait for its CPU for over
// a tenth of the time in between. Other work on a core can slow all samples alike, so that their
// spread shows nothing. That function is collective, and both calls belong outside the clock.
func WatchCPUs(r *measure.Run, p *measure.Placement) func() []string {
	waits := make([]time.Duration, p.Size())
	read := func(worker int) { waits[worker] = waited() - waits[worker] }
	start := measure.Now()
	p.Do(read)
	return func() []string {
		p.Do(read)
		share := 0.0
		for _, wait := range waits {
			share = max(share, wait.Seconds()/(measure.Now()-start).Seconds())
		}
		if r.All.Combine(share, job.Max) <= 0.1 || p.Crowded { // Place has warned of that
			return nil
		}
		return []string{"a thread waited for its CPU for over a tenth of the samples; stop what else runs there, or pin to other cores"}
	}
}
