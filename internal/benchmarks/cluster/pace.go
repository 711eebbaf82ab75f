package cluster

import (
	"fmt"
	"strings"
	"time"

	"gobench/internal/bench"
	"gobench/internal/platform/busy"
)

var (
	quick    = bench.Switch(bench.Param{Name: "quick", Help: "take fewer samples, for a prolog or a health check"})
	duration = bench.Parsed(bench.Param{
		Name: "duration", Help: "add a burn-in of memory and links that lasts so long, such as 10m",
	}, parseDuration)
)

// watchCores is a variable so that tests do not depend on what else the machine runs.
var watchCores = busy.Watch

// waitOut is a variable so that tests need not wait.
var waitOut = func(begin time.Time, wait time.Duration) { time.Sleep(wait - time.Since(begin)) }

// patience is how long after its first attempt a lone host waits with the next one against a baseline. It has no
// controls, so only time can tell a passing slowdown from a fault. Most suspects pass before the first wait.
func patience(attempts int) time.Duration {
	const atOnce, apart, longest = 2, 1500 * time.Millisecond, 7500 * time.Millisecond
	return min(time.Duration(max(0, attempts-atOnce))*apart, longest)
}

// burnIn is each half's share of --duration. Both are 0 without it.
type burnIn struct{ nodes, links time.Duration }

func shareDuration(whole time.Duration, withNodes, withLinks bool) burnIn {
	switch {
	case !withLinks:
		return burnIn{nodes: whole}
	case !withNodes:
		return burnIn{links: whole}
	}
	return burnIn{whole / 2, whole / 2}
}

// parseDuration refuses a bare number, which is minutes to Slurm and seconds to others.
func parseDuration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
	if err != nil || d <= 0 {
		return 0, fmt.Errorf("%q is not a time above 0 with its unit, such as 90s, 10m or 1h30m", text)
	}
	return d, nil
}
