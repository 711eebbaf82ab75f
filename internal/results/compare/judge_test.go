package compare

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/results/record"
)

type runs = []*record.Record

func compareRuns(a, b runs, metric string, stored ...*record.Record) Comparison {
	return Runs(a, b, Question{Metric: metric, Margin: DefaultMargin}, func() runs { return stored })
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
		up, down := compareRuns(a, b, "m"), compareRuns(b, a, "m")
		p := up.Points[0]
		if got := fmt.Sprint(p.Ratio, " ", p.Verdict, " ", down.Points[0].Verdict); got != want || math.Abs(*p.P-2.0/70*Alpha/storedLevel) > 1e-9 || up.Directed() != (m.Better != "") || !up.InTurns {
			t.Errorf("%v: %s with p = %v, want %s", m, got, *p.P, want)
		}
	}
}

func TestOneStallDoesNotSetALaunchsFigure(t *testing.T) {
	for stat, want := range map[bench.Stat]float64{bench.Mean: 2, bench.Best: 1} {
		if got := figureOf(launch{}, bench.Time.Of([]float64{1, 2, 300}, stat)).value; got != want {
			t.Errorf("%s: %v", stat, got)
		}
	}
}

// Points from different launches are separate chances of a false alarm.
func TestSeparateLaunchesShareTheErrorRate(t *testing.T) {
	for n, want := range map[int]string{4: BySpread, 5: ByLaunches} {
		var sides [2]runs
		for side, level := range []float64{1, 2} {
			sides[side] = exactly(fmt.Sprint(side), bench.Time, slices.Repeat([]float64{level}, 2*n)...)
			for _, r := range sides[side][n:] {
				r.Results[0].Bench = "y"
			}
		}
		for _, p := range compareRuns(sides[0], sides[1], "m").Points {
			if p.Basis != want || p.Verdict != Worse {
				t.Errorf("%d launches: %+v", n, p)
			}
		}
	}
}

func TestOneLaunchASideShowsOnlyAGrossChange(t *testing.T) {
	for want, samples := range map[string][]float64{Worse: {6, 7, 8}, Undecided: {1, 700, 800}, Better: {0.1, 0.1, 0.1}} {
		b := exactly("b", bench.Time, 1)
		b[0].Results[0].Metrics["m"] = bench.Time.Of(samples, bench.Mean)
		if p := compareRuns(exactly("a", bench.Time, 1), b, "m").Points[0]; p.Verdict != want || p.CI95 != nil {
			t.Errorf("samples %v: %+v", samples, p)
		}
	}
}

func TestOnlyLaunchesOfTheSameSettingTellTheSpread(t *testing.T) {
	for name, change := range map[string]func(*record.Record){
		"nothing":  func(r *record.Record) { r.Env = map[string]string{"SLURM_JOB_ID": r.ID} },
		"ranks":    func(r *record.Record) { r.Launch.Ranks = 7 },
		"library":  func(r *record.Record) { r.Launch.Library = "other" },
		"variable": func(r *record.Record) { r.Env = map[string]string{"UCX_TLS": "tcp"} },
		"param":    func(r *record.Record) { r.Results[0].Params = record.Values{"window": record.Int(2)} },
	} {
		stored := exactly("s", bench.Time, 100, 101, 99, 100, 102, 98)
		for _, r := range stored {
			change(r)
		}
		p := compareRuns(exactly("a", bench.Time, 100), exactly("b", bench.Time, 130), "m", stored...).Points[0]
		if (p.Verdict == Worse) != (name == "nothing") {
			t.Errorf("stored runs that differ in %s: %+v", name, p)
		}
	}
}

func TestGate(t *testing.T) {
	same, slow := []float64{10, 11, 10, 11}, []float64{20, 21, 20, 21}
	for name, c := range map[string]struct {
		b     []float64
		spoil func(a, b runs)
		code  int
		says  string
	}{
		"equal":               {same, nil, 0, "<nil>"},
		"one launch, as fast": {same[:1], nil, 0, "<nil>"},
		"slow":                {slow, nil, fault.Short, "worse than A, and under 0.95 of it, in x m (0.512)"},
		"one launch, slow":    {slow[:1], nil, fault.Failed, "too few launches"},
		"one launch, gross":   {[]float64{100}, nil, fault.Short, "worse than A"},
		"noisy":               {[]float64{9, 11, 13, 15}, nil, 0, "<nil>"},
		"noisy and far under": {[]float64{9, 20, 21, 40}, nil, fault.Failed, "too few launches"},
		"as slow as A may be": {[]float64{9, 20, 21, 40}, func(a, _ runs) { a[0].Results[0].Metrics["m"] = bench.Time.Exactly(21) }, 0, "<nil>"},
		"wrong data in B":     {same, func(_, b runs) { b[1].Status, b[3].Status = record.Invalid, record.Invalid }, fault.Invalid, "data check: b1 of B, b3 of B"},
		"wrong data in A":     {slow, func(a, _ runs) { a[0].Status = record.Invalid }, fault.Invalid, "a0 of A\nB is worse"},
		"wrong, then killed":  {same, func(_, b runs) { b[2].Status, b[2].Results[0].Valid = record.Incomplete, false }, fault.Invalid, "b2 of B"},
		"cut short":           {same, func(_, b runs) { b[0].Status, b[0].Results = record.Timeout, nil }, fault.Failed, "b0 of B (timeout)"},
		"a point is missing":  {same[:1], func(_, b runs) { b[0].Results = nil }, fault.Failed, "no checked figure for x m"},
	} {
		a, b := exactly("a", bench.Time, same...), exactly("b", bench.Time, c.b...)
		if c.spoil != nil {
			c.spoil(a, b)
		}
		if err := compareRuns(a, b, "m").Gate(0.95); fault.Code(err) != c.code || !strings.Contains(fmt.Sprint(err), c.says) {
			t.Errorf("%s: exit code %d, %v", name, fault.Code(err), err)
		}
	}
}

func TestAParameterThatFollowsFromASweptOneKeepsNoRowsApart(t *testing.T) {
	var sides [2]runs
	for side := range sides {
		sides[side] = exactly(fmt.Sprint(side), bench.Time, 1, 2)
		for i, r := range sides[side] {
			r.Swept, r.Results[0].Params = []string{"each"}, record.Values{"each": record.Int(i + 1), "total": record.Int((i + 1) * (side + 3))}
		}
	}
	if c := compareRuns(sides[0], sides[1], "m"); fmt.Sprint(c.Points) != "[x each=1 m x each=2 m]" {
		t.Error(c.Points, c.OnlyInA)
	}
}

func TestACostThatRecursIsInALaunchsFigure(t *testing.T) {
	times := slices.Repeat([]float64{1, 1, 1, 5}, 10)
	rate := bench.Bandwidth.Summarise(times, bench.Mean, func(seconds float64) float64 { return 8 / seconds })
	if time, rate := figureOf(launch{}, bench.Time.Of(times, bench.Mean)).value, figureOf(launch{}, rate).value; time != 2 || rate != 4 {
		t.Errorf("the time is %v and the rate %v, want 2 and 4", time, rate)
	}
}

func TestEverySelectionFromALaunchIsThatLaunch(t *testing.T) {
	part := func(r *record.Record) *record.Record { return r.Narrow("size=8", func(int) bool { return true }) }
	stored := exactly("s", bench.Time, 100, 101, 99, 100, 102, 98, 100, 130)
	if p := compareRuns(runs{part(stored[6])}, runs{part(stored[7])}, "m", stored...).Points[0]; p.Verdict != Worse {
		t.Errorf("the regression is part of its own spread: %+v", p.Outcome)
	}
	if p := compareRuns(stored[:1], runs{stored[7], part(stored[7])}, "m").Points[0]; p.NB != 1 {
		t.Errorf("one launch counts %d times", p.NB)
	}
	var first, second runs
	for _, r := range stored {
		first, second = append(first, part(r)), append(second, r.Narrow("size=16", func(int) bool { return true }))
	}
	if compareRuns(first, second, "m").InTurns {
		t.Error("two settings within each launch pass for launches in turns")
	}
}

// A run measures one row twice, and only the faster of the two becomes slower.
func TestDifferentLaunchesAreNoRepeats(t *testing.T) {
	for want, differ := range map[string]func(r *record.Record, i int){
		"x stage=1 m": func(r *record.Record, i int) { r.Parts[i].Command = []string{"mpirun", fmt.Sprint(i)} },
		"x nodes=1 m": func(r *record.Record, i int) {
			r.Parts[i].Nodes = []record.Node{{Hosts: []record.Host{{Name: "a"}, {Name: "b"}}[:i+1]}}
		},
		"x threads=1 m": func(r *record.Record, i int) { r.Results[i].Info = record.Values{"threads": record.Int(i + 1)} },
	} {
		var sides [2]runs
		for side := range sides {
			sides[side] = exactly(fmt.Sprint(side), bench.Time, slices.Repeat([]float64{float64(1 + side)}, 5)...)
			for _, r := range sides[side] {
				r.Parts, r.Results = make([]record.Part, 2), append(r.Results, exactly("", bench.Time, 10)[0].Results...)
				r.Results[1].Part = 1
				differ(r, 0)
				differ(r, 1)
			}
		}
		if c := compareRuns(sides[0], sides[1], "m"); len(c.Points) != 2 || c.Points[0].String() != want || fault.Code(c.Gate(0.95)) != fault.Short {
			t.Errorf("%s: %v, %q", want, c.Points, c.Answer)
		}
	}
}

func TestAHistoryPassesNothingThatItDidNotCompare(t *testing.T) {
	all := exactly("s", bench.Time, 100, 101, 99, 100, 102, 98, 100)
	for _, r := range all {
		r.Results = append(r.Results, r.Results[0])
		r.Results[1].Bench = "y"
	}
	tonight, q := &all[6].Results[1], Question{Metric: "m", Margin: DefaultMargin}
	if c := History(all[6:], all[:6], q); c.Gate(0.95) != nil || c.Unmatched() != nil {
		t.Errorf("%+v", c)
	}
	tonight.Info = record.Values{"threads": record.Int(3)}
	if got := History(all[6:], all[:6], q).Unmatched(); fmt.Sprint(got) != "[y]" {
		t.Errorf("with fewer threads, %v has no history", got)
	}
	*tonight = record.Result{Bench: "y", Skipped: "no GPU"}
	if err := History(all[6:], all[:6], q).Gate(0.95); !strings.Contains(fmt.Sprint(err), "no checked figure for y") {
		t.Errorf("a skipped row gives %v", err)
	}
}

func TestAWarningIsGivenOnce(t *testing.T) {
	m := newMachine("steady", 1)
	a := m.block(3, 1)
	for _, r := range a {
		for i := range r.Results {
			r.Results[i].Axes = []string{"size"}
		}
	}
	a[0].Results[0].Warnings, a[0].Results[1].Warnings = []string{"rare", "noisy"}, []string{"noisy; seen on n1"}
	a[2].Results[1].Warnings = []string{"noisy; seen on n2"}
	want := []string{"noisy; seen on n1, n2 (in 2 of 3 launches; size 1024, 2048)", "rare (in 1 of 3 launches; size 1024)"}
	if got := compareRuns(a, m.block(1, 1), "").WarningsA; !slices.Equal(got, want) {
		t.Errorf("%q", got)
	}
}

func TestEveryFigureOfAHostIsCompared(t *testing.T) {
	a, b := exactly("a", bench.Bandwidth, 100), exactly("b", bench.Bandwidth, 100)
	for r, flops := range map[*record.Record]float64{a[0]: 100, b[0]: 10} {
		res := &r.Results[0]
		res.Headline, res.Axes, res.Metrics["flops"] = "m", []string{"host"}, bench.Flops.Exactly(flops)
	}
	if c := compareRuns(a, b, ""); fault.Code(c.Gate(0.95)) != fault.Short {
		t.Error(c.Answer)
	}
}
