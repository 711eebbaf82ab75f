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

const sizes = 8 // from 1 KiB; a slowdown is planted from 16 KiB on

// machine makes synthetic launches, one after another.
type machine struct {
	*rand.Rand
	kind     string
	launches int
	drift    float64
}

var kinds = []string{"steady", "drifting", "slow launches", "slow sizes", "two levels", "coarse clock"}

func newMachine(kind string, seed int) *machine {
	return &machine{Rand: rand.New(rand.NewPCG(uint64(seed), 2)), kind: kind}
}

// launch differs by 3% as a whole, each size by 2% more, and by whatever the kind of machine adds.
func (m *machine) launch(slowdown float64) *record.Record {
	m.launches++
	m.drift = 0.8*m.drift + 0.04*m.NormFloat64()
	offset := 0.03*m.NormFloat64() + map[string]float64{"drifting": m.drift, "slow launches": float64(m.IntN(10) / 9), "two levels": float64(m.IntN(2))}[m.kind]
	r := &record.Record{ID: fmt.Sprint("run", m.launches), Status: record.OK, Started: time.Unix(int64(m.launches), 0)}
	for size := range sizes {
		level := math.Exp(offset + 0.02*m.NormFloat64())
		if m.kind == "coarse clock" {
			level = 1 + 0.2*float64(m.IntN(2))
		} else if m.kind == "slow sizes" && m.IntN(50) == 0 {
			level *= 1.5
		}
		r.Results = append(r.Results, record.Result{
			Bench: "sweep", Params: record.Values{"size": record.Int(1024 << size)}, Valid: true, Description: record.Description{Headline: "time"},
			Metrics: map[string]record.Metric{"time": bench.Time.Exactly(level * math.Pow(slowdown, float64(2*size/sizes)))},
		})
	}
	return r
}

func (m *machine) block(n int, slowdown float64) (all runs) {
	for range n {
		all = append(all, m.launch(slowdown))
	}
	return all
}

func (m *machine) inTurns(n int, slowdown float64) Comparison {
	var a, b runs
	for range n {
		a, b = append(a, m.launch(1)), append(b, m.launch(slowdown))
	}
	return compareRuns(a, b, "")
}

// experiment follows the stopping rule.
func (m *machine) experiment(mostRounds int, slowdown float64) Comparison {
	e := &record.Experiment{Sides: []record.Side{{Name: "A"}, {Name: "B"}}, Margin: DefaultMargin, Level: LastLevel}
	r := &record.Record{ID: "ab", Experiment: e}
	for range mostRounds {
		parts := make([]int, 2)
		for _, side := range m.Perm(2) {
			parts[side], r.Parts = len(r.Parts), append(r.Parts, record.Part{})
			for _, res := range m.launch(math.Pow(slowdown, float64(side))).Results {
				res.Part = parts[side]
				r.Results = append(r.Results, res)
			}
		}
		e.Rounds = append(e.Rounds, parts)
		if level, stop := Look(r, 0); stop {
			e.Level = level
			break
		}
	}
	return Experiment(r)[0]
}

func (m *machine) history(n int, slowdown float64) Comparison {
	earlier := m.block(n, 1)
	return History(m.block(1, slowdown), earlier, Question{Margin: DefaultMargin})
}

var trials = map[string]func(m *machine, slowdown float64) Comparison{
	"ab, 4 rounds":  func(m *machine, x float64) Comparison { return m.experiment(4, x) },
	"ab, 20 rounds": func(m *machine, x float64) Comparison { return m.experiment(20, x) },
	"1 a side":      func(m *machine, x float64) Comparison { return m.inTurns(1, x) },
	"3 in turns":    func(m *machine, x float64) Comparison { return m.inTurns(3, x) },
	"4 in turns":    func(m *machine, x float64) Comparison { return m.inTurns(4, x) },
	"10 in turns":   func(m *machine, x float64) Comparison { return m.inTurns(10, x) },
	"4 in blocks":   func(m *machine, x float64) Comparison { return compareRuns(m.block(4, 1), m.block(4, x), "") },
	"10 in blocks":  func(m *machine, x float64) Comparison { return compareRuns(m.block(10, 1), m.block(10, x), "") },
	"1 a side, 10 stored": func(m *machine, x float64) Comparison {
		stored := m.block(10, 1)
		return compareRuns(m.block(1, 1), m.block(1, x), "", stored...)
	},
	"history of 5":  func(m *machine, x float64) Comparison { return m.history(5, x) },
	"history of 10": func(m *machine, x float64) Comparison { return m.history(10, x) },
	"history of 30": func(m *machine, x float64) Comparison { return m.history(30, x) },
}

func changed(p Point) bool { return p.Changed() }

func TestEqualSidesRarelyShowAChange(t *testing.T) {
	const repeats, mostAlarms = 40, 6 // a rate of 5% exceeds that once in 300 times
	for name, trial := range trials {
		var counts []int
		total := 0
		for _, kind := range kinds {
			alarms := 0
			for seed := range repeats {
				if slices.ContainsFunc(trial(newMachine(kind, seed), 1).Points, changed) {
					alarms++
				}
			}
			counts, total = append(counts, alarms), total+alarms
		}
		t.Logf("%-20s %2d of %d each", name, counts, repeats)
		if slices.Max(counts) > mostAlarms || float64(total) > 1.4*Alpha*repeats*float64(len(kinds)) {
			t.Errorf("%s: too many false alarms on %q", name, kinds)
		}
	}
}

func TestPlantedSlowdownsAreFound(t *testing.T) {
	const repeats = 20
	for _, c := range []struct {
		trial, kind string
		slowdown    float64
		leastFound  int
	}{
		{"ab, 20 rounds", "steady", 1.1, 19}, {"ab, 20 rounds", "drifting", 1.1, 18}, {"ab, 20 rounds", "slow sizes", 1.1, 19},
		{"ab, 4 rounds", "steady", 1.5, 19}, {"4 in turns", "steady", 1.5, 19}, {"10 in turns", "steady", 1.1, 19},
		{"10 in turns", "slow launches", 1.5, 11}, {"10 in blocks", "steady", 1.2, 18}, {"1 a side, 10 stored", "steady", 1.4, 18},
		{"history of 5", "steady", 1.5, 18}, {"history of 10", "steady", 1.3, 18}, {"history of 30", "steady", 1.2, 18},
	} {
		found, elsewhere, missedTruth := 0, 0, 0
		for seed := range repeats {
			got := trials[c.trial](newMachine(c.kind, seed), c.slowdown)
			if fault.Code(got.Gate(0.95)) == fault.Short {
				found++
			}
			if slices.ContainsFunc(got.Points[:sizes/2], changed) {
				elsewhere++
			}
			if p := got.Points[sizes-1]; p.CI95[0] > 1/c.slowdown || p.CI95[1] < 1/c.slowdown {
				missedTruth++
			}
		}
		t.Logf("%+v: found %d; a change at other sizes in %d; %d intervals miss the true ratio", c, found, elsewhere, missedTruth)
		if found < c.leastFound || elsewhere > 3 || missedTruth > 3 {
			t.Error("too many errors")
		}
	}
}

func TestAClearChangeIsShownAtEveryCountOfLaunches(t *testing.T) {
	for n := 6; n <= 22; n++ {
		m := newMachine("steady", n)
		for name, c := range map[string]Comparison{
			"ab": m.experiment(n, 2), "in turns": m.inTurns(n, 2), "unequal sides": compareRuns(m.block(n, 1), m.block(n/2+3, 2), ""),
		} {
			for i, p := range c.Points {
				if i >= sizes/2 && p.Verdict != Worse || p.CI95[1]/p.CI95[0] > 2 {
					t.Errorf("%s, %d launches, point %d: %s, with ratios of %.3g", name, n, i, p.Verdict, p.CI95)
				}
			}
		}
	}
}

func TestAnExperimentStopsWhenAllIsDecided(t *testing.T) {
	c := newMachine("steady", 1).experiment(200, 1.18)
	if rounds := c.Points[0].NA; rounds > 64 || looks[rounds] == 0 {
		t.Errorf("%d rounds", rounds)
	}
	answer := strings.Join(c.Answer, "\n")
	if !strings.Contains(answer, "% slower from 16 KiB on (1") || !strings.HasSuffix(answer, "%); the same within 5% up to 8 KiB.") {
		t.Error(answer)
	}
}

func TestAHistoryMarksItsChangePoints(t *testing.T) {
	m, q := newMachine("steady", 1), Question{Margin: DefaultMargin}
	earlier := slices.Concat(m.block(12, 1), m.block(9, 1.5))
	for _, r := range earlier[12:] {
		r.Launch.Library = "New MPI"
	}
	c := History(m.block(1, 1.5), earlier, q)
	if len(c.Changes) != 1 || c.Changes[0].Run != "run13" || fmt.Sprint(c.Changes[0].Differences) != "[{library  New MPI}]" ||
		!strings.Contains(c.Changes[0].Answer[0], "slower from 16 KiB on") {
		t.Errorf("%+v", c.Changes)
	}
	if c.Points[0].NA != 9 || slices.ContainsFunc(c.Points, changed) {
		t.Errorf("the run is not compared with the newest level: %+v", c.Points)
	}
}

func TestARegressionFailsTheGateUntilItIsAChangePoint(t *testing.T) {
	m := newMachine("steady", 2)
	earlier := m.block(20, 1)
	for night, want := range []int{fault.Short, fault.Short, fault.Short, 0, 0} {
		run := m.block(1, 1.4)
		c := History(run, earlier, Question{Margin: DefaultMargin})
		if code := fault.Code(c.Gate(0.95)); code != want || (code == 0) != (len(c.Changes) == 1) {
			t.Errorf("night %d: exit code %d with %d change points", night+1, code, len(c.Changes))
		}
		earlier = append(earlier, run...)
	}
}

func TestOneBadNightDoesNotBlindALongHistory(t *testing.T) {
	m := newMachine("steady", 3)
	earlier := slices.Concat(m.block(10, 1), m.block(1, 3), m.block(10, 1))
	if c := History(m.block(1, 1.3), earlier, Question{Margin: DefaultMargin}); fault.Code(c.Gate(0.95)) != fault.Short {
		t.Error(c.Answer)
	}
}
