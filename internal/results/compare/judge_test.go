package compare

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/results/record"
)

const sizes = 12

// noise returns the factor on each size's time in one launch.
type noise func(*rand.Rand) func() float64

// steady launches differ by 3% as a whole, and each size by 2% more.
func steady(random *rand.Rand) func() float64 {
	offset := 0.03 * random.NormFloat64()
	return func() float64 { return math.Exp(offset + 0.02*random.NormFloat64()) }
}

var noises = map[string]noise{
	"steady": steady,
	"a launch in ten is slow": func(random *rand.Rand) func() float64 {
		next, factor := steady(random), 1+2*float64(random.IntN(10)/9)
		return func() float64 { return factor * next() }
	},
	"a coarse clock": func(random *rand.Rand) func() float64 {
		return func() float64 { return 1 + 0.2*float64(random.IntN(2)) }
	},
}

// launches returns n sweeps, in which the upper half of the sizes takes slowdown times as long. The samples
// of a launch agree to 0.5%.
func launches(random *rand.Rand, vary noise, side string, n int, slowdown float64) (runs []*record.Record) {
	for i := range n {
		r, next := &record.Record{ID: fmt.Sprint(side, i), Status: record.OK}, vary(random)
		for size := range sizes {
			level := next() * math.Pow(slowdown, float64(2*size/sizes))
			samples := []float64{0.995 * level, 0.998 * level, 0.999 * level, level, 1.001 * level, 1.002 * level, 1.005 * level}
			r.Results = append(r.Results, record.Result{
				Bench: "sweep", Params: record.Values{"size": record.Int(size)}, Valid: true,
				Metrics: map[string]record.Metric{"time": bench.Time.Of(samples, bench.Mean)},
			})
		}
		runs = append(runs, r)
	}
	return runs
}

func TestEqualSidesRarelyShowAChange(t *testing.T) {
	const trials, mostAlarms = 100, 11 // a rate of 5% exceeds that less than once in 200 times
	for name, vary := range noises {
		for _, n := range [][2]int{{1, 1}, {3, 3}, {4, 4}, {4, 6}} {
			random, alarms, exits := rand.New(rand.NewPCG(1, 2)), 0, map[int]int{}
			for range trials {
				c := Runs(launches(random, vary, "a", n[0], 1), launches(random, vary, "b", n[1], 1), "time")
				code := fault.Code(c.Gate(0.95))
				exits[code]++
				if slices.ContainsFunc(c.Points, func(p Point) bool { return p.Verdict == Better || p.Verdict == Worse }) {
					alarms++
				}
				for _, p := range c.Points {
					if (p.Ratio < 0.95 || n[0] < 4) && code == 0 || (p.P == nil) != (n[0] < 4) || (p.CI95 == nil) != (n[0] < 4) {
						t.Fatalf("%s, %v launches: exit code %d with %+v", name, n, code, p)
					}
				}
			}
			t.Logf("%s, %v launches: %d of %d show a change; exit codes %v", name, n, alarms, trials, exits)
			if alarms > mostAlarms || exits[fault.Short] > alarms || n[0] < 4 && alarms > 0 {
				t.Error("too many false alarms")
			}
		}
	}
}

func TestPlantedSlowdownsAreFound(t *testing.T) {
	const trials = 20
	for _, c := range []struct {
		noise     string
		launches  int
		slowdown  float64
		leastSeen int
	}{
		{"steady", 1, 2, 0}, {"steady", 4, 1.1, 6}, {"steady", 4, 1.5, 19}, {"steady", 10, 1.1, 19},
		{"a launch in ten is slow", 10, 1.5, 11},
	} {
		random, exits, covered := rand.New(rand.NewPCG(3, 4)), map[int]int{}, 0
		for range trials {
			vary := noises[c.noise]
			got := Runs(launches(random, vary, "a", c.launches, 1), launches(random, vary, "b", c.launches, c.slowdown), "time")
			exits[fault.Code(got.Gate(0.95))]++
			if p := got.Points[sizes-1]; p.CI95 == nil || p.CI95[0] <= 1/c.slowdown && 1/c.slowdown <= p.CI95[1] {
				covered++
			}
		}
		t.Logf("%+v: exit codes %v; %d intervals hold the true ratio", c, exits, covered)
		if exits[fault.Short] < c.leastSeen || exits[0] > 1 || covered < trials-2 {
			t.Error("too many misses")
		}
	}
}

// exactly returns a run for each of the figures.
func exactly(side string, m bench.Metric, figures ...float64) (runs []*record.Record) {
	for i, figure := range figures {
		runs = append(runs, &record.Record{ID: fmt.Sprint(side, i), Status: record.OK, Started: time.Unix(int64(i), 0), Results: []record.Result{
			{Bench: "x", Valid: true, Metrics: map[string]record.Metric{"m": m.Exactly(figure)}},
		}})
	}
	return runs
}

func TestDirections(t *testing.T) {
	for m, want := range map[bench.Metric]string{bench.Time: "0.5 worse better", bench.Bandwidth: "2 better worse", {}: "2 higher lower"} {
		a, b := exactly("a", m, 9, 10, 10, 11), exactly("b", m, 19, 20, 20, 21)
		up, down := Runs(a, b, "m"), Runs(b, a, "m")
		p := up.Points[0]
		if got := fmt.Sprint(p.Ratio, " ", p.Verdict, " ", down.Points[0].Verdict); got != want || *p.P != 2.0/70 || up.Directed() != (m.Better != "") || !up.InTurns {
			t.Errorf("%v: %s with p = %v, want %s", m, got, *p.P, want)
		}
	}
}

func TestOneStallDoesNotSetALaunchsFigure(t *testing.T) {
	var s series
	s.add(0, "a", bench.Time.Of([]float64{1, 2, 300}, bench.Mean))
	s.add(0, "b", bench.Time.Of([]float64{1, 2, 300}, bench.Best))
	if !slices.Equal(s.figures[0], []float64{2, 1}) {
		t.Error(s.figures[0])
	}
}

// Points from different launches are separate chances of a false alarm.
func TestSeparateLaunchesShareTheErrorRate(t *testing.T) {
	for n, want := range map[int]string{4: "too few to tell 5", 5: "worse 0"} {
		var sides [2][]*record.Record
		for side, level := range []float64{1, 2} {
			sides[side] = exactly(fmt.Sprint(side), bench.Time, slices.Repeat([]float64{level}, 2*n)...)
			for _, r := range sides[side][n:] {
				r.Results[0].Bench = "y"
			}
		}
		for _, p := range Runs(sides[0], sides[1], "m").Points {
			if got := fmt.Sprint(p.Verdict, " ", p.Needed); got != want {
				t.Errorf("%d launches: %s, want %s", n, got, want)
			}
		}
	}
}

func TestGate(t *testing.T) {
	type runs = []*record.Record
	same, slow := []float64{10, 11, 10, 11}, []float64{20, 21, 20, 21}
	for name, c := range map[string]struct {
		b     []float64
		spoil func(a, b runs)
		code  int
		says  string
	}{
		"equal":                {same, nil, 0, "<nil>"},
		"one launch, as fast":  {same[:1], nil, fault.Failed, "too few launches to judge x m; it takes 4 launches a side"},
		"three, faster":        {[]float64{1, 1, 1}, nil, fault.Failed, "it takes 4 launches a side"},
		"slow":                 {slow, nil, fault.Short, "clearly under 0.95 of A in x m (0.512)"},
		"three launches, slow": {slow[:3], nil, fault.Failed, "it takes 4 launches a side"},
		"noisy":                {[]float64{9, 11, 13, 15}, nil, fault.Failed, "it takes about 25 launches a side"},
		"wrong data in B":      {same, func(_, b runs) { b[1].Status, b[3].Status = record.Invalid, record.Invalid }, fault.Invalid, "data check: b1 of B, b3 of B"},
		"wrong data in A":      {slow, func(a, _ runs) { a[0].Status = record.Invalid }, fault.Invalid, "a0 of A\nside B is clearly"},
		"wrong, then killed":   {same, func(_, b runs) { b[2].Status, b[2].Results[0].Valid = record.Incomplete, false }, fault.Invalid, "b2 of B"},
		"cut short":            {same, func(_, b runs) { b[0].Status, b[0].Results = record.Timeout, nil }, fault.Failed, "b0 of B (timeout)"},
		"a point is missing":   {same[:1], func(_, b runs) { b[0].Results = nil }, fault.Failed, "no checked figure for x m"},
	} {
		a, b := exactly("a", bench.Time, same...), exactly("b", bench.Time, c.b...)
		if c.spoil != nil {
			c.spoil(a, b)
		}
		if err := Runs(a, b, "m").Gate(0.95); fault.Code(err) != c.code || !strings.Contains(fmt.Sprint(err), c.says) {
			t.Errorf("%s: exit code %d, %v", name, fault.Code(err), err)
		}
	}
}
