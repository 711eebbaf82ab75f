package measure

import (
	"errors"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"gobench/cgo"
)

var epoch = time.Now()

// counter turns the cycle counter into time, going on from where the monotonic clock stood.
type counter struct {
	from       time.Duration
	first      int64
	nanosecond float64 // for each tick
}

var cycles atomic.Pointer[counter]

// readCounter waits for the instructions before it, and holds back those after it.
func readCounter() int64

// Now reads the monotonic clock, which the C loops read too, or else the cycle counter.
func Now() time.Duration {
	if c := cycles.Load(); c != nil {
		return c.from + time.Duration(float64(readCounter()-c.first)*c.nanosecond)
	}
	return time.Since(epoch)
}

// UseCycleCounter makes Now read the cycle counter, and returns its frequency.
func UseCycleCounter() (hz float64, err error) {
	hz = cgo.CounterHz()
	if hz == 0 {
		return 0, errors.New("--timer: this machine's cycle counter is not steady; use clock_gettime")
	}
	cycles.Store(&counter{Now(), readCounter(), 1e9 / hz})
	return hz, nil
}

// ClockTick is the least step seen between two readings: the clock's cost or its resolution, whichever
// is greater.
var ClockTick = sync.OnceValue(func() time.Duration {
	tick := time.Duration(math.MaxInt64)
	for steps, last := 0, Now(); steps < 100; {
		if now := Now(); now > last {
			tick, last = min(tick, now-last), now
			steps++
		}
	}
	return tick
})
