package verdict

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

// judgeLanes judges hosts with an end on each of two adapters and NUMA nodes. A link has the rate of its slower end.
func judgeLanes(r Rule, hosts int, rate func(lane, host int) float64, change func(lane, host int, e *End)) (lines []string, f Fabric) {
	read := func(lane int, p Pair) Reading {
		least := min(rate(lane, p[0]), rate(lane, p[1]))
		return Reading{Latency: 1, Bandwidth: [2]float64{least, least}}
	}
	lanes := make([]Lane, 2)
	for n := range lanes {
		lane := &lanes[n]
		lane.Survey = &Survey{RoundRobin: RoundRobin{Ends: hosts, Sample: 4 * n}}
		for host := range hosts {
			end := End{Name: fmt.Sprint("n", host), Rank: 2*host + n, Domain: n, Port: fmt.Sprint("mlx5_", n), Route: fmt.Sprint("over mlx5_", n)}
			change(n, host, &end)
			lane.Ends = append(lane.Ends, end)
			lane.Latency = append(lane.Latency, slices.Repeat([]float64{1}, lane.Rounds()))
			lane.Bandwidth = append(lane.Bandwidth, make([]float64, lane.Rounds()))
			for round := range lane.Rounds() {
				lane.Bandwidth[host][round] = read(n, Pair{host, max(0, lane.Partner(round, host))}).Bandwidth[0]
			}
		}
	}
	f = r.Lanes(lanes, read)
	return linesOf(f.Findings), f
}

func linesOf(findings []Finding) (lines []string) {
	for _, f := range findings {
		lines = append(lines, strings.TrimSuffix(fmt.Sprint(f.State, ": ", strings.Join(f.Reasons, "; ")), ": "))
	}
	return lines
}

func TestLanes(t *testing.T) {
	const half = "3 of its 3 links: link_bandwidth 50.0% below the median"
	slowAt := func(where func(lane, host int) bool) func(int, int) float64 {
		return func(lane, host int) float64 { return map[bool]float64{true: 50, false: 100}[where(lane, host)] }
	}
	second, both := slowAt(func(lane, host int) bool { return lane == 1 && host == 1 }), slowAt(func(_, host int) bool { return host == 1 })
	allSecond := slowAt(func(lane, _ int) bool { return lane == 1 })
	asIs, rule := func(int, int, *End) {}, Rule{Tolerance: 0.1}
	busy := func(hosts ...int) func(int, int, *End) {
		return func(_, host int, e *End) {
			if e.Route = ""; slices.Contains(hosts, host) {
				e.OtherWork = "stress"
			}
		}
	}
	for name, c := range map[string]struct {
		rule   Rule
		hosts  int
		rate   func(lane, host int) float64
		change func(lane, host int, e *End)
		want   string // of host 1
		others State
	}{
		"a bad second adapter":   {rule, 4, second, asIs, "slow: 1 of its 2 ends (rank 3 on NUMA node 1, over mlx5_1): " + half, OK},
		"one adapter for both":   {rule, 4, both, func(_, _ int, e *End) { e.Route = "over mlx5_0" }, "slow: " + half, OK},
		"a far end on each host": {rule, 4, allSecond, asIs, "ok", OK},
		"a fall back to TCP": {rule, 4, both, func(_, host int, e *End) { e.Route = map[bool]string{true: "by TCP", false: "by RDMA"}[host == 1] },
			"slow: " + half + "; unlike most hosts, it sent by TCP", OK},
		"a host with one rank, far from its adapter": {rule, 4, second, func(_, host int, e *End) {
			if host == 1 {
				e.Rank, e.Domain = 2, 0
			}
		}, "ok", OK},
		"all second ends under a baseline": {
			Rule{Tolerance: 0.1, Baseline: Peers{{"", LinkBandwidth}: {100}, {"", inLane(LinkBandwidth, 1)}: {100}}}, 4, allSecond, asIs,
			"slow: 1 of its 2 ends (rank 3 on NUMA node 1, over mlx5_1): 3 of its 3 links: link_bandwidth 50.0% below the baseline", Slow,
		},
		"a baseline of first ranks": {
			Rule{Tolerance: 0.1, Baseline: Peers{{"", LinkBandwidth}: {100}}}, 2, allSecond, asIs, "ok: nothing to compare the speed of 1 of its 2 ends with", OK,
		},
		"busy and slow":        {rule, 4, both, busy(1), "not measured: busy: stress; " + half, OK},
		"busy and fast":        {rule, 4, allSecond, busy(1), "ok", OK},
		"a busy partner":       {rule, 4, both, busy(0), "slow: " + half, OK},
		"only busy partners":   {rule, 4, both, busy(0, 2, 3), "no verdict: its links fell short while other work held their other ends", OK},
		"a busy end of a pair": {Rule{Baseline: Peers{{"", LinkBandwidth}: {100}}}, 2, both, busy(1), "not measured: busy: stress; link with n0: link_bandwidth 50.0% below the baseline", Unjudged},
	} {
		lines, f := judgeLanes(c.rule, c.hosts, c.rate, c.change)
		if others := slices.Compact(slices.Delete(states(f.Findings), 1, 2)); lines[1] != c.want || !slices.Equal(others, []State{c.others}) {
			t.Errorf("%s: got %q", name, lines)
		}
	}
	if _, f := judgeLanes(rule, 4, second, asIs); f.Findings[1].Short[0].Part != "mlx5_1" || f.Typical[1][inLane(LinkBandwidth, 1)] != 50 {
		t.Errorf("the second adapter fell short in %v, with the figures %v", f.Findings[1].Short, f.Typical[1])
	}
	if _, f := judgeLanes(rule, 40, both, asIs); len(f.Retests) != retestsPerHost+2 { // and two controls
		t.Errorf("%d links of one slow host were measured again", len(f.Retests))
	}
}

// soakOf judges three links of each host. A stall takes 20 ms.
func soakOf(hosts int, seconds float64, plant func(*Soaked)) []Finding {
	plan, ends := RoundRobin{Ends: hosts, Sample: 3}, make([]End, hosts)
	for i := range ends {
		ends[i].Name = fmt.Sprint("n", i)
	}
	var links []Soaked
	for round := range plan.Rounds() {
		for p := range plan.Pairs(round) {
			s := Soaked{Pair: p, Messages: 1000, Seconds: seconds, Longest: 0.02}
			plant(&s)
			s.Stalled = s.Longest * float64(s.AllStalls())
			links = append(links, s)
		}
	}
	return judgeSoak(ends, links)
}

func TestSoak(t *testing.T) {
	const none = unseen
	of := func(host int) func(Pair) bool { return func(p Pair) bool { return slices.Contains(p[:], host) } }
	one, every := func(p Pair) bool { return p == Pair{0, 1} }, func(Pair) bool { return true }
	for name, c := range map[string]struct {
		where  func(Pair) bool
		found  Soaked
		want   []State
		reason string // of host 1
	}{
		"a host that stalls":   {of(1), Soaked{Stalls: [3]int{1, 1, 1}}, []State{none, Slow, none, none}, "3 of its 3 soaked links: 9 stalls of up to 20 ms in 3000 messages"},
		"a link that stalls":   {one, Soaked{Stalls: [3]int{9, 9, 9}}, []State{BadLink, BadLink, none, none}, "link with n0: 27 stalls of up to 20 ms in 1000 messages"},
		"a passing trouble":    {of(1), Soaked{Stalls: [3]int{30, 30, 0}}, []State{none, none, none, none}, ""},
		"all links stall":      {every, Soaked{Stalls: [3]int{5, 5, 5}}, []State{Unjudged, Unjudged, Unjudged, Unjudged}, ""},
		"the only link stalls": {every, Soaked{Stalls: [3]int{5, 5, 5}}, []State{Unjudged, Unjudged}, ""},
		"one changed message":  {one, Soaked{Wrong: 1}, []State{BadLink, BadLink, none, none}, "link with n0: 1 of 1000 messages arrived changed"},
		"a host that spoils":   {of(1), Soaked{Wrong: 1}, []State{none, Wrong, none, none}, "3 of its 3 soaked links: 3 of 3000 messages arrived changed"},
		"all hosts spoil":      {every, Soaked{Wrong: 2}, []State{Wrong, Wrong, Wrong}, ""},
	} {
		f := soakOf(len(c.want), 0.3, func(s *Soaked) {
			if c.where(s.Pair) {
				s.Stalls, s.Wrong = c.found.Stalls, c.found.Wrong
			}
		})
		if !slices.Equal(states(f), c.want) || c.reason != "" && !slices.Equal(f[1].Reasons, []string{c.reason}) {
			t.Errorf("%s: got %q", name, linesOf(f))
		}
	}
}

// Stalls that fall on all links alike blame nothing, however many there are, and do not hide a host that has many more.
func TestStallsAmongNoise(t *testing.T) {
	random := rand.NewPCG(5, 6)
	var runs, falseAlarms, misses int
	for hosts, repeats := range map[int]int{4: 100, 16: 100, 2000: 3} {
		random.Seed(uint64(hosts), 6)
		for _, usual := range []float64{0.05, 0.3, 1, 5, 50} {
			for range repeats {
				judge := func(staller int) []State {
					return states(soakOf(hosts, 1000, func(s *Soaked) {
						for period := range s.Stalls {
							rate := usual
							if slices.Contains(s.Pair[:], staller) {
								rate = 3 + 10*usual
							}
							s.Stalls[period] = int(distuv.Poisson{Lambda: rate, Src: random}.Rand())
						}
					}))
				}
				runs++
				if slices.Max(judge(-1)) >= BadLink {
					falseAlarms++
				}
				if judge(1)[1] != Slow {
					misses++
				}
			}
		}
	}
	t.Logf("of %d runs each, %d healthy ones blamed something, and %d missed the host that stalls", runs, falseAlarms, misses)
	if 200*falseAlarms > runs || 50*misses > runs {
		t.Fail()
	}
}
