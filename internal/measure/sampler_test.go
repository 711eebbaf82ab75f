package measure

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"gobench/internal/bench"
	"gobench/internal/platform/job"
	"gobench/internal/platform/team"
	"gobench/internal/results/record"
)

// scripted returns a series whose samples take the given seconds, in turn.
func scripted(seconds ...float64) Series {
	taken := 0
	return Series{Batch: 1, Bytes: 12, Check: func(int64) error { return nil }, Time: func(int) float64 {
		taken++
		return seconds[(taken-1)%len(seconds)]
	}}
}

func TestSeriesAreVisitedInTurnsAndCheckedInBlocks(t *testing.T) {
	var log []string
	logged := func(name string) Series {
		return Series{Name: name, Batch: 2, Run: func(passes int) { log = append(log, fmt.Sprint(name, passes)) }}
	}
	a, b := logged("a"), logged("b")
	a.SkipWarmup, a.Reset = true, func() { log = append(log, "reset") }
	b.BeforeSample = func(sample int) { log = append(log, fmt.Sprint("before", sample)) }
	b.Check = func(passes int64) error {
		log = append(log, fmt.Sprint("check", passes))
		return fmt.Errorf("wrong after %d", passes)
	}
	results := runOn(job.Lone{}).All.MeasureInTurns(Plan{WarmupSamples: 1, Count: 3, Discard: 1, CheckEvery: 2}, a, b)
	if got, want := strings.Join(log, " "), "b2 reset a2 before0 b2 a2 before1 b2 check4 reset a2 before2 b2 check2"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	for _, res := range results {
		if times := res.Metrics[bench.Time.Name]; res.Valid || res.Error != "wrong after 4" || times.N != 2 || times.Batch != 2 {
			t.Errorf("got %+v", res)
		}
	}
}

func TestOneWrongSampleSpoilsOnlyItsSeries(t *testing.T) {
	wrong := scripted(1)
	wrong.CheckSample = func(sample int) error { return map[int]error{1: errors.New("lost")}[sample] }
	results := runOn(job.Lone{}).All.MeasureInTurns(Plan{Count: 3}, scripted(1), wrong)
	if !results[0].Valid || results[1].Valid || results[1].Error != "lost" {
		t.Errorf("got %+v", results)
	}
}

func TestTheWarmupFindsABatchThatHidesTheOverhead(t *testing.T) {
	series := scripted()
	series.Batch, series.Time = 0, func(passes int) float64 { return 1e-6 * float64(passes) }
	s := runOn(job.Lone{}).All.NewSampler(Plan{}, series)
	s.overhead = 20e-6
	s.warmUp(s.tracks[0])
	if batch := s.tracks[0].Batch; batch < 4000 || batch > 4500 {
		t.Errorf("a sample has %d passes", batch)
	}
}

func TestRulesOverRanks(t *testing.T) {
	seconds := [][]float64{{1, 3}, {4, 3}}
	for rule, want := range map[Rule]struct {
		time, bandwidth float64
		byRank          []float64
	}{
		SlowestRank: {3, 8, []float64{12, 4}},
		MeanOfRanks: {2.5, 15, []float64{12, 3}},
	} {
		measureOn := func(m meeting) record.Result {
			return runOn(m).All.MeasureInTurns(Plan{Rule: rule, Count: 2}, scripted(seconds[m.rank]...))[0]
		}
		first := newMeeting(2)
		second := first
		second.rank = 1
		go measureOn(second)
		got := measureOn(first).Metrics
		if rate := got[bench.Bandwidth.Name]; got[bench.Time.Name].Value != want.time || rate.Value != want.bandwidth || !slices.Equal(rate.Ranks.Values, want.byRank) {
			t.Errorf("rule %d gives %+v, over ranks %+v", rule, got, rate.Ranks)
		}
	}
}

func TestWarningsAboutSeries(t *testing.T) {
	for _, c := range []struct {
		seconds []float64
		uneven  bool
		want    string
	}{
		{[]float64{11, 12, 99}, false, ""},
		{[]float64{9, 9, 9}, false, "samples are too short"},
		{[]float64{11, 14, 14}, false, "the median sample"},
		{[]float64{11, 14, 14}, true, ""},
	} {
		series := scripted(c.seconds...)
		series.Tick = 0.1
		got := runOn(job.Lone{}).All.MeasureInTurns(Plan{Count: 3, Uneven: c.uneven}, series)[0].Warnings
		if len(got) != min(1, len(c.want)) || !strings.HasPrefix(strings.Join(got, ""), c.want) {
			t.Errorf("%+v gives %q", c, got)
		}
	}
}

func TestShortSamplesOnACPUAreWarnedOf(t *testing.T) {
	tick := ClockTick().Seconds()
	for _, c := range []struct {
		ticks, overheadTicks float64
		warns                bool
	}{{99, 1, true}, {101, 1, false}, {1000, 51, true}, {1000, 49, false}} {
		s := runOn(job.Lone{}).All.NewSampler(Plan{}, scripted(c.ticks*tick))
		s.overhead = c.overheadTicks * tick
		s.Take(1)
		if got := s.CollectResults()[0].Warnings; slices.Contains(got, tooShort+"; ") != c.warns {
			t.Errorf("%+v gives %q", c, got)
		}
	}
}

func TestOnlyLongWaitsAreInterference(t *testing.T) {
	const ms = time.Millisecond
	for _, c := range []struct {
		wait, elapsed time.Duration
		warns         bool
	}{{11 * ms, 100 * ms, true}, {9 * ms, 100 * ms, false}, {ms / 2, ms, false}} {
		w := cpuWatch{threads: &Placement{}, waits: []time.Duration{0, c.wait}, elapsed: c.elapsed}
		if got := w.collectWarnings(runOn(job.Lone{}).All); (got != nil) != c.warns {
			t.Errorf("%+v gives %q", c, got)
		}
	}
}

func TestTheWatchAddsUpOnlyWhileItRuns(t *testing.T) {
	threads, err := team.Start(1, nil, false)
	if err != nil {
		t.Fatal(err)
	}
	defer threads.Stop()
	defer func(real func() time.Duration) { waited = real }(waited)
	w := cpuWatch{threads: &Placement{Team: threads}}
	for _, reading := range []time.Duration{100, 103, 200, 204} {
		waited = func() time.Duration { return reading }
		w.toggle()
	}
	if w.waits[0] != 7 {
		t.Errorf("the thread waited for %v", w.waits[0])
	}
}
