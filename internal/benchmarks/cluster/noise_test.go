package cluster

import (
	"errors"
	"os"
	"strings"

	"gobench/internal/measure"
	"gobench/internal/measure/noise"
)

// Every host loses 0.2% to noise, but for the faults that $NOISE lists as HOST:FAULT. With $NOISE=turns the noise is
// real, and the hosts are watched one after another, since they share one processor.
func init() {
	faults, watches := os.Getenv("NOISE"), 0
	if faults == "turns" {
		measureNoise = watchInTurns
		return
	}
	measureNoise = func(r *measure.Run, _ noise.Plan) (hosts []noise.Host) {
		watches++
		for _, name := range r.HostNames {
			has := func(fault string) bool { return strings.Contains(faults, name+":"+fault) }
			h := noise.Host{Cores: []noise.Core{{Seconds: 1, Lost: 0.002}}}
			agent := noise.Cause{Kind: noise.Process, Text: "agent (pid 9)"}
			switch {
			case has("daemon") || has("twice") && watches <= 2:
				h.Cores[0] = noise.Core{CPU: 1, Seconds: 1, Lost: 0.05, Waited: 0.048, Period: 0.04, Cause: agent}
			case has("hog"):
				h.Cores[0] = noise.Core{Seconds: 1, Lost: 0.5, Waited: 0.5, Cause: agent}
			case has("counter"):
				h.Wrong = errors.New("the cycle counter of CPU 0 went backwards")
			}
			hosts = append(hosts, h)
		}
		return hosts
	}
}

func watchInTurns(r *measure.Run, plan noise.Plan) []noise.Host {
	hosts := make([]noise.Host, r.Hosts)
	for turn := range hosts {
		mine := plan
		if r.Host != turn {
			mine.CPUs, mine.Explain = nil, false
		}
		if all := noise.MeasureAll(r, mine); all != nil {
			hosts[turn] = all[turn]
		}
	}
	return hosts
}
