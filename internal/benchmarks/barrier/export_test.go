package barrier

import (
	"os"
	"time"

	"gobench/internal/platform/job"
)

// SPOIL takes the counter away, or makes the barrier one that waits for nobody.
func init() {
	switch os.Getenv("SPOIL") {
	case "counter":
		counterHz = func() float64 { return 0 }
	case "barrier":
		loopOf = func(job.Job, float64, bool, time.Duration) loop {
			return func(n int) (series, error) {
				s := series{inside: touched(n)}
				for i := range n {
					s.inside[i] = 1e-6
				}
				return s, nil
			}
		}
	}
}
