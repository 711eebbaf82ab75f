package barrier

import (
	"fmt"
	"slices"
	"time"

	"gobench/internal/measure"
	"gobench/internal/platform/job"
)

const (
	leastHold = 20 * time.Millisecond
	// A rank that comes late to the barrier proves nothing, so the hold is doubled, this often at most.
	mostDoublings = 5
	// Two hosts' clocks may run this far apart: chrony slews one by up to 8.3%.
	clockSlack = 0.1
)

// heldRanks are held back in turn: all of 2 to 4 ranks, and of more the ends and the middle.
func heldRanks(size int) []int { return slices.Compact([]int{0, 1, size / 2, size - 1}) }

// check returns an error, on every rank, if one left a barrier that a rank which was held back had not
// yet entered. It is collective.
//
// It needs no common clock. Each rank reads its own before a reduction, and the held rank begins to wait
// after that reduction, which cannot end anywhere until all have joined it. So on every clock a sound
// barrier ends at least the hold after that reading, however the ranks are scheduled.
func check(r *measure.Run, barriers loop, typical time.Duration) error {
	for _, held := range heldRanks(r.Size) {
		hold := max(leastHold, 4*typical)
		for range mostDoublings + 1 {
			start := measure.Now()
			r.All.Any(false)
			if r.Rank == held {
				time.Sleep(hold)
			}
			entered := measure.Now() - start
			_, err := barriers(1)
			left := measure.Now() - start
			r.Must(err)
			r.Progress()

			early := r.Size
			if left.Seconds() < (1-clockSlack)*hold.Seconds() {
				early = r.Rank
			}
			if early = int(r.All.Combine(float64(early), job.Min)); early < r.Size {
				return fmt.Errorf("rank %d left the barrier while rank %d was still held back", early, held)
			}
			if !r.All.Any(r.Rank != held && entered > hold/2) {
				break
			}
			hold *= 2
		}
	}
	return nil
}
