package verdict

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gobench/internal/bench"
)

// crowdedFabric is a made-up fabric whose healthy links have the speed 1, and those of its slow hosts 0.6.
type crowdedFabric struct {
	plan RoundRobin
	// slow is the percentage of the hosts that are, and crowded the share of the speed while all pairs run at once.
	slow    int
	crowded float64
}

// judge returns the states of the healthy hosts and of the slow ones, and the number of links that it measured alone.
func (c crowdedFabric) judge(r Rule) (healthy, slow []State, steps int) {
	random := rand.New(rand.NewPCG(1, 2))
	place := random.Perm(c.plan.Ends)
	isSlow := func(end int) bool { return 100*place[end] < c.slow*c.plan.Ends }
	read := func(p Pair, speed float64) Reading {
		if isSlow(p[0]) || isSlow(p[1]) {
			speed *= 0.6
		}
		return Reading{Latency: 1, Bandwidth: [2]float64{speed * math.Exp(0.015*random.NormFloat64()), speed * math.Exp(0.015*random.NormFloat64())}}
	}
	again := func(p Pair) Reading { steps++; return read(p, 1) }
	ends, survey := timeAll(c.plan, func(p Pair) Reading { return read(p, c.crowded) })
	findings := r.Links(ends, survey, again).Findings
	doubts, _ := r.DoubtLinks(ends, survey, again)
	for end, f := range findings {
		if f.Merge(doubts[end]); isSlow(end) {
			slow = append(slow, f.State)
		} else {
			healthy = append(healthy, f.State)
		}
	}
	return healthy, slow, steps
}

func leastBandwidth(value float64) Rule {
	return Rule{Tolerance: 0.1, Expected: map[bench.Metric]float64{LinkBandwidth.Metric: value}}
}

func TestSlowHostsInACrowdedFabricBlameNoOther(t *testing.T) {
	for _, c := range []crowdedFabric{{RoundRobin{Ends: 16}, 25, 0.7}, {RoundRobin{200, 50}, 5, 0.7}, {RoundRobin{500, 4}, 40, 0.7}} {
		if healthy, slow, _ := c.judge(leastBandwidth(0.9)); slices.Max(healthy) >= BadLink || slices.Min(slow) != Slow {
			t.Errorf("%+v: a healthy host is %v, and a slow one %v", c, slices.Max(healthy), slices.Min(slow))
		}
	}
}

func TestASampleOfLinksPassesNoLargeMinority(t *testing.T) {
	for _, c := range []crowdedFabric{{RoundRobin{8, 4}, 50, 1}, {RoundRobin{500, 4}, 30, 1}, {RoundRobin{500, 4}, 42, 1}, {RoundRobin{500, 50}, 49, 1}} {
		if healthy, slow, _ := c.judge(Rule{Tolerance: 0.1}); slices.Max(healthy) >= BadLink || slices.Min(slow) == OK {
			t.Errorf("%+v: a healthy host is %v, and a slow one %v", c, slices.Max(healthy), slices.Min(slow))
		}
	}
}

func TestManySuspectLinksTakeFewStepsEach(t *testing.T) {
	const hosts = 600
	if _, _, steps := (crowdedFabric{RoundRobin{hosts, 4}, 30, 0.7}).judge(Rule{Tolerance: 0.1}); steps > 4*hosts {
		t.Errorf("slow hosts in a crowded fabric took %d steps", steps)
	}
	if all, _, steps := (crowdedFabric{RoundRobin{hosts, 4}, 0, 1}).judge(leastBandwidth(1.04)); steps > 30*hosts || slices.Contains(all, OK) {
		t.Errorf("hosts just under a contract took %d steps, and the best is %v", steps, slices.Min(all))
	}
}

func TestOneDisturbanceDoesNotPassASlowMajority(t *testing.T) {
	steady := func(value float64) []float64 { return []float64{value} }
	findings, _ := judgeNodes(Rule{Tolerance: 0.1}, rate, "a", steady(100), steady(62), steady(62), []float64{61, 100}, steady(60), steady(60), steady(60))
	if got := states(findings); !slices.Equal(got, []State{OK, Unjudged, Unjudged, OK, Unjudged, Unjudged, Unjudged}) {
		t.Errorf("the median host was only disturbed: got %v", got)
	}
	readings := 0
	read := func(p Pair) Reading {
		if p == (Pair{0, 1}) {
			if readings++; readings != 2 {
				return Reading{Latency: 1, Bandwidth: [2]float64{100, 100}}
			}
		}
		return Reading{Latency: 1, Bandwidth: [2]float64{50, 50}}
	}
	ends, survey := timeAll(RoundRobin{Ends: 6}, read)
	if findings, _ = (Rule{Tolerance: 0.1}).DoubtLinks(ends, survey, read); marks(findings) != "..????" {
		t.Errorf("the fast link was disturbed once: got %s", marks(findings))
	}
}
