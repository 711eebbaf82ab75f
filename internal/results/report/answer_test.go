package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gobench/internal/bench"
	"gobench/internal/results/record"
	"gobench/internal/results/report/plot"
)

func TestPassStandsOnlyOverRunsThatPassed(t *testing.T) {
	last := func(r *record.Record) *record.Result { return &r.Results[len(r.Results)-1] }
	// Each leaves the stored verdict at pass, as a record from anywhere might.
	for name, c := range map[string]struct {
		spoil func(*record.Record)
		want  string
	}{
		"healthy":            {func(*record.Record) {}, "PASS"},
		"failed":             {func(r *record.Record) { r.Verdict = record.Fail }, "FAIL"},
		"invalid":            {func(r *record.Record) { r.Status = record.Invalid }, "FAIL"},
		"one wrong result":   {func(r *record.Record) { r.Results[0].Valid = false }, "FAIL"},
		"killed":             {func(r *record.Record) { r.Status = record.Incomplete }, "INCOMPLETE"},
		"timed out":          {func(r *record.Record) { r.Status = record.Timeout }, "INCOMPLETE"},
		"not judged":         {func(r *record.Record) { r.Verdict = record.NoVerdict }, "NO VERDICT"},
		"a busy host":        {func(r *record.Record) { last(r).Info["verdict"] = record.Text("not measured") }, "NO VERDICT"},
		"a missed contract":  {func(r *record.Record) { r.Results[0].Metrics["memory_bandwidth"].Limit.Expected = 500e9 }, "NO VERDICT"},
		"a host left out":    {func(r *record.Record) { r.Results = r.Results[:len(r.Results)-1] }, "NO VERDICT"},
		"a score is missing": {func(r *record.Record) { r.Suite = &record.Suite{Scores: []record.Score{{AtMost: new(1.0)}}} }, "NO VERDICT"},
	} {
		r := checked(4, false)
		c.spoil(r)
		// It is the oldest of more runs than are shown in full.
		many := []*record.Record{r}
		for day := range 2 * mostDetailed {
			many = append(many, checked(4, false))
			many[day+1].Started = r.Started.AddDate(0, 0, day+1)
		}
		for _, runs := range [][]*record.Record{{r}, many} {
			if got := answerOf(newRuns(one(runs...).Sides), nil).Word; got != c.want {
				t.Errorf("%s, among %d runs: %s, want %s", name, len(runs), got, c.want)
			}
		}
	}
	shows(t, one(checked(4, false), latencies(1, 1, "", 1)), "NO VERDICT Of 2 runs, 1 passed, 1 only measured.")
	if page := written(t, one(latencies(1, 1, "", 1))); strings.Contains(page, `id="answer"`) {
		t.Error("a plain benchmark has a verdict")
	}
}

func TestTheAnswerComesFirst(t *testing.T) {
	in := one(checked(20, true))
	in.Title = "Rack 7"
	shows(t, in, "Rack 7", "FAIL 4 of 20 hosts are at fault. 3 of 14 clauses are not met.",
		"Every host ok 16 of 20 ok ✗ not met 2 bad link, 2 slow",
		"Link bandwidth ≥ 21.6 GB/s median 24 GB/s − 10% 7.8", "✗ not met node0000, node0003, node0019",
		"Memory bandwidth ≥ 360 GB/s median 400 GB/s − 10% 355 GB/s node0001 −1.4% ✗ not met node0001",
		"Kernel3 ≥ 3.6 Tflop/s", "✓ met Kernel4", // a cause that names a metric does not blame it
		"Memory bandwidth ≥ 350 GB/s contract 355 GB/s node0001 +1.4% ✓ met",
		"node0001 slow memory_bandwidth 11.3% below the median likely cause: kernel3 is off", "The hosts")
	shows(t, one(checked(4, false)), "PASS 4 of 4 hosts are ok. 14 of 14 clauses are met.")
}

func TestAClauseIsNotMetByAHostWithoutAVerdict(t *testing.T) {
	r := checked(4, false)
	r.Results, r.Status = r.Results[:4], record.Timeout
	r.Judge(false)
	shows(t, one(r), "INCOMPLETE", "4 of 4 hosts are without a verdict. 13 of 13 clauses are not judged.", "the check did not end")
}

func TestAClauseIsNotMetByAFaultyHostThatLacksTheFigure(t *testing.T) {
	r := checked(4, true)
	delete(r.Results[0].Metrics, "kernel5")
	shows(t, one(r), "Kernel5 ≥ 3.6 Tflop/s", "? not judged node0000 Kernel0")
}

func TestAClauseOfTheContractIsShownWithoutItsFigure(t *testing.T) {
	r := checked(4, false)
	r.Results, r.Status = r.Results[:4], record.Timeout
	add(r, "contract", nil, "", record.Metric{}).Info = record.Values{"memory_bandwidth": record.Float(350e9), "link_latency": record.Float(2e-6)}
	r.Judge(false)
	in := one(r)
	in.Tables = func(string) *bench.Declaration {
		return &bench.Declaration{Metrics: []bench.Metric{{Name: "memory_bandwidth", Unit: "B/s"}, {Name: "link_latency", Unit: "s", Better: bench.Lower}}}
	}
	shows(t, in, "14 of 14 clauses are not judged.", "Link latency ≤ 2 µs contract none ? not judged it was not measured")
}

func TestACheckWithAnOpenVerdictHasFinished(t *testing.T) {
	r := checked(4, false)
	r.Results[len(r.Results)-1].Info["verdict"], r.Status = record.Text("not measured"), record.Failed
	r.Results = append(r.Results, record.Result{Error: "no verdict on node0003"})
	r.Judge(false)
	shows(t, one(r), "NO VERDICT 1 of 4 hosts is without a verdict.")
	r.Points, r.Results = 2, append(r.Results, record.Result{Point: 1, Error: "the launch failed"})
	shows(t, one(r), "INCOMPLETE The run did not finish")
}

func TestASelectionIsNoCheckThatBrokeOff(t *testing.T) {
	nodes := checked(4, true).Narrow("case=node", func(i int) bool { return i < 4 })
	shows(t, one(nodes), "FAIL", "the selection leaves its verdict out", "The verdict is that of the whole run")
}

func TestThresholdsAreClauses(t *testing.T) {
	r := newRecord(0, "")
	r.Suite = &record.Suite{Name: "contract", Scores: []record.Score{
		{ID: "triad", Unit: "B/s", Value: new(179.96e9), AtLeast: new(180e9), Hidden: true},
		{ID: "ping", Unit: "us", Value: new(1.5), AtLeast: new(1.0), AtMost: new(2.0)},
		{ID: "lost", Unavailable: "its batch failed", AtLeast: new(1.0)},
	}}
	r.Judge(false)
	shows(t, one(r), "FAIL 1 of 4 clauses is not met. 1 of 4 clauses is not judged.", "triad ≥ 180 GB/s 179.96 GB/s −0.022% ✗ not met",
		"lost ≥ 1 none ? not judged its batch failed", "ping ≥ 1 µs 1.5 µs +50% ✓ met", "ping ≤ 2 µs 1.5 µs +25% ✓ met")
}

func TestNoPlotOfAFleetIsDropped(t *testing.T) {
	r := checked(4, true)
	for i := range 4 {
		for part := range 2 * mostOptional {
			r.Results[i].Metrics[fmt.Sprint("more", part)] = r.Results[i].Metrics["kernel0"]
		}
	}
	if got, want := strings.Count(written(t, one(r)), "<figure>"), 2*mostOptional+13; got != want {
		t.Errorf("%d plots, want %d", got, want)
	}
}

func TestARecordWithoutLimitsStillNamesItsFaults(t *testing.T) {
	r := checked(20, true)
	for _, res := range r.Results {
		for key, m := range res.Metrics {
			m.Limit = nil
			res.Metrics[key] = m
		}
	}
	shows(t, one(r), "FAIL", "10 of 13 clauses are without a recorded limit.", "Memory bandwidth none recorded 355 GB/s node0001 ✗ not met node0001", "Kernel0 none recorded", "no limit")
	if cables := drawn[plot.Chart](t, one(r), "Link bandwidth").Series[1].Points; len(cables) != 2 || cables[0].Label != "node0003 → node0019" {
		t.Errorf("the cables are %+v", cables)
	}
}

func TestOutliersAreNamedInALargeFleet(t *testing.T) {
	const hosts = plot.MostCells + 50
	in := one(checked(hosts, true))
	c := drawn[plot.Chart](t, in, "Link bandwidth")
	var named []string
	for _, p := range slices.Concat(c.Series[0].Points, c.Series[1].Points) {
		if p.Label != "" {
			named = append(named, fmt.Sprint(p.Label, " ", p.Y))
		}
	}
	if want := []string{"node0000 8e+09", "node0003 → node0299 1.25e+10"}; !slices.Equal(named, want) || c.Guides[0].At != 21.6e9 {
		t.Errorf("%q are named at a limit of %g, want %q", named, c.Guides[0].At, want)
	}
	if !slices.IsSortedFunc(c.Series[0].Points, func(a, b plot.Point) int { return worseFirst(a.Y, b.Y, "higher") }) {
		t.Error("the hosts are not sorted")
	}

	// The one cable is the worst of its square, with the figure of its best attempt.
	m := drawn[plot.Matrix](t, in, "Link bandwidth of every pair")
	f, _ := m.Draw()
	cells, at := f.Hover.Cells, 1*hosts/2+hosts/2-1
	if got := cells.Texts[cells.Values[at]]; got != "12.5 GB/s" || cells.Worst[at] != 3 || len(m.Rings) != 1 {
		t.Errorf("the cell has %s at place %d, with rings %v", got, cells.Worst[at], m.Rings)
	}
}
