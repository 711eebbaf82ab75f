package cores

import (
	"fmt"
	"regexp"
	"testing"

	"gobench/internal/bench"
	"gobench/internal/measure/noise"
	"gobench/internal/platform/job"
)

func TestEachCPUIsWatchedOnce(t *testing.T) {
	roster := &job.Roster{Hosts: 2, HostNames: []string{"a", "b"}, Positions: []job.Position{{Host: 0}, {Host: 1}, {Host: 0}, {Host: 0}}}
	masks := [][]int{{0, 1, 64, 65}, {1, 65}, {1, 2, 65, 66}, {0, 64}}
	for want, chosen := range map[string]selection{
		"[[0 1] [1] [2] []] <nil>":             {onePerCore: true},
		"[[0 64 1 65] [1 65] [2 66] []] <nil>": {},
		"[[65] [65] [] []] <nil>":              {listed: []int{65}},
		"[[] [] [2] []] --cpus names CPU 2, but the ranks on b may use only 1,65; change the list, or the binding": {listed: []int{2}},
	} {
		var offers []offer
		for _, mask := range masks {
			offers = append(offers, offer{mask, chosen.within(epyc(), mask)})
		}
		if byRank, _, err := assign(roster, offers, chosen); fmt.Sprint(byRank, err) != want {
			t.Errorf("%v %v, want %s", byRank, err, want)
		}
	}
}

func TestTheWorstComeFirst(t *testing.T) {
	names, hosts := make([]string, 20), make([]noise.Host, 20)
	for i := range hosts {
		names[i] = fmt.Sprint("n", i)
		for cpu := range 4 {
			hosts[i].Cores = append(hosts[i].Cores, noise.Core{CPU: 2 * cpu, Rank: i, Seconds: 2, Lost: 0.002, Count: 500, Longest: 1e-5})
		}
	}
	hosts[13].Cores[3] = noise.Core{CPU: 7, Rank: 13, Seconds: 2, Lost: 0.162, Count: 500, Longest: 4e-3, Period: 0.05, Cause: noise.Cause{Kind: noise.Process, Text: "agent (pid 9)"}}
	results := noiseResults(names, hosts)
	s := &bench.Sheet{}
	printNoise(s, results)
	for _, line := range []string{
		`lost 0.2% of its time on average, in 250 gaps a second. The longest took 4 ms`, `cause\nn13 +7 +13 +8.1% +250 +4 ms +50 ms +agent \(pid 9\)\n`,
		`cause\nn13 +2.1% +7 +8.1% +4 ms +50 ms +agent`, `median host's worst CPU lost 0.1%`,
	} {
		if !regexp.MustCompile(line).MatchString(s.String()) {
			t.Errorf("no %q in\n%s", line, s)
		}
	}
	if m := results[0].Metrics[lost.Name].Matrix; fmt.Sprint(m.Columns, m.Values[0], m.Values[13]) != "[0 2 4 6 7] [0.1 0.1 0.1 0.1 0] [0.1 0.1 0.1 0 8.1]" {
		t.Errorf("%v", m)
	}
}
