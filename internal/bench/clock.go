package bench

import (
	"math"
	"sync"
	"time"
)

var epoch = time.Now()

// Now reads the monotonic clock, the same that the C loops read.
func Now() time.Duration { return time.Since(epoch) }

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
