package verdict

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gobench/internal/bench"
)

// noise is that of a made-up machine. Each kind of it applies to all hosts alike.
type noise struct {
	name string
	// scatter is the standard deviation of a reading.
	scatter float64
	// The machine is in a slow state for half of the time, with the share low of its speed. It changes state with
	// the chance change at each reading.
	low, change float64
	// crowded is the share of the speed in the first attempts, which all hosts take at once.
	crowded float64
	// clear is the speed at which a host is clearly slow in this noise.
	clear float64
}

var noises = []noise{
	{name: "steady", scatter: 0.015, low: 1, crowded: 1, clear: 0.8},
	{name: "scattered", scatter: 0.08, low: 1, crowded: 1, clear: 0.55},
	{name: "crowded at first", scatter: 0.015, low: 1, crowded: 0.3, clear: 0.8},
	{name: "slow spells", scatter: 0.03, low: 0.4, change: 0.1, crowded: 1, clear: 0.25},
	{name: "lucky pages", scatter: 0.03, low: 0.7, change: 0.5, crowded: 1, clear: 0.5},
	{name: "all of them", scatter: 0.08, low: 0.65, change: 0.2, crowded: 0.3, clear: 0.35},
}

// speeds returns a function that gives the machine's speed in each next reading.
func (n noise) speeds(random *rand.Rand) func(first bool) float64 {
	slow := random.IntN(2) == 0
	return func(first bool) float64 {
		speed := math.Exp(n.scatter * random.NormFloat64())
		if slow = slow != (random.Float64() < n.change); slow {
			speed *= n.low
		}
		if first {
			speed *= n.crowded
		}
		return speed
	}
}

// noisyNodes judges four figures of hosts. The first host has the given share of the speed in one of them.
func noisyNodes(r Rule, hosts int, speed func(first bool) float64, share float64) (findings []Finding, steps int) {
	nodes, figures := make([]Node, hosts), []Figure{rate, cost, part, {part.Metric, "2"}}
	attempt := func(which []int, figures []Figure) {
		for _, figure := range figures {
			for _, i := range which {
				value := speed(nodes[i].Attempts[figure] == nil)
				if i == 0 && figure == rate {
					value *= share
				}
				if figure.Better == bench.Lower {
					value = 1 / value
				}
				nodes[i].Attempts[figure] = append(nodes[i].Attempts[figure], value)
			}
		}
		steps++
	}
	var all []int
	for i := range nodes {
		nodes[i], all = Node{OwnMachine: hosts%2 == 1, Attempts: map[Figure][]float64{}}, append(all, i)
	}
	attempt(all, figures)
	return r.Nodes(nodes, attempt), steps
}

// noisyLinks is like noisyNodes.
func noisyLinks(r Rule, hosts int, speed func(first bool) float64, share float64) (findings []Finding, steps int) {
	read := func(p Pair, first bool) Reading {
		reading := Reading{Latency: 1 / speed(first), Bandwidth: [2]float64{speed(first), speed(first)}}
		if p[0] == 0 {
			reading.Bandwidth = [2]float64{share * reading.Bandwidth[0], share * reading.Bandwidth[1]}
		}
		return reading
	}
	again := func(p Pair) Reading { steps++; return read(p, false) }
	ends, survey := timeAll(RoundRobin{Ends: hosts}, func(p Pair) Reading { return read(p, true) })
	findings = r.Links(ends, survey, again).Findings
	doubts, _ := r.DoubtLinks(ends, survey, again)
	for i := range findings {
		findings[i].Merge(doubts[i])
	}
	return findings, steps
}

var noisyRuns = flag.Int("noisy", 15, "the number of healthy runs and of faulty ones, for each case and kind of noise")

// errorCounts are runs: healthy ones that blame something or leave a doubt, and faulty ones that find or pass the host.
type errorCounts struct{ runs, blamed, doubted, found, passed int }

func (c *errorCounts) add(healthy, faulty []Finding) {
	c.runs++
	if worst := slices.Max(states(healthy)); worst >= BadLink {
		c.blamed++
	} else if worst != OK {
		c.doubted++
	}
	switch faulty[0].State {
	case Slow:
		c.found++
	case OK:
		c.passed++
	default:
	}
}

func TestNoiseBlamesNoHostAndHidesNone(t *testing.T) {
	peers := Rule{Tolerance: 0.1}
	baseline := Rule{Tolerance: 0.1, Baseline: Peers{{"", rate}: {1}, {"", cost}: {1}, {"new", LinkBandwidth}: {1}, {"new", LinkLatency}: {1}}}
	contract := Rule{Tolerance: 0.1, Expected: map[bench.Metric]float64{rate.Metric: 0.9, LinkBandwidth.Metric: 0.9}}
	var all errorCounts
	for _, n := range noises {
		var some errorCounts
		random := rand.New(rand.NewPCG(1, 2))
		for _, c := range []struct {
			Rule
			hosts int
		}{{peers, 3}, {peers, 4}, {peers, 12}, {baseline, 4}, {contract, 4}} {
			for _, judge := range []func(Rule, int, func(bool) float64, float64) ([]Finding, int){noisyNodes, noisyLinks} {
				for range *noisyRuns {
					healthy, _ := judge(c.Rule, c.hosts, n.speeds(random), 1)
					faulty, _ := judge(c.Rule, c.hosts, n.speeds(random), n.clear)
					some.add(healthy, faulty)
					all.add(healthy, faulty)
				}
			}
		}
		t.Logf("%s: %+v", n.name, some)
	}
	if 200*all.blamed > all.runs || 20*all.doubted > all.runs || all.passed > 0 || 100*all.found < 99*all.runs {
		t.Errorf("in all: %+v", all)
	}
}

func TestSuspectsAreComparedWithControls(t *testing.T) {
	type tries = [][]float64
	peers, baseline := Rule{Tolerance: 0.1}, Rule{Tolerance: 0.1, Baseline: Peers{{"a", rate}: {100}}}
	contract := Rule{Tolerance: 0.1, Expected: map[bench.Metric]float64{rate.Metric: 80}}
	jumpy, falls := append([]float64{100}, slices.Repeat([]float64{60, 100, 60}, 12)...), []float64{100, 60}
	scattered := slices.Repeat([]float64{85, 60, 70}, 4)
	for name, c := range map[string]struct {
		Rule
		attempts tries
		want     string // of the first host
	}{
		"all fall for good":       {peers, tries{{60}, falls, falls, falls}, "ok: rate_at_low_latency was low, but so was that of its peers at the time"},
		"and it falls further":    {peers, tries{{60, 40}, falls, falls, falls}, "slow: rate_at_low_latency 40.0% below the median"},
		"it was low in a fall":    {peers, tries{{48}, falls, falls, falls}, "slow: rate_at_low_latency 20.0% below the peers measured in turn with it"},
		"all fall under a floor":  {contract, tries{{60}, falls, falls, falls}, "no verdict: rate_at_low_latency 40.0% below the median, which is within the noise"},
		"all fall under the past": {baseline, tries{{60}, falls, falls, falls}, "no verdict: rate_at_low_latency 40.0% below the baseline, which is within the noise"},
		"peers are often as low":  {peers, tries{{60}, jumpy, jumpy, jumpy}, "no verdict: rate_at_low_latency 40.0% below the median, which is within the noise"},
		"peers are never so low":  {peers, tries{{50}, jumpy, jumpy, jumpy}, "slow: rate_at_low_latency 16.7% below the peers measured in turn with it"},
		"all are faster alone": {
			peers, slices.Concat(tries{{20, 70}}, slices.Repeat(tries{{30, 100}}, 99)), "slow: rate_at_low_latency 30.0% below the peers measured in turn with it",
		},
		"alone and steady":        {baseline, tries{{85, 84, 86, 50, 85}}, "slow: rate_at_low_latency 14.0% below the baseline"},
		"alone and scattered":     {baseline, tries{scattered}, "no verdict: rate_at_low_latency 15.0% below the baseline, which is within the noise"},
		"alone, after a slow run": {baseline, tries{{60, 60, 60, 60, 60, 60, 60, 95}}, "ok"},
		"far over a baseline":     {baseline, tries{{130}}, "ok: far better than the baseline in rate_at_low_latency (take a new baseline)"},
		"never up to a contract":  {Rule{Expected: map[bench.Metric]float64{rate.Metric: 86}}, tries{scattered}, "slow: rate_at_low_latency 1.2% below the expected value"},
	} {
		findings, _ := judgeNodes(c.Rule, rate, "a", c.attempts...)
		if got, _, _ := strings.Cut(linesOf(findings)[0], " of these"); got != c.want || slices.ContainsFunc(findings[1:], func(f Finding) bool { return f.State != OK }) {
			t.Errorf("%s: got %q", name, linesOf(findings))
		}
	}
}

func TestALuckyHostPutsNoOtherInDoubt(t *testing.T) {
	if findings, _ := judgeNodes(Rule{Tolerance: 0.1}, rate, "a", []float64{100, 60}, []float64{60}, []float64{60}); slices.Max(states(findings)) != OK {
		t.Errorf("got %q", linesOf(findings))
	}
}

func TestManySuspectsTakeFewSteps(t *testing.T) {
	steady := func(bool) float64 { return 1 }
	findings, steps := noisyNodes(Rule{Tolerance: 0.1, Expected: map[bench.Metric]float64{rate.Metric: 2}}, 2000, steady, 1)
	if steps > mostAttempts || slices.Min(states(findings)) != Slow {
		t.Errorf("2,000 hosts under a floor took %d steps, and the best is %v", steps, slices.Min(states(findings)))
	}
}

func TestOnlyTheWorstFigureTakesAllAttempts(t *testing.T) {
	r := Rule{Tolerance: 0.1, Baseline: Peers{{"", rate}: {100}, {"", cost}: {100}, {"", part}: {100}}}
	for otherWork, want := range map[string]string{"": "slow 8 3 3, 3 short", "stress": "slow 8 3 8, 2 short"} {
		nodes := []Node{{Attempts: map[Figure][]float64{rate: {50}, cost: {120}, part: {70}}, OtherWork: map[Figure]string{rate: otherWork}}}
		f, taken := judgeSteady(r, nodes)[0], nodes[0].Attempts
		if got := fmt.Sprintf("%v %d %d %d, %d short", f.State, len(taken[rate]), len(taken[cost]), len(taken[part]), len(f.Short)); got != want {
			t.Errorf("beside %q: got %s, want %s", otherWork, got, want)
		}
	}
}

func TestASlowHostIsNotChargedWithWhatItsPeersShare(t *testing.T) {
	var nodes []Node
	for _, first := range [][2]float64{{50, 60}, {100, 100}, {100, 100}} {
		nodes = append(nodes, Node{Attempts: map[Figure][]float64{rate: {first[0]}, part: {first[1]}}})
	}
	f := Rule{Tolerance: 0.1}.Nodes(nodes, func(which []int, figures []Figure) {
		for _, i := range which {
			for _, figure := range figures {
				taken := nodes[i].Attempts
				taken[figure] = append(taken[figure], map[Figure]float64{rate: taken[rate][0], part: 60}[figure])
			}
		}
	})[0]
	if f.State != Slow || !slices.Equal(f.Short, []Figure{rate}) {
		t.Errorf("got %v", f)
	}
}

func TestLinksAheadOfTheirBaseline(t *testing.T) {
	r := Rule{Tolerance: 0.1, Baseline: Peers{{"a", LinkBandwidth}: {50}, {"login", LinkBandwidth}: {25}}}
	f, _ := judgeLinks(r, RoundRobin{Ends: 6}, func(p Pair, _ int, r *Reading) {
		if p[1] == 5 {
			r.Bandwidth = [2]float64{25, 25}
		} else if p[0] == 0 {
			r.Bandwidth = [2]float64{60, 60}
		}
	}, "a", "a", "a", "a", "a", "login")
	if !slices.Equal(states(f.Findings), []State{Slow, OK, OK, OK, OK, OK}) {
		t.Errorf("got %q", linesOf(f.Findings))
	}
}

func TestWrongDataOnAControlCounts(t *testing.T) {
	f, _ := judgeLinks(Rule{Tolerance: 0.1}, RoundRobin{Ends: 3}, func(p Pair, attempt int, r *Reading) {
		if r.Wrong = p == (Pair{1, 2}) && attempt == 2; p[0] == 0 {
			r.Bandwidth = [2]float64{50, 50}
		}
	})
	recorded := slices.ContainsFunc(f.Retests, func(link *Retest) bool { return link.wrong() })
	if lines := linesOf(f.Findings); f.Findings[0].State != Slow || lines[1] != "bad link: link with n2: wrong data" || !recorded {
		t.Errorf("got %q", lines)
	}
}
