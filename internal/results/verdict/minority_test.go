package verdict

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gobench/internal/bench"
)

func TestASlowMajorityDoesNotPass(t *testing.T) {
	type tries = [][]float64
	rule := Rule{Tolerance: 0.1}
	for name, c := range map[string]struct {
		Rule
		figure   Figure
		attempts tries
		want     []State
	}{
		"most are slow":      {rule, rate, tries{{100}, {50}, {52}, {51}}, []State{OK, Unjudged, Unjudged, Unjudged}},
		"most take long":     {rule, cost, tries{{100}, {200}, {200}}, []State{OK, Unjudged, Unjudged}},
		"and one more so":    {rule, rate, tries{{100}, {50}, {50}, {50}, {20}}, []State{OK, Unjudged, Unjudged, Unjudged, Slow}},
		"not far":            {rule, rate, tries{{100}, {85}, {85}}, []State{OK, OK, OK}},
		"only at first":      {rule, rate, tries{{100}, {50, 99}, {50, 99}, {50, 99}}, []State{OK, OK, OK, OK}},
		"one is fast alone":  {rule, rate, tries{{20, 100}, {50}, {50}, {50}}, []State{OK, OK, OK, OK}},
		"as in the baseline": {Rule{Tolerance: 0.1, Baseline: Peers{{"a", rate}: {50}}}, rate, tries{{100}, {50}, {50}}, []State{OK, OK, OK}},
		"as expected":        {Rule{Tolerance: 0.1, Expected: map[bench.Metric]float64{rate.Metric: 45}}, rate, tries{{100}, {50}, {50}}, []State{OK, OK, OK}},
	} {
		if findings, _ := judgeNodes(c.Rule, c.figure, "a", c.attempts...); !slices.Equal(states(findings), c.want) {
			t.Errorf("%s: got %v, want %v", name, findings, c.want)
		}
	}
}

// timeAll makes the ends and the survey of hosts of one kind.
func timeAll(plan RoundRobin, read func(Pair) Reading) ([]End, *Survey) {
	ends, s := make([]End, plan.Ends), &Survey{RoundRobin: plan}
	for i := range ends {
		ends[i] = End{Name: fmt.Sprint("n", i), Kind: "new"}
		s.Latency, s.Bandwidth = append(s.Latency, make([]float64, plan.Rounds())), append(s.Bandwidth, make([]float64, plan.Rounds()))
	}
	for round := range plan.Rounds() {
		for p := range plan.Pairs(round) {
			r := read(p)
			s.Latency[p[0]][round], s.Bandwidth[p[0]][round], s.Bandwidth[p[1]][round] = r.Latency, r.Bandwidth[0], r.Bandwidth[1]
		}
	}
	return ends, s
}

func TestAMajorityWithSlowLinksDoesNotPass(t *testing.T) {
	fastIf := func(fast func(Pair) bool) func(Pair) Reading {
		return func(p Pair) Reading {
			if fast(p) {
				return Reading{Latency: 1, Bandwidth: [2]float64{100, 100}}
			}
			return Reading{Latency: 1, Bandwidth: [2]float64{50, 50}}
		}
	}
	firstTwo, all, none := fastIf(func(p Pair) bool { return p[1] < 2 }), fastIf(func(Pair) bool { return true }), fastIf(func(Pair) bool { return false })
	sameSwitch := fastIf(func(p Pair) bool { return p[0]/2 == p[1]/2 })
	for name, c := range map[string]struct {
		first, again func(Pair) Reading
		want         string
	}{
		"two have fast adapters": {firstTwo, firstTwo, "..????"},
		"the others competed":    {firstTwo, all, "......"},
		"a lucky reading":        {firstTwo, none, "......"},
		"a tapered tree":         {sameSwitch, sameSwitch, "......"},
	} {
		ends, s := timeAll(RoundRobin{Ends: 6}, c.first)
		if findings, _ := (Rule{Tolerance: 0.1}).DoubtLinks(ends, s, c.again); marks(findings) != c.want {
			t.Errorf("%s: got %v, want %s", name, findings, c.want)
		}
	}
	ends, s := timeAll(RoundRobin{Ends: 6}, firstTwo)
	findings, spoilt := Rule{Tolerance: 0.1}.DoubtLinks(ends, s, func(p Pair) Reading { return Reading{Wrong: p == Pair{0, 1}} })
	if len(spoilt) != 1 || findings[0].State != BadLink || findings[1].State != BadLink {
		t.Errorf("wrong data in a later attempt gives %v and %v", findings, spoilt)
	}
}

var fleets = flag.Int("fleets", 1, "the number of healthy fleets of 2,000 hosts to judge")

// healthyFleet judges hosts that are each up to 3% off for good. A reading is off by 1.5% more, as a standard deviation.
// One first attempt in 200 loses up to half its speed, and so does one later attempt in 200.
func healthyFleet(seed uint64, size int) []Finding {
	random, rule := rand.New(rand.NewPCG(seed, 18)), Rule{Tolerance: 0.1}
	hosts, nodes, own := make([]Inventory, size), make([]Node, size), make([]float64, size)
	speed := func(host int) float64 {
		if random.IntN(200) == 0 {
			return 0.5 + random.Float64()/2
		}
		return own[host] * math.Exp(0.015*random.NormFloat64())
	}
	attempt := func(i int, figures []Figure) {
		for _, figure := range figures {
			value := speed(i)
			if figure.Better == bench.Lower {
				value = 1 / value
			}
			nodes[i].Attempts[figure] = append(nodes[i].Attempts[figure], value)
		}
	}
	figures := []Figure{rate, cost}
	for i := range 18 {
		figures = append(figures, Figure{part.Metric, fmt.Sprint(i)})
	}
	for i := range hosts {
		hosts[i], own[i] = usedServer(fmt.Sprint("n", i), random), 0.97+0.06*random.Float64()
		nodes[i] = Node{Name: hosts[i].Name, Kind: hosts[i].Kind(), Attempts: map[Figure][]float64{}}
		attempt(i, figures)
	}
	read := func(p Pair) Reading { // routes have one, three or five switches
		hops := 1 + 2*min(1, p[1]/20-p[0]/20) + 2*min(1, p[1]/400-p[0]/400)
		return Reading{Latency: (1 + 0.13*float64(hops)) / speed(p[0]), Bandwidth: [2]float64{speed(p[0]), speed(p[1])}}
	}
	ends, survey := timeAll(RoundRobin{Ends: size, Sample: 100}, read)
	again := func(which []int, figures []Figure) {
		for _, i := range which {
			attempt(i, figures)
		}
	}
	findings := rule.Inventories(hosts)
	doubts, _ := rule.DoubtLinks(ends, survey, read)
	for _, part := range [][]Finding{rule.Nodes(nodes, again), rule.Links(ends, survey, read).Findings, doubts} {
		for i, f := range part {
			findings[i].Merge(f)
		}
	}
	rule.Errors(hosts, findings)
	return findings
}

func TestHealthyFleets(t *testing.T) {
	var blamed, doubted int
	for seed := range uint64(*fleets) {
		findings := healthyFleet(seed, 2000)
		worst := slices.MaxFunc(findings, func(a, b Finding) int { return int(a.State - b.State) })
		switch {
		case worst.State >= BadLink:
			blamed++
		case worst.State != OK:
			doubted++
		default:
			continue
		}
		t.Logf("seed %d: %v: %q", seed, worst.State, worst.Reasons)
	}
	t.Logf("of %d fleets, %d blame a host or a link, and %d more leave one without a verdict", *fleets, blamed, doubted)
	if 100*(blamed+doubted) > *fleets {
		t.Fail()
	}
}
