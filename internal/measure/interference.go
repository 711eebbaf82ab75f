package measure

import (
	"fmt"
	"os"
	"slices"
	"time"
)

// waited returns how long the calling thread has been ready to run while its CPU ran something else, or 0 where the
// system does not say. Unlike CPU time, that does not count sleeping at a barrier. Tests replace it.
var waited = func() (wait time.Duration) {
	var running time.Duration
	text, _ := os.ReadFile("/proc/thread-self/schedstat")
	_, _ = fmt.Sscan(string(text), &running, &wait)
	return wait
}

// cpuWatch notices other work on the threads' CPUs. That can slow all samples alike, so that their spread shows nothing.
type cpuWatch struct {
	threads *Placement      // nil watches nothing
	waits   []time.Duration // by thread
	elapsed time.Duration
}

// toggle starts the watch or stops it. After each stop, the fields hold the sums of stop minus start.
func (w *cpuWatch) toggle() {
	if w.threads == nil {
		return
	}
	if w.waits == nil {
		w.waits = make([]time.Duration, w.threads.Size())
	}
	w.threads.Do(func(worker int) { w.waits[worker] = waited() - w.waits[worker] })
	w.elapsed = Now() - w.elapsed
}

func (w *cpuWatch) collectWarnings(ranks AllRanks) []string {
	if w.threads == nil {
		return nil
	}
	// Another process takes the CPU for a time slice. A shorter wait is for an interrupt, or for a thread of Go's.
	const timeSlice = time.Millisecond
	if !ranks.Any(slices.Max(w.waits) > max(w.elapsed/10, timeSlice)) || w.threads.Crowded { // Place has warned of that
		return nil
	}
	return []string{"a thread waited for its CPU for over a tenth of the samples; stop what else runs there, or pin to other cores"}
}
