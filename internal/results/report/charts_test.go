package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gobench/internal/bench"
	"gobench/internal/results/record"
	"gobench/internal/results/report/plot"
)

func legend(c plot.Chart) (names []string) {
	for _, s := range c.Series {
		if s.Name != "" {
			names = append(names, s.Name)
		}
	}
	return names
}

func near(got, want float64) bool { return math.Abs(got/want-1) < 0.02 }

func TestEachSideHasOneLineAndARatio(t *testing.T) {
	var sides [3][]*record.Record
	for day := range 15 {
		sides[day%3] = append(sides[day%3], latencies(day, 5, fmt.Sprint("MPI ", day%3, ", built today"), []float64{1, 2, 1}[day%3]))
	}
	in := inputOf(sides[:]...)
	c := drawn[plot.Chart](t, in, "Time by size")
	if want := []string{"A: side0 (MPI 0)", "B: side1 (MPI 1)", "C: side2 (MPI 2)"}; !slices.Equal(legend(c), want) {
		t.Errorf("the legend is %q, want %q", legend(c), want)
	}
	if p := c.Series[1].Points[0]; len(c.Series[1].Points) != 5 || !near(p.Y, 2.016e-6) || p.Low >= p.Y || p.High <= p.Y {
		t.Errorf("B has %+v", c.Series[1].Points)
	}
	c = drawn[plot.Chart](t, in, "Speed ratio from time")
	judged, _, _ := in.Compare(sides[0], sides[1])
	if p, want := c.Series[0].Points[0], judged.Points[0]; p.Y != want.Ratio || p.Low != want.CI95[0] || !p.Alert || c.Series[1].Points[0].Alert {
		t.Errorf("the ratio is %+v, and compare has %+v", p, want)
	}
	shows(t, in, "B (side1) against A (side0) B is", "slower at every size", "C (side2) against A (side0) C is the same within 5%")
}

func TestAnExperimentLeavesOutItsDiscardedRound(t *testing.T) {
	r := newRecord(0, "pingpong")
	r.Experiment = &record.Experiment{Sides: []record.Side{{Name: "old"}, {Name: "new"}}, Margin: 0.05, Level: 0.03}
	for part := range 42 {
		times := float64(1 + part%2)
		if part < 2 {
			times = 100
		} else if part%2 == 0 {
			r.Experiment.Rounds = append(r.Experiment.Rounds, []int{part, part + 1})
		}
		for _, res := range latencies(part, 3, "", times).Results {
			res.Part, res.Point, res.Params[record.SideParam] = part, part, record.Text(r.Experiment.Sides[part%2].Name)
			r.Results = append(r.Results, res)
		}
		r.Parts = append(r.Parts, r.Launches()[0])
	}
	if c := drawn[plot.Chart](t, one(r), "Time by size"); !slices.Equal(legend(c), []string{"old", "new"}) || !strings.Contains(c.Series[1].Points[0].Tip, "median of 20 launches") {
		t.Errorf("got %+v", c.Series)
	}
	shows(t, one(r), "new against old new is", "slower at every size")
}

func TestLegendsSayWhatDiffers(t *testing.T) {
	var runs []*record.Record
	for day, setting := range []string{"rc,sm,self,and a long tail 1", "rc,sm,self,and a long tail 2", "", ""} {
		r := latencies(day, 3, "MPI", 1)
		r.Env = map[string]string{"UCX_SAME": "1", "SLURM_JOB_ID": fmt.Sprint(day)}
		if setting != "" {
			r.Env["UCX_TLS"] = setting
		}
		for i, res := range r.Results {
			res.Params["iterations"] = record.Int(1000 >> i)
		}
		runs = append(runs, r)
	}
	want := []string{"UCX_TLS=rc,sm,self,and a long tail 1", "UCX_TLS=rc,sm,self,and a long tail 2", "UCX_TLS not set"}
	if got := legend(drawn[plot.Chart](t, one(runs...), "Time by size")); !slices.Equal(got, want) {
		t.Errorf("the legend is %q, want %q", got, want)
	}
}

func TestAnIntervalBelongsToItsMark(t *testing.T) {
	for stat, want := range map[bench.Stat]bool{bench.Median: true, bench.Mean: false, bench.Best: false} {
		r := newRecord(0, "b")
		add(r, "", nil, "time", bench.Time.Of([]float64{1e-9, 1.8e-9, 1.9e-9, 1.9e-9, 2e-9, 2.1e-9, 9e-9}, stat))
		if p := drawn[plot.Chart](t, one(r), "Time").Series[0].Points[0]; p.High > p.Low != want || want && p.Label != "1.9 ns" {
			t.Errorf("%s: %+v", stat, p)
		}
	}
}

func TestAHistoryHasItsChangePointAndALineForEachSetting(t *testing.T) {
	var runs []*record.Record
	for day := range 22 {
		r := latencies(day, 8, "MPI 1", 1)
		if day >= 12 {
			r.Launch.Library, r.Results[3] = "MPI 2", latencies(day, 8, "", 1.5).Results[3]
		}
		if day >= 20 {
			r.Launch.Ranks = 4
		}
		runs = append(runs, r)
	}
	c := drawn[plot.Chart](t, one(runs...), "History of time: 128 B") // the row that moved
	change := slices.IndexFunc(c.Guides, func(g plot.Guide) bool { return g.Vertical })
	if !slices.Equal(legend(c), []string{"ranks=2", "ranks=4"}) || change < 0 || c.Guides[change].At != seconds(runs[12].Started) {
		t.Errorf("lines %q with guides %+v", legend(c), c.Guides)
	}
	shows(t, one(runs...), "Change point of pingpong at run 0000000c, 2026-01-13", "slower at 128 B", "library MPI 1 MPI 2")
	if c := drawn[plot.Chart](t, one(runs[:12]...), "History of time: 8 B"); c.Guides != nil {
		t.Errorf("a steady history has %+v", c.Guides)
	}
}

func TestScalingHasItsIdealLine(t *testing.T) {
	var runs []*record.Record
	for day, rate := range []float64{10e9, 18e9, 30e9} {
		r := newRecord(day, "copy")
		r.Launch.Ranks, r.Nodes[0].Hosts = 8<<day, make([]record.Host, 1<<day)
		add(r, "", nil, "bandwidth", bench.Bandwidth.Exactly(rate))
		runs = append(runs, r)
	}
	c := drawn[plot.Chart](t, one(runs...), "Bandwidth by nodes (throughput scaling)")
	if ideal, measured := c.Series[0].Points[2], c.Series[1].Points[2]; ideal.X != 4 || !near(ideal.Y, 40e9) || measured.Y != 30e9 {
		t.Errorf("at the last step %+v is ideal and %+v measured", ideal, measured)
	}
	if p := drawn[plot.Chart](t, one(runs...), "Efficiency by nodes").Series[0].Points[2]; !near(p.Y, 75) {
		t.Errorf("the efficiency is %+v", p)
	}
}

func TestShapesOfTheMemorySystem(t *testing.T) {
	r := everything(0)
	r.Bench = "cells"
	for i, v := range []float64{9e-8, 2e-7, 3e-7} {
		res := add(r, "", record.Values{"cpu_node": record.Int(i / 2), "memory_node": record.Int(i % 2)}, "latency", bench.Time.Exactly(v))
		res.Plot, res.Axes = record.MatrixPlot, []string{"cpu_node", "memory_node"}
	}
	if m := drawn[plot.Matrix](t, one(r), "Latency by CPU node and memory node"); m.At(1, 0) != 3e-7 || m.At(1, 1) != 0 {
		t.Errorf("the second row is %g, %g", m.At(1, 0), m.At(1, 1))
	}
	if c := drawn[plot.Chart](t, one(r), "Time by working set"); len(c.Zones) != 1 || c.Zones[0].To != 32 || c.Guides[0].At != 40 {
		t.Errorf("levels at %+v and %+v", c.Zones, c.Guides)
	}
	if c := drawn[plot.Chart](t, one(r), "Latency by bandwidth"); c.Series[0].Points[1].Y != 3e-7 || c.Series[1].Points[0].X != 9e10 {
		t.Errorf("the curve is %+v", c.Series)
	}
	if c := drawn[plot.Chart](t, one(r), "Roofline"); c.Series[0].Points[1].X != 5 {
		t.Errorf("the roof is %+v", c.Series[0])
	}
}

func TestSentencesThatSayTheSameAreJoined(t *testing.T) {
	got := joinAlike([]string{"a x: B is slower.", "a y: B is the same.", "b x: B is slower.", "That takes more."})
	if want := []string{"a x, b x: B is slower.", "a y: B is the same.", "That takes more."}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
