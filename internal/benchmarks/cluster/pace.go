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
