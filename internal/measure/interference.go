package measure

import (
	"fmt"
	"os"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"gobench/internal/platform/job"
	"gobench/internal/results/record"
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
	hosts := ranks.hostsWhere(WaitedLong(slices.Max(w.waits), w.elapsed))
	if len(hosts) == 0 {
		return nil
	}
	return []string{record.OnHosts("a thread waited for its CPU for over a tenth of the samples; stop what else runs there, or pin to other cores", hosts)}
}

// WaitedLong reports whether a thread waited for its CPU long enough to spoil what it measured.
func WaitedLong(wait, elapsed time.Duration) bool {
	// Another process takes the CPU for a time slice. A shorter wait is for an interrupt, or for a thread of Go's.
	const timeSlice = time.Millisecond
	return wait > max(elapsed/10, timeSlice)
}

// hostsWhere returns, on rank 0, the host of each rank that waited. Where ranks share a CPU it returns none, since
// Place has warned of that.
func (ranks AllRanks) hostsWhere(waited bool) (hosts []string) {
	if ranks.run.crowded || !ranks.Any(waited) {
		return nil
	}
	for rank, theirs := range job.Gather(ranks.Group, waited) {
		if theirs {
			hosts = append(hosts, ranks.run.HostOf(rank))
		}
	}
	return hosts
}

// ForgetBriefWaits takes the samples of loops that were timed in turns. If other work had little of their time
// together, it was a passing event, which the samples show if it matters.
func ForgetBriefWaits(band []*Samples) {
	var wait, elapsed time.Duration
	for _, s := range band {
		wait, elapsed = wait+s.Waited, elapsed+s.Elapsed
	}
	for _, s := range band {
		if !WaitedLong(wait, elapsed) {
			s.Waited = 0
		}
	}
}

const disturbed = "disturbed: stalls or other work put the figure in doubt; look for other work on the nodes, or use the median in the record"

// stallFactor is how far stalls must lift a mean above the median to count.
const stallFactor = 1.25

// inDoubt says that the mean of these times may be far from the machine's: stalls have lifted it, or the rounds
// disagree so much that its standard error is as large as that.
func inDoubt(times []float64) bool {
	if len(times) < leastSamples {
		return false
	}
	means, medians := byRound(times)
	mean, deviation := stat.MeanStdDev(means, nil)
	return mean > stallFactor*stat.Mean(medians, nil) || mean > stallFactor*(mean-stat.StdErr(deviation, float64(len(means))))
}
