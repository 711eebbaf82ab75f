package verdict

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"gobench/internal/bench"

	"pgregory.net/rapid"
)

func TestRoundRobinPairsEveryEndOnce(t *testing.T) {
	for ends := 2; ends <= 41; ends++ {
		for _, sample := range []int{0, 1, 3, 100} {
			plan, met := RoundRobin{ends, sample}, map[Pair]bool{}
			rounds := ends - 1 + ends%2
			if sample > 0 {
				rounds = min(rounds, sample)
			}
			for round := range plan.Rounds() {
				for p := range plan.Pairs(round) {
					if met[p] || plan.Partner(round, p[1]) != p[0] {
						t.Fatalf("%+v: %v is repeated or one-sided in round %d", plan, p, round)
					}
					met[p] = true
				}
			}
			if plan.Rounds() != rounds || len(met) != rounds*(ends/2) {
				t.Errorf("%+v: %d links in %d rounds, want %d in %d", plan, len(met), plan.Rounds(), rounds*(ends/2), rounds)
			}
		}
	}
}

// The names say nothing of the direction, or the opposite.
var (
	rate = Figure{Metric: bench.Metric{Name: "rate_at_low_latency", Better: bench.Higher}}
	cost = Figure{Metric: bench.Metric{Name: "stall", Better: bench.Lower}}
	part = Figure{Metric: bench.Metric{Name: "part", Better: bench.Higher}, Part: "1"}
)

func states(findings []Finding) (all []State) {
	for _, f := range findings {
		all = append(all, f.State)
	}
	return all
}

// judgeNodes gives each node its attempts at one figure. The last one repeats.
func judgeNodes(r Rule, figure Figure, kinds string, attempts ...[]float64) ([]Finding, []Node) {
	var nodes []Node
	for i, a := range attempts {
		nodes = append(nodes, Node{Name: fmt.Sprint("n", i), Kind: kinds[i%len(kinds):][:1], Attempts: map[Figure][]float64{figure: {a[0]}}})
	}
	return r.Nodes(nodes, func(which []int, _ []Figure) {
		for _, i := range which {
			taken := nodes[i].Attempts[figure]
			nodes[i].Attempts[figure] = append(taken, attempts[i][min(len(taken), len(attempts[i])-1)])
		}
	}), nodes
}

// judgeSteady judges nodes whose every attempt is like the first.
func judgeSteady(r Rule, nodes []Node) []Finding {
	return r.Nodes(nodes, func(which []int, figures []Figure) {
		for _, i := range which {
			for _, figure := range figures {
				nodes[i].Attempts[figure] = append(nodes[i].Attempts[figure], nodes[i].Attempts[figure][0])
			}
		}
	})
}

func TestNodes(t *testing.T) {
	type tries = [][]float64
	rule := Rule{Tolerance: 0.1}
	earlier := Rule{Tolerance: 0.1, Baseline: Peers{{"a", rate}: {100, 60, 101}}}
	floor := Rule{Tolerance: 0.1, Expected: map[bench.Metric]float64{part.Metric: 95, cost.Metric: 95}}
	for name, c := range map[string]struct {
		Rule
		figure   Figure
		kinds    string
		attempts tries
		want     []State
	}{
		"always 20% slow":       {rule, rate, "a", tries{{100}, {80}, {101}, {99}}, []State{OK, Slow, OK, OK}},
		"slow once, slow twice": {rule, rate, "a", tries{{100}, {50, 99}, {101}, {50, 50, 99}}, []State{OK, OK, OK, OK}},
		"half are slow":         {rule, rate, "a", tries{{100}, {85}, {100}, {85}}, []State{OK, Slow, OK, Slow}},
		"half were disturbed":   {rule, rate, "a", tries{{100}, {70}, {20, 100}, {20, 100}}, []State{OK, Slow, OK, OK}},
		"one is fast":           {rule, rate, "a", tries{{100}, {120}, {100}}, []State{OK, OK, OK}},
		"a cost":                {rule, cost, "a", tries{{100}, {112}, {100}, {108}, {85}}, []State{OK, Slow, OK, OK, OK}},
		"kinds apart":           {rule, rate, "ab", tries{{100}, {10}, {100}, {50}, {100}}, []State{OK, Unjudged, OK, Unjudged, OK}},
		"all under a baseline":  {earlier, rate, "a", tries{{80}, {80}, {80}}, []State{Slow, Slow, Slow}},
		"ahead of a baseline":   {earlier, rate, "a", tries{{150}, {105}, {150}}, []State{OK, Slow, OK}},
		"a kind that it lacks":  {earlier, rate, "ab", tries{{95}, {1}}, []State{OK, Unjudged}},
		"a floor":               {floor, part, "a", tries{{94}, {96}}, []State{Slow, OK}},
		"a ceiling":             {floor, cost, "a", tries{{94}, {96}}, []State{OK, Slow}},
		"a floor and peers":     {floor, part, "a", tries{{200}, {150}, {200}}, []State{OK, Slow, OK}},
	} {
		if findings, _ := judgeNodes(c.Rule, c.figure, c.kinds, c.attempts...); !slices.Equal(states(findings), c.want) {
			t.Errorf("%s: got %v, want %v", name, findings, c.want)
		}
	}
}

func TestOnlyLastingSlownessIsNamed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		healthy := rapid.Float64Range(96, 104)
		attempts := rapid.SliceOfN(rapid.SliceOfN(healthy, leastAttempts, leastAttempts), 4, 50).Draw(t, "attempts")
		always := rapid.IntRange(0, len(attempts)-1).Draw(t, "always")
		once := (always + rapid.IntRange(1, len(attempts)-1).Draw(t, "once")) % len(attempts)
		for i := range attempts[always] {
			attempts[always][i] *= 0.8
		}
		attempts[once][0] *= 0.5
		findings, nodes := judgeNodes(Rule{Tolerance: 0.1}, rate, "a", attempts...)
		for i, f := range findings {
			if f.State != map[bool]State{true: Slow, false: OK}[i == always] {
				t.Fatalf("node %d is %v after %v", i, f, nodes[i].Attempts)
			}
		}
	})
}

// judgeLinks judges a fabric whose links all take 1 s and carry 100 B/s, but for what spoil does.
func judgeLinks(r Rule, t RoundRobin, spoil func(p Pair, attempt int, r *Reading), kinds ...string) (f Fabric, rounds int) {
	tried := map[Pair]int{}
	read := func(p Pair) Reading {
		r := Reading{Latency: 1, Bandwidth: [2]float64{100, 100}}
		tried[p]++
		spoil(p, tried[p], &r)
		return r
	}
	s, ends := &Survey{RoundRobin: t, Wrong: map[Pair]bool{}}, []End{}
	for i := range t.Ends {
		ends = append(ends, End{Name: fmt.Sprint("n", i)})
		s.Latency, s.Bandwidth = append(s.Latency, make([]float64, t.Rounds())), append(s.Bandwidth, make([]float64, t.Rounds()))
	}
	for i, kind := range kinds {
		ends[i].Kind = kind
	}
	for round := range t.Rounds() {
		for p := range t.Pairs(round) {
			r := read(p)
			s.Latency[p[0]][round], s.Bandwidth[p[0]][round], s.Bandwidth[p[1]][round], s.Wrong[p] = r.Latency, r.Bandwidth[0], r.Bandwidth[1], r.Wrong
		}
	}
	f = r.Links(ends, s, func(p Pair) Reading { rounds++; return read(p) })
	return f, rounds
}

func TestLinks(t *testing.T) {
	type fault = func(p Pair, attempt int, r *Reading)
	when := func(where func(Pair, int) bool, spoilt Reading) fault {
		return func(p Pair, attempt int, r *Reading) {
			if where(p, attempt) {
				*r = spoilt
			}
		}
	}
	of := func(hosts ...int) func(Pair, int) bool {
		return func(p Pair, _ int) bool { return slices.Contains(hosts, p[0]) || slices.Contains(hosts, p[1]) }
	}
	first := func(p Pair, _ int) bool { return p == Pair{0, 1} }
	half, wrong := Reading{1, [2]float64{50, 50}, false}, Reading{1, [2]float64{100, 100}, true}
	for name, c := range map[string]struct {
		fault
		want   []State
		reason string // of host 1
	}{
		"a host of four":  {when(of(1), half), []State{OK, Slow, OK, OK}, "3 of its 3 links: link_bandwidth 50.0% below the median"},
		"a host of three": {when(of(1), half), []State{OK, Slow, OK}, ""},
		"two hosts":       {when(of(1, 2), half), []State{OK, Slow, Slow, OK, OK, OK}, ""},
		"half of four":    {when(of(1, 2), half), []State{OK, Slow, Slow, OK}, ""},
		"half of six":     {when(of(0, 1, 4), half), []State{Slow, Slow, OK, OK, Slow, OK}, ""},
		"a pair alone":    {when(first, half), []State{Unjudged, Unjudged}, ""},
		"one link":        {when(first, half), []State{BadLink, BadLink, OK}, "link with n0: link_bandwidth 50.0% below the median"},
		"one direction":   {when(first, Reading{1, [2]float64{100, 80}, false}), []State{BadLink, BadLink, OK, OK}, "link with n0: link_bandwidth 20.0% below the median from n1"},
		"a longer route":  {when(first, Reading{2, [2]float64{100, 100}, false}), []State{OK, OK, OK, OK}, ""},
		"a late host":     {when(of(1), Reading{3, [2]float64{100, 100}, false}), []State{OK, Slow, OK, OK}, "3 of its 3 links: link_latency 200.0% above the median"},
		"slow once":       {when(func(p Pair, attempt int) bool { return of(1)(p, 0) && attempt == 1 }, half), []State{OK, OK, OK, OK, OK, OK}, ""},
		"slow once, and one link for good": {
			when(func(p Pair, attempt int) bool { return of(1)(p, 0) && attempt == 1 || first(p, 0) }, half), []State{BadLink, BadLink, OK, OK, OK, OK}, "",
		},
		"a host that spoils data": {when(of(1), wrong), []State{OK, Wrong, OK, OK}, "3 of its 3 links: wrong data"},
		"a link that spoils data": {when(first, wrong), []State{BadLink, BadLink}, "link with n0: wrong data"},
	} {
		f, _ := judgeLinks(Rule{Tolerance: 0.1}, RoundRobin{Ends: len(c.want)}, c.fault)
		if !slices.Equal(states(f.Findings), c.want) || c.reason != "" && !slices.Equal(f.Findings[1].Reasons, []string{c.reason}) {
			t.Errorf("%s: got %v, want %v and %q", name, f.Findings, c.want, c.reason)
		}
	}
}

func TestSlowHostAndSlowLinkAreToldApart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		order := rapid.Permutation([]int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}[:rapid.IntRange(6, 12).Draw(t, "hosts")]).Draw(t, "order")
		host, link := order[0], Pair{min(order[1], order[2]), max(order[1], order[2])}
		f, _ := judgeLinks(Rule{Tolerance: 0.1}, RoundRobin{Ends: len(order)}, func(p Pair, _ int, r *Reading) {
			if p == link || slices.Contains(p[:], host) {
				r.Bandwidth[rapid.IntRange(0, 1).Draw(t, "slower")] = 70
				r.Bandwidth[0] *= 0.8
			}
		})
		want := slices.Repeat([]State{OK}, len(order))
		want[host], want[link[0]], want[link[1]] = Slow, BadLink, BadLink
		if !slices.Equal(states(f.Findings), want) {
			t.Fatalf("got %v, want %v", f.Findings, want)
		}
	})
}

func TestRoundsGrowWithTheHosts(t *testing.T) {
	const hosts, mostRounds = 200, leastAttempts * (retestsPerHost + singlesPerHost) * 200
	f, rounds := judgeLinks(Rule{Tolerance: 0.1}, RoundRobin{Ends: hosts}, func(p Pair, _ int, r *Reading) {
		if (p[0]+p[1])%3 == 0 {
			r.Bandwidth[0] = 50
		}
	})
	if rounds > mostRounds || f.Unconfirmed == nil {
		t.Errorf("a third of the links slow: %d rounds, and %d unconfirmed", rounds, len(f.Unconfirmed))
	}
	f, rounds = judgeLinks(Rule{Expected: map[bench.Metric]float64{LinkBandwidth.Metric: 200}}, RoundRobin{Ends: hosts, Sample: 8}, func(Pair, int, *Reading) {})
	if rounds > mostRounds || !slices.Equal(states(f.Findings), slices.Repeat([]State{Slow}, hosts)) {
		t.Errorf("all under a floor: %d rounds, and %v", rounds, states(f.Findings))
	}
}

// ports gives each link the bandwidth of its slower end.
func ports(rates ...float64) func(Pair, int, *Reading) {
	return func(p Pair, _ int, r *Reading) {
		rate := min(rates[p[0]], rates[p[1]])
		r.Bandwidth = [2]float64{rate, rate}
	}
}

func TestSlowerKindHidesNoSlowHost(t *testing.T) {
	f, _ := judgeLinks(Rule{Tolerance: 0.1}, RoundRobin{Ends: 8}, ports(100, 50, 100, 25, 25, 25, 25, 25), "new", "new", "new")
	if want := []State{OK, Slow, OK, OK, OK, OK, OK, OK}; !slices.Equal(states(f.Findings), want) {
		t.Errorf("got %v, want %v", f.Findings, want)
	}
}

func TestSampleNamesTheSlowHostsAndNoOther(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		hosts := rapid.IntRange(12, 24).Draw(t, "hosts")
		plan := RoundRobin{Ends: hosts, Sample: rapid.IntRange(1+hosts%2, 4).Draw(t, "sample")}
		// The slow ones are all the partners of one that is healthy.
		healthy := rapid.IntRange(0, hosts-1).Draw(t, "healthy")
		rates, want := slices.Repeat([]float64{100}, hosts), slices.Repeat([]State{OK}, hosts)
		for round := range plan.Rounds() {
			if partner := plan.Partner(round, healthy); partner >= 0 {
				rates[partner], want[partner] = 50, Slow
			}
		}
		f, _ := judgeLinks(Rule{Expected: map[bench.Metric]float64{LinkBandwidth.Metric: 90}}, plan, ports(rates...))
		if !slices.Equal(states(f.Findings), want) {
			t.Fatalf("got %v, want %v", f.Findings, want)
		}
	})
}

func TestTwoHealthyHostsAmongManySlow(t *testing.T) {
	rates, want := slices.Repeat([]float64{50}, 24), slices.Repeat([]State{Slow}, 24)
	rates[3], rates[8], want[3], want[8] = 100, 100, OK, OK
	f, _ := judgeLinks(Rule{Expected: map[bench.Metric]float64{LinkBandwidth.Metric: 90}}, RoundRobin{Ends: len(rates)}, ports(rates...))
	if !slices.Equal(states(f.Findings), want) {
		t.Errorf("got %v, want %v", f.Findings, want)
	}
}

func TestSlowHostsOfAnotherKindBlameNoOther(t *testing.T) {
	rule := Rule{Tolerance: 0.1, Baseline: Peers{{"new", LinkBandwidth}: {100}}}
	f, _ := judgeLinks(rule, RoundRobin{Ends: 8}, ports(100, 10, 10, 25, 25, 25, 25, 25), "new")
	if got := states(f.Findings); got[0] > Unjudged || got[1] != Slow || got[2] != Slow {
		t.Errorf("got %v", f.Findings)
	}
}

func TestDisturbedHostHidesNoBadLink(t *testing.T) {
	f, _ := judgeLinks(Rule{Tolerance: 0.1}, RoundRobin{Ends: 6}, func(p Pair, attempt int, r *Reading) {
		if p == (Pair{0, 5}) {
			r.Bandwidth[0] = 70
		} else if p[0] == 0 && attempt == 1 {
			r.Bandwidth[0] = 20
		}
	})
	if want := []State{BadLink, OK, OK, OK, OK, BadLink}; !slices.Equal(states(f.Findings), want) {
		t.Errorf("got %v, want %v", f.Findings, want)
	}
}

func TestSlowLinksAreFoundWhateverTheKinds(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var healthy, falseAlarms, planted, misses int
	for range 1000 {
		var kinds []string
		var rates []float64
		for range 3 + random.IntN(10) {
			kinds, rates = append(kinds, string("aaabc"[random.IntN(5)])), append(rates, 97+6*random.Float64())
		}
		slow := random.IntN(2 * len(rates)) // in half of the fleets, none
		if slow < len(rates) {
			rates[slow] *= 0.2 + 0.6*random.Float64()
		}
		f, _ := judgeLinks(Rule{Tolerance: 0.1}, RoundRobin{Ends: len(rates)}, ports(rates...), kinds...)
		for i, finding := range f.Findings {
			if i == slow {
				planted++
				if finding.State != Slow {
					misses++
				}
			} else {
				healthy++
				if finding.State != OK {
					falseAlarms++
				}
			}
		}
	}
	t.Logf("%d false alarms on %d healthy hosts; %d misses of %d faults", falseAlarms, healthy, misses, planted)
	if falseAlarms+misses > 0 {
		t.Fail()
	}
}

func TestBadLinkWithinAKindOfTwo(t *testing.T) {
	f, _ := judgeLinks(Rule{Tolerance: 0.1}, RoundRobin{Ends: 3}, func(p Pair, _ int, r *Reading) {
		if p == (Pair{0, 1}) {
			r.Bandwidth[0] = 20
		}
	}, "a", "a", "b")
	if want := []State{BadLink, BadLink, OK}; !slices.Equal(states(f.Findings), want) {
		t.Errorf("got %v, want %v", f.Findings, want)
	}
}

func TestLinksThatAreNotMeasuredAgainDoNotPass(t *testing.T) {
	lasting := Pair{0, 39}
	f, _ := judgeLinks(Rule{Tolerance: 0.1}, RoundRobin{Ends: 40}, func(p Pair, attempt int, r *Reading) {
		if p == lasting {
			r.Bandwidth[0] = 70
		} else if (p[0]+p[1])%4 == 0 && attempt == 1 {
			r.Bandwidth[0] = 50
		}
	})
	if f.Findings[lasting[0]].State != Unjudged || f.Findings[lasting[1]].State != Unjudged {
		t.Errorf("got %v", f.Findings)
	}
}

func TestFigureInCacheSatisfiesNoExpectation(t *testing.T) {
	for figure, want := range map[Figure]State{part: Unjudged, rate: OK} {
		rule := Rule{Expected: map[bench.Metric]float64{figure.Metric: 50}}
		nodes := []Node{
			{Attempts: map[Figure][]float64{figure: {100}}, InCache: []bench.Metric{part.Metric}},
			{Attempts: map[Figure][]float64{figure: {10}}, InCache: []bench.Metric{part.Metric}},
		}
		if got := judgeSteady(rule, nodes); !slices.Equal(states(got), []State{want, Slow}) {
			t.Errorf("%s: got %v", figure, got)
		}
	}
}
