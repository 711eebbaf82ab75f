package verdict

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gobench/internal/results/record"
)

func TestOtherWorkExcusesOnlyItsOwnFigure(t *testing.T) {
	for busy, want := range map[string]Finding{
		"":     {State: Slow, Reasons: []string{"part_1 50.0% below the median", "rate_at_low_latency 50.0% below the median"}},
		"rate": {State: Slow, Reasons: []string{"part_1 50.0% below the median"}},
		"both": {State: Busy, Reasons: []string{"busy: x", "part_1 50.0% below the median", "rate_at_low_latency 50.0% below the median"}},
	} {
		var nodes []Node
		for _, value := range []float64{50, 100, 100} {
			nodes = append(nodes, Node{
				Attempts:  map[Figure][]float64{rate: {value}, part: {value}},
				OtherWork: map[string]map[Figure]string{"rate": {rate: "x"}, "both": {rate: "x", part: "x"}}[busy],
			})
		}
		got := judgeSteady(Rule{Tolerance: 0.1}, nodes)
		if got[0].State != want.State || !slices.Equal(got[0].Reasons, want.Reasons) || got[1].State != OK {
			t.Errorf("busy in %q: got %v, want %v", busy, got, want)
		}
	}
}

func TestPartsAmongHosts(t *testing.T) {
	other := Figure{Metric: part.Metric, Part: "2"}
	pair := func(model string, a, b float64) Node {
		p := Part{Model: model, Group: "a"}
		return Node{Attempts: map[Figure][]float64{part: {a}, other: {b}}, Parts: map[Figure]Part{part: p, other: p}}
	}
	core := func(slowest, median float64) Node {
		return Node{Attempts: map[Figure][]float64{rate: {slowest}}, Parts: map[Figure]Part{rate: {Peak: median, Varies: true}}}
	}
	for name, c := range map[string]struct {
		nodes    []Node
		baseline Peers
		want     []State
	}{
		"uneven by design":         {[]Node{pair("", 100, 50), pair("", 100, 50), pair("", 100, 50)}, nil, []State{OK, OK, OK}},
		"uneven in the baseline":   {[]Node{pair("", 100, 50)}, Peers{{"", part}: {100}, {"", other}: {50}}, []State{OK}},
		"two hosts":                {[]Node{pair("", 100, 50), pair("", 100, 100)}, nil, []State{Slow, Unjudged}},
		"other GPUs, the same CPU": {[]Node{pair("new", 200, 200), pair("new", 200, 200), pair("new", 200, 200), pair("old", 100, 100)}, nil, []State{OK, OK, OK, Unjudged}},
		"a slow core":              {[]Node{core(50, 100), core(99, 100), core(99, 100)}, nil, []State{Slow, OK, OK}},
		"no one core is to blame":  {[]Node{core(70, 71), core(99, 100), core(99, 100)}, nil, []State{OK, OK, OK}},
		"hybrids that do not say":  {[]Node{core(50, 100), core(50, 100), core(50, 100)}, nil, []State{OK, OK, OK}},
	} {
		if got := judgeSteady(Rule{Tolerance: 0.1, Baseline: c.baseline}, c.nodes); !slices.Equal(states(got), c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

// Eight parts differ by up to 6% for good, and one attempt in twenty loses up to half.
func TestLoneHostsWithNoise(t *testing.T) {
	random, blamed, missed := rand.New(rand.NewPCG(1, 2)), 0, 0
	for host := range 4000 {
		n, truth := Node{Attempts: map[Figure][]float64{}, Parts: map[Figure]Part{}}, map[Figure]float64{}
		for _, name := range strings.Split("01234567", "") {
			figure := Figure{part.Metric, name}
			n.Parts[figure], truth[figure] = Part{Group: "a"}, 97+6*random.Float64()
		}
		faulty := host%2 == 1
		if faulty {
			truth[part] *= 0.7
		}
		measure := func(_ []int, figures []Figure) {
			for _, figure := range figures {
				value := truth[figure]
				if random.IntN(20) == 0 {
					value *= 1 - random.Float64()/2
				}
				n.Attempts[figure] = append(n.Attempts[figure], value)
			}
		}
		for _, name := range strings.Split("01234567", "") {
			measure(nil, []Figure{{part.Metric, name}})
		}
		switch slow := (Rule{Tolerance: 0.1}).Nodes([]Node{n}, measure)[0].State == Slow; {
		case slow && !faulty:
			blamed++
		case faulty && !slow:
			missed++
		}
	}
	if blamed > 2 || missed > 0 {
		t.Errorf("%d of 2000 healthy hosts were blamed, and %d of 2000 faulty ones missed", blamed, missed)
	}
}

func TestAdaptersOfALoneHost(t *testing.T) {
	port := func(name string, gigabits float64, lanes, slot int) record.Adapter {
		return record.Adapter{
			Name: name, Port: 1, Layer: "InfiniBand", State: "active", Rate: gigabits * 1e9 / 8,
			PCIe: record.PCIe{Width: lanes, Speed: 16, MaxWidth: slot, MaxSpeed: 16},
		}
	}
	for _, c := range []struct {
		second record.Adapter
		line   string
		fault  bool
	}{
		{port("b", 200, 16, 16), "b: InfiniBand at 200 Gb/s; its PCIe x16 at 16 GT/s can carry that", false},
		{port("b", 200, 8, 16), "b: InfiniBand at 200 Gb/s; its PCIe x8 at 16 GT/s carries only 126 Gb/s", true},
		{port("b", 200, 8, 8), "b: InfiniBand at 200 Gb/s; its PCIe x8 at 16 GT/s carries only 126 Gb/s", false},
		{port("b", 100, 8, 16), "b: InfiniBand at 100 Gb/s, where a has 200 Gb/s; its PCIe x8 at 16 GT/s can carry that", false},
		{port("b", 200, 0, 0), "b: InfiniBand at 200 Gb/s", false},
		{record.Adapter{Name: "b", Port: 1, Layer: "InfiniBand", State: "down"}, "b: its InfiniBand port is not active (down)", false},
	} {
		lines, f := Adapters([]record.Adapter{port("a", 200, 16, 16), c.second})
		if lines[1] != c.line || (f.State == Differs) != c.fault {
			t.Errorf("got %q and %v, want %q", lines[1], f, c.line)
		}
	}
}
