package noise

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"gobench/internal/base/number"
	"gobench/internal/platform/machine"
	"gobench/kernels/spin"
)

// Watch is the timed loop. Tests replace it, to plant gaps and faults.
var Watch = spin.Watch

// The stretches of a watch. Only the middle one is measured.
const (
	settle = iota
	measured
	linger
)

// watcher is one pinned thread. Its methods must be called on that thread.
type watcher struct {
	cpu       int
	hz        float64 // of the counter, before the watch
	stretches [3]spin.Stretch
	// before and after enclose the stretches.
	before, after moment
	moved         bool
}

// moment has the readings that are taken together.
type moment struct {
	ticks int64
	// seconds are of a clock that no time daemon adjusts, and doubt is how long the reading took.
	seconds, doubt float64
	// waited is the seconds for which the thread has been ready while the kernel ran others, before its turns.
	waited float64
	turns  int64
}

// readClocks keeps the quickest of several tries, which no interrupt has split.
func readClocks() moment {
	raw := func() float64 {
		var t unix.Timespec
		_ = unix.ClockGettime(unix.CLOCK_MONOTONIC_RAW, &t) // Linux has had it since 2.6.28
		return float64(t.Nano()) / 1e9
	}
	best := moment{doubt: math.Inf(1)}
	for range 8 {
		from, ticks, to := raw(), spin.Counter(), raw()
		if to-from < best.doubt {
			best = moment{ticks: ticks, seconds: (from + to) / 2, doubt: to - from}
		}
	}
	return best
}

// readWaits leaves its results 0 where the kernel keeps no such account.
func readWaits() (seconds float64, turns int64) {
	var running, waited time.Duration
	text, _ := os.ReadFile("/proc/thread-self/schedstat")
	_, _ = fmt.Sscan(string(text), &running, &waited, &turns)
	return waited.Seconds(), turns
}

// Waited returns the seconds for which the calling thread has been ready to run while its CPU ran something else.
func Waited() float64 {
	seconds, _ := readWaits()
	return seconds
}

func rate(from, to moment) float64 {
	return float64(to.ticks-from.ticks) / (to.seconds - from.seconds)
}

func newWatcher(cpu int, duration, threshold time.Duration) watcher {
	const (
		gapsASecond, mostGaps = 10_000, 1 << 17 // ten times the fastest timer tick
		leastSteps            = 8               // in a gap, so that a slow reading is none
		calibration           = 2e-3
	)
	from, step := readClocks(), int64(math.MaxInt64)
	to := from
	for to.seconds-from.seconds < max(calibration, 500*(from.doubt+to.doubt)) || step == math.MaxInt64 && to.seconds-from.seconds < 1 {
		for last, i := spin.Counter(), 0; i < 64; i++ {
			if now := spin.Counter(); now > last {
				step, last = min(step, now-last), now
			}
		}
		to = readClocks()
	}
	w := watcher{cpu: cpu, hz: rate(from, to)}
	for i := range w.stretches {
		w.stretches[i].Threshold = max(w.ticks(threshold), leastSteps*step)
	}
	// Unlike make, this writes to every page.
	w.stretches[measured].Gaps = slices.Repeat([]spin.Gap{{Start: 1}}, min(int(gapsASecond*duration.Seconds())+1, mostGaps))
	return w
}

func (w *watcher) ticks(d time.Duration) int64 { return int64(d.Seconds() * w.hz) }

func (w *watcher) watch(begin time.Time, duration, after time.Duration) {
	w.before = readClocks()
	w.before.waited, w.before.turns = readWaits()
	s := &w.stretches
	s[settle].Until = spin.Counter() + w.ticks(max(time.Until(begin), 0))
	s[measured].Until = s[settle].Until + w.ticks(duration)
	s[linger].Until = s[measured].Until + w.ticks(after)
	Watch(s[:])
	waited, turns := readWaits()
	w.after = readClocks()
	w.after.waited, w.after.turns = waited, turns
	mask, _ := machine.Affinity()
	w.moved = !slices.Equal(mask, []int{w.cpu})
}

var errMoved = errors.New("something moved a pinned thread")

// check compares the loop's account with the clock's and the kernel's. What it demands holds on any busy machine.
func (w *watcher) check() error {
	if w.moved {
		return fmt.Errorf("%w off CPU %d", errMoved, w.cpu)
	}
	var lost, stored int64
	for _, s := range w.stretches {
		if s.Backwards > 0 {
			return fmt.Errorf("the cycle counter of CPU %d went backwards", w.cpu)
		}
		lost += s.Lost
	}
	if hz := rate(w.before, w.after); !(math.Abs(hz/w.hz-1) < 0.02) {
		return fmt.Errorf("the cycle counter of CPU %d changed its rate from %s to %s", w.cpu, number.Human(w.hz, "Hz"), number.Human(hz, "Hz"))
	}
	s := &w.stretches[measured]
	if s.Last < s.Until || s.Last > w.after.ticks {
		return fmt.Errorf("CPU %d was not watched to the end", w.cpu)
	}
	for _, g := range w.gaps() {
		stored += g.Length
	}
	if stored > s.Lost || stored < s.Lost && s.Count <= int64(len(s.Gaps)) {
		return fmt.Errorf("the gaps of CPU %d add up to %d ticks, not to %d", w.cpu, stored, s.Lost)
	}
	// The thread can have waited in a gap, outside the loop, or for less than the threshold at a time.
	outside := w.after.ticks - w.before.ticks - (w.stretches[linger].Last - w.stretches[settle].First)
	room := float64(lost+outside+(w.after.turns-w.before.turns)*s.Threshold) / w.hz
	if waited := w.after.waited - w.before.waited; waited > 1.1*room+0.01 { // some kernels count in timer ticks
		return fmt.Errorf("the kernel kept the thread off CPU %d for %s, but its loop saw %s", w.cpu, number.Human(waited, "s"), number.Human(room, "s"))
	}
	return nil
}

func (w *watcher) gaps() []spin.Gap {
	s := &w.stretches[measured]
	return s.Gaps[:min(int(s.Count), len(s.Gaps))]
}

func (w *watcher) summarise(rank int) Core {
	s, seconds := w.stretches[measured], func(ticks int64) float64 { return float64(ticks) / w.hz }
	gaps, lost, longest, count := w.gaps(), s.Lost, s.Longest, s.Count
	// The gap in which the time should have begun is the settling's last. It counts from that moment on.
	if late := s.First - w.stretches[settle].Until; late >= s.Threshold {
		lost, longest, count = lost+late, max(longest, late), count+1
	}
	c := Core{
		CPU: w.cpu, Rank: rank, Seconds: seconds(max(s.Last-w.stretches[settle].Until, 1)), Threshold: seconds(s.Threshold),
		Lost: seconds(lost), Longest: seconds(longest), Count: count, Bulk: bulk(gaps),
	}
	span := s.Last - s.First
	if int(s.Count) > len(gaps) {
		span, c.Bulk = gaps[len(gaps)-1].Start-s.First, c.Bulk*int(s.Count)/len(gaps)
	}
	c.Period = findPeriod(gaps, span) / w.hz
	// The kernel's account covers the other stretches too.
	if all := w.stretches[settle].Lost + s.Lost + w.stretches[linger].Lost; all > 0 {
		c.Waited = c.Lost * min(1, (w.after.waited-w.before.waited)/seconds(all))
	}
	return c
}
