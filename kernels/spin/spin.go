// Package spin has the loops that wait: one watches the cycle counter for interruptions, and one passes a cache
// line between two CPUs. Its assembly is a few lines, and is written by hand.
package spin

import (
	"sync/atomic"
	_ "unsafe" // for go:linkname
)

// Counter reads the cycle counter: the TSC, or CNTVCT on arm64.
func Counter() int64

// Pause tells the processor that the caller is waiting, so that the core's other thread may have its share.
func Pause()

// Gap is a time between two readings of the counter, in ticks.
type Gap struct{ Start, Length int64 }

// Stretch is a time during which the counter is read without a break.
type Stretch struct {
	// Until is the reading at which it ends, and Threshold the shortest step that counts as a gap.
	Until, Threshold int64
	// Gaps gets the first gaps, as many as its length allows. Its pages must have been touched.
	Gaps []Gap

	// First and Last are readings. The totals cover all gaps, whether or not there was room for them.
	First, Last          int64
	Count, Lost, Longest int64
	// Backwards is 1 if a reading was less than the one before, which ends the stretch.
	Backwards int64
}

// watch fills in a stretch, given its First.
//
//go:noescape
func watch(s *Stretch)

//go:linkname entersyscall runtime.entersyscall
func entersyscall()

//go:linkname exitsyscall runtime.exitsyscall
func exitsyscall()

// Watch reads the counter through some stretches, of which each begins where the one before has ended.
//
// Go's runtime takes the thread for one in a system call, and so sends it no signals. Once all threads are in that
// state for some 40 ms, the runtime's monitor thread sleeps too. Otherwise those two interrupt 125 times a second.
//
//go:nosplit
//go:norace
func Watch(stretches []Stretch) {
	entersyscall()
	last := Counter()
	for i := range stretches {
		s := &stretches[i]
		s.First = last
		watch(s)
		last = s.Last
	}
	exitsyscall()
}

// Bounce makes one side's moves on a shared line. A move waits until the line holds next, and adds 1 to it by
// compare-and-swap; the other side's move comes before the next. It returns the value that it would wait for next.
//
//go:noinline
func Bounce(line *atomic.Uint64, next uint64, moves int) uint64 {
	for range moves {
		for !line.CompareAndSwap(next, next+1) {
		}
		next += 2
	}
	return next
}
