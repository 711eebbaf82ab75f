package measure

import (
	"os"
	"time"
)

// With WAITED=always, every thread seems to wait for its CPU all the time, and with WAITED=never not at all.
func init() {
	switch os.Getenv("WAITED") {
	case "always":
		waited = func() time.Duration { return 1e6 * Now() }
	case "never":
		waited = func() time.Duration { return 0 }
	}
}
