package cores

import (
	"os"
	"sync/atomic"

	"gobench/internal/measure/noise"
	"gobench/internal/platform/machine"
	"gobench/kernels/spin"
)

// SPOIL makes the loops faulty. With "idle" they do nothing. With "late" the lead leaves out the last move on a
// line, and with "moved" the threads leave their CPUs.
func init() {
	switch os.Getenv("SPOIL") {
	case "idle":
		bounce = func(_ *atomic.Uint64, next uint64, _ int) uint64 { return next }
		noise.Watch = func([]spin.Stretch) {}
	case "late":
		bounce = func(line *atomic.Uint64, next uint64, moves int) uint64 {
			if next == 2*(warmTrips+lineSamples*uint64(moves))-2*uint64(moves)+1 {
				moves--
			}
			return spin.Bounce(line, next, moves)
		}
	case "moved":
		mask, _ := machine.Affinity()
		bounce = func(line *atomic.Uint64, next uint64, moves int) uint64 {
			defer func() { _ = machine.SetAffinity(mask) }()
			return spin.Bounce(line, next, moves)
		}
		noise.Watch = func(s []spin.Stretch) {
			spin.Watch(s)
			_ = machine.SetAffinity(mask)
		}
	}
}
