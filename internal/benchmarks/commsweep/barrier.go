package commsweep

import (
	"time"

	"gobench/internal/measure"
	"gobench/internal/platform/job"
)

const (
	leastDelay = 20 * time.Millisecond
	// A rank that comes late to the barrier proves nothing, so the delay is doubled, this often at most.
	mostDoublings = 5
	// Two hosts' clocks may run this far apart: chrony slews one by up to 8.3%.
	clockSlack = 0.1
)

// EarlyExit says that rank Early left a barrier before rank Late had entered it.
type EarlyExit struct{ Early, Late int }

// CheckBarrierAll delays each of the late ranks in turn, for longer than a typical barrier takes. It
// returns the same on every rank: nil if the others always waited.
//
// It needs no common clock. Each rank reads its own before a reduction, and the late rank begins to sleep
// after that reduction, which cannot end anywhere until all have joined it. So on every clock a correct
// barrier ends at least the delay after that reading, however the ranks are scheduled.
func CheckBarrierAll(r *measure.Run, lateRanks []int, typical time.Duration, barrier func() error) *EarlyExit {
	for _, late := range lateRanks {
		delay := max(leastDelay, 4*typical)
		for range mostDoublings + 1 {
			start := measure.Now()
			r.All.Any(false)
			if r.Rank == late {
				time.Sleep(delay)
			}
			entered := measure.Now() - start
			err := barrier()
			left := measure.Now() - start
			r.Must(err)
			r.Progress()

			mine := r.Size
			if left.Seconds() < (1-clockSlack)*delay.Seconds() {
				mine = r.Rank
			}
			if early := int(r.All.Combine(float64(mine), job.Min)); early < r.Size {
				return &EarlyExit{early, late}
			}
			if !r.All.Any(r.Rank != late && entered > delay/2) {
				break
			}
			delay *= 2
		}
	}
	return nil
}
