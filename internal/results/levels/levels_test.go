package levels

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gobench/internal/results/record"
)

const kib, mib = 1 << 10, 1 << 20

// model is a made-up processor. Its last cost is that of memory.
type model struct {
	sizes, reported []int64
	costs           []float64
	// sharpness says how fast a cache stops helping: 1 keeps all that fits of any working set, and 8 is nearly LRU.
	sharpness []float64
	tlbReach  int64 // beyond it, misses of the TLB add tlbShare to the cost
	tlbShare  float64
}

func between(r *rand.Rand, low, high float64) float64 { return low * math.Pow(high/low, r.Float64()) }

func randomModel(r *rand.Rand, kind Kind) model {
	m := model{sizes: []int64{[]int64{32, 48, 64}[r.IntN(3)] * kib, []int64{512, 1024, 1280, 2048}[r.IntN(4)] * kib}, sharpness: []float64{8, between(r, 2, 8)}}
	m.reported = slices.Clone(m.sizes)
	steps := [][2]float64{{2.5, 4}, {3, 6}, {3, 8}}
	if kind.rate {
		steps = [][2]float64{{1.5, 3}, {1.3, 4}, {1.5, 4}}
	}
	if r.IntN(5) > 0 {
		l3 := int64(between(r, 16, 128)) * mib
		m.sizes, m.sharpness = append(m.sizes, l3), append(m.sharpness, between(r, 1, 4))
		m.reported = append(m.reported, l3*[]int64{1, 1, 4}[r.IntN(3)]) // other guests may hold most of it
	} else {
		steps = [][2]float64{steps[0], {2 * steps[2][0], 2 * steps[2][1]}}
	}
	m.costs = []float64{1}
	for i, s := range steps {
		m.costs = append(m.costs, m.costs[i]*between(r, s[0], s[1]))
	}
	if m.tlbReach = int64(between(r, 256*kib, 64*mib)); !kind.rate && r.IntN(2) == 0 {
		m.tlbShare = between(r, 0.1, 0.5)
	}
	return m
}

func (m model) cost(bytes int64) float64 {
	missing := func(room int64, sharpness float64) float64 {
		return 1 - min(1, math.Pow(float64(room)/float64(bytes), sharpness))
	}
	cost := m.costs[0]
	for i, size := range m.sizes {
		cost += missing(size, m.sharpness[i]) * (m.costs[i+1] - m.costs[i])
	}
	return cost * (1 + m.tlbShare*missing(m.tlbReach, 1))
}

// sweep has 2% of noise, a spike at one size in twenty and a dip at one in fifty.
// Latencies come twice for each doubling, and bandwidths once.
func (m model) sweep(r *rand.Rand, kind Kind) (points []Point) {
	factor, end := math.Sqrt2, 4*m.reported[len(m.reported)-1]
	if kind.rate {
		factor = 2
	}
	for size := 4.0 * kib; size < factor*float64(max(end, 80e6)); size *= factor {
		cost := m.cost(int64(size)) * math.Exp(0.02*r.NormFloat64())
		if r.IntN(20) == 0 {
			cost *= between(r, 1.1, 2)
		} else if r.IntN(50) == 0 {
			cost /= between(r, 1.1, 1.35)
		}
		points = append(points, Point{int64(math.Round(size)), sweep{Kind: kind}.cost(cost)})
	}
	return points
}

func TestFalseAndMissedLevelsAreRare(t *testing.T) {
	for name, kind := range map[string]Kind{"latency": Latency, "bandwidth": Bandwidth} {
		r := rand.New(rand.NewPCG(1, 2))
		var all, invented, missed, wrongFigure, wrongSize int
		for range 2000 {
			m := randomModel(r, kind)
			found := slices.DeleteFunc(Find(kind, m.sweep(r, kind), m.reported), func(l record.Level) bool { return l.From == 0 })
			all, invented = all+len(m.costs), invented+len(found)
			for i, cost := range m.costs {
				want := Memory
				if i < len(m.sizes) {
					want = cacheName(i)
				}
				at := slices.IndexFunc(found, func(l record.Level) bool { return l.Name == want })
				if at < 0 {
					missed++
					continue
				}
				invented--
				if ratio := (sweep{Kind: kind}).cost(found[at].Latency+found[at].Bandwidth) / cost; ratio < 0.7 || ratio > 1.2*(1+m.tlbShare) {
					wrongFigure++
				}
				if size := found[at].Bytes; i < len(m.sizes) && (size < m.sizes[i]/2 || size > 2*m.sizes[i]) {
					wrongSize++
				}
			}
		}
		t.Logf("%s: of %d levels, %d false and %d missed; %d figures out by over 20%% up or 30%% down, and %d sizes by a factor of 2",
			name, all, invented, missed, wrongFigure, wrongSize)
		if max(invented, missed) > all/250 || max(wrongFigure, wrongSize) > all/100 {
			t.Errorf("%s: too many", name)
		}
	}
}

func TestCurvesWithoutStepsHaveNoLevels(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for _, kind := range []Kind{Latency, Bandwidth} {
		invented := 0
		for range 1000 {
			m := model{costs: []float64{1}, reported: []int64{32 * kib, mib, 32 * mib}}
			if Find(kind, m.sweep(r, kind), m.reported) != nil {
				invented++
			}
		}
		if t.Logf("%d of 1000 flat curves have levels", invented); invented > 10 {
			t.Error("too many")
		}
	}
	if got := Find(Latency, nil, []int64{32 * kib}); got != nil {
		t.Errorf("no points give %+v", got)
	}
}

// zen3 is a measured sweep from a busy virtual machine, in KiB and ns.
func zen3() (points []Point) {
	for _, p := range [][2]float64{
		{4, 2.5}, {6, 1.3}, {8, 1.6}, {12, 1.3}, {16, 1.4}, {24, 1.2}, {32, 1.3}, {48, 3.7}, {64, 3.8}, {96, 3.8}, {128, 3.8}, {192, 3.8},
		{256, 3.8}, {384, 4.6}, {512, 5.5}, {768, 12.3}, {1024, 13.6}, {1536, 14.8}, {2048, 15.4}, {3072, 16.1}, {4096, 16.4}, {6144, 24.8},
		{8192, 29.8}, {12288, 67.3}, {16384, 79.9}, {24576, 105.6}, {32768, 121.5}, {49152, 124.3}, {65536, 128.4}, {98304, 145.8}, {131072, 143.5},
	} {
		points = append(points, Point{int64(p[0]) * kib, p[1]})
	}
	return points
}

func names(found []record.Level) string {
	var all []string
	for _, l := range found {
		if all = append(all, l.Name); l.From == 0 {
			all[len(all)-1] += "?"
		}
	}
	return strings.Join(all, " ")
}

func TestAMeasuredSweep(t *testing.T) {
	want := []record.Level{
		{Name: "L1", From: 4 * kib, To: 32 * kib, Bytes: 32 * kib, SystemBytes: 32 * kib, Latency: 1.3},
		{Name: "L2", From: 48 * kib, To: 256 * kib, Bytes: 512 * kib, SystemBytes: 512 * kib, Latency: 3.8},
		{Name: "L3", From: 1 * mib, To: 4 * mib, Bytes: 8 * mib, SystemBytes: 32 * mib, Latency: 15.4},
		{Name: Memory, From: 24 * mib, To: 128 * mib, Latency: 143.5},
	}
	if got := Find(Latency, zen3(), []int64{32 * kib, 512 * kib, 32 * mib}); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestTheSystemNamesLevelsAndMakesNone(t *testing.T) {
	for want, caches := range map[string][]int64{
		"unnamed unnamed unnamed unnamed": nil,
		"L1 L2 unnamed memory":            {32 * kib, 512 * kib},
		"L1 L2 L3 unnamed":                {32 * kib, 512 * kib, 256 * mib},
		"L1 L2 L3 L4? memory":             {32 * kib, 512 * kib, 8 * mib, 24 * mib},
	} {
		if got := names(Find(Latency, zen3(), caches)); got != want {
			t.Errorf("with caches of %v: got %s, want %s", caches, got, want)
		}
	}
	if got := names(Find(Latency, zen3()[7:21], []int64{32 * kib, 512 * kib, 32 * mib})); got != "L2 L3" {
		t.Errorf("a part of the sweep gives %s", got)
	}
}

func TestSweepsAcrossPoints(t *testing.T) {
	r := &record.Record{Swept: []string{"isa", "per_rank"}, Points: 2}
	for _, isa := range []string{"go", "avx2", "neon"} {
		for _, p := range zen3() {
			res := record.Result{
				Bench: "sum", Point: len(r.Results), Valid: isa != "neon" || p.Bytes != mib, Info: record.Values{},
				Params:  record.Values{"isa": record.Text(isa), "per_rank": record.Int(p.Bytes)},
				Metrics: map[string]record.Metric{"bandwidth": {Value: 1e11 / math.Sqrt(p.Figure)}, "time": {Value: 1}},
			}
			Describe(&res, p.Bytes, []int64{32 * kib, 512 * kib, 32 * mib})
			r.Results = append(r.Results, res)
		}
	}
	AddToSweeps(r)
	for i, res := range r.Results {
		want := ""
		if i == len(zen3())-1 || i == 2*len(zen3())-1 { // the third sweep has wrong data
			want = "L1 L2 L3 memory"
		}
		if got := names(res.Levels); got != want {
			t.Errorf("result %d has the levels %q, want %q", i, got, want)
		}
	}
	if got := strings.Join(strings.Fields(Tables(r)), " "); !strings.Contains(got, "ends at point 61 level") || !strings.Contains(got, " L2 512 KiB 512 KiB 51.3 GB/s 48 KiB ") {
		t.Errorf("the tables are %s", got)
	}
}
