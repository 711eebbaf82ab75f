package measure

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"gobench/internal/platform/job"
)

// inTurns makes all the visits that the plan's Turns want. Before each, it calls between.
func (v *invented) inTurns(plan Sampling, between func()) (all Samples) {
	for first := true; first || plan.Turns.Wanted(); first = false {
		between()
		all.Add(v.sample(plan))
	}
	return all
}

func TestVisitsAreEqualAndWarmedAndWithinTheBudget(t *testing.T) {
	const budget = 30 * time.Millisecond
	rapid.Check(t, func(t *rapid.T) {
		cost := time.Duration(math.Pow(10, rapid.Float64Range(1.5, 5).Draw(t, "digits")))
		plan := Sampling{Budget: budget, Warmup: AutoWarmup, Batched: rapid.Bool().Draw(t, "batched"), Turns: &Turns{}}
		cold := 0
		v := &invented{cost: func(int64) time.Duration {
			if cold--; cold >= 0 {
				return cost * 6 / 5
			}
			return cost
		}}
		s := v.inTurns(plan, func() { cold = 8 })
		if plan.Turns.Visits != rounds || len(s.Times) != rounds*plan.Turns.timed || s.Operations != int64(len(s.Times)*s.Batch) {
			t.Fatalf("%+v gives %d samples of %d operations", plan.Turns, len(s.Times), s.Operations)
		}
		if want := cost.Seconds() + inventedTick.Seconds()/float64(s.Batch); !(math.Abs(s.Mean/want-1) < 1e-9) || v.clock > budget {
			t.Fatalf("the mean is %g after %v, want %g", s.Mean, v.clock, want)
		}
	})
}

func TestWhatIsDearToComeBackToIsSampledInOneBlock(t *testing.T) {
	for name, c := range map[string]struct {
		cost time.Duration
		plan Sampling
	}{
		"a long operation": {5 * time.Millisecond, Sampling{Warmup: AutoWarmup, Turns: &Turns{}}},
		"a long set-up":    {time.Microsecond, Sampling{Warmup: AutoWarmup, Turns: &Turns{SetUp: 0.02}}},
		"a long warm-up":   {200 * time.Microsecond, Sampling{Warmup: 40, Turns: &Turns{}}},
		"a count":          {time.Microsecond, Sampling{Count: 100, Turns: &Turns{}}},
	} {
		if s := steady(c.cost).sample(c.plan); c.plan.Turns.Wanted() || len(s.Times) < leastSamples {
			t.Errorf("%s gives %d samples and %+v", name, len(s.Times), c.plan.Turns)
		}
	}
}

func TestEveryVisitHasTheWarmupThatWasAskedFor(t *testing.T) {
	v, plan := steady(time.Microsecond), Sampling{Warmup: 1500, Batched: true, Turns: &Turns{}}
	v.sample(plan)
	before := v.done
	if s := v.sample(plan); plan.Turns.Visits != 2 || v.done-before-s.Operations < plan.Warmup {
		t.Errorf("visit %d has %d untimed operations", plan.Turns.Visits, v.done-before-s.Operations)
	}
}

func TestAStallInTheWarmupChangesNoCount(t *testing.T) {
	want := &Turns{}
	steady(time.Microsecond).sample(Sampling{Warmup: AutoWarmup, Batched: true, Turns: want})
	for _, at := range []int64{1, 5, 50, 500, 3000} {
		got := &Turns{}
		v := &invented{cost: func(n int64) time.Duration {
			if n == at {
				return 20 * time.Millisecond
			}
			return time.Microsecond
		}}
		v.sample(Sampling{Warmup: AutoWarmup, Batched: true, Turns: got})
		if !got.Wanted() || got.batch != want.batch || got.timed != want.timed {
			t.Errorf("a stall in operation %d gives %+v, want %+v", at, got, want)
		}
	}
}

func TestALoopThatBecomesSlowEndsItsTurns(t *testing.T) {
	u := &Turns{}
	v := &invented{cost: func(int64) time.Duration { return map[bool]time.Duration{false: 1e4, true: 1e6}[u.Visits > 2] }}
	if s := v.inTurns(Sampling{Warmup: AutoWarmup, Turns: u}, func() {}); u.Visits != 3 || len(s.Times) != 3*u.timed {
		t.Errorf("%+v takes %v", u, v.clock)
	}
}

func TestStallsStayInTheMean(t *testing.T) {
	for _, every := range []int{1, 3, rounds} { // of so many visits, one has a stall
		u, left := &Turns{}, -1
		v := &invented{cost: func(int64) time.Duration {
			if left--; left == 0 {
				return time.Millisecond
			}
			return 10 * time.Microsecond
		}}
		s := v.inTurns(Sampling{Warmup: AutoWarmup, Turns: u}, func() {
			if u.Visits > 0 && (u.Visits+1)%every == 0 {
				left = u.leadIn + u.timed/2
			}
		})
		stalls := min(rounds/every, rounds-1)
		if want := 10e-6 + float64(stalls)*990e-6/float64(s.Operations); math.Abs(s.Mean/want-1) > 0.01 {
			t.Errorf("with %d stalls, the mean is %g, want %g", stalls, s.Mean, want)
		}
	}
}

// Samples of one round share an offset, so an interval from all of them would be far too narrow.
func TestTheIntervalHoldsTheMedianOfALaunch(t *testing.T) {
	const launches = 200
	random, held := rand.New(rand.NewPCG(3, 4)), 0
	for range launches {
		s := Samples{Mean: 1, Batch: 1}
		for range rounds {
			offset := 1 + 0.05*random.NormFloat64()
			for range 50 {
				s.Times = append(s.Times, offset+0.01*random.NormFloat64())
			}
		}
		m := runOn(job.Lone{}).All.Collect(s).Time()
		if m.CI95[0] > m.Median || m.CI95[1] < m.Median || m.CI95[1]-m.CI95[0] > 0.3 {
			t.Fatalf("the median %g has the interval %v", m.Median, m.CI95)
		}
		if m.CI95[0] <= 1 && 1 <= m.CI95[1] {
			held++
		}
	}
	if held < launches*95/100 {
		t.Errorf("%d of %d intervals hold the true median", held, launches)
	}
}

func TestWarningsAboutSamples(t *testing.T) {
	ones := func(n int) []float64 { return slices.Repeat([]float64{1}, n) }
	for name, c := range map[string]struct {
		Samples
		want string
	}{
		"even":             {Samples{Times: ones(100)}, ""},
		"wide, but steady": {Samples{Times: slices.Repeat([]float64{0.5, 0.7, 1, 1.3, 1.6}, 20)}, ""},
		"a small stall":    {Samples{Times: append(ones(99), 10)}, ""},
		"a long stall":     {Samples{Times: append(ones(99), 40)}, disturbed},
		"recurring stalls": {Samples{Times: slices.Repeat(append(ones(9), 5), 10)}, disturbed},
		"a slow spell":     {Samples{Times: append(ones(80), slices.Repeat([]float64{4}, 20)...)}, disturbed},
		"a brief wait":     {Samples{Times: ones(100), Elapsed: time.Second, Waited: time.Second / 20}, ""},
		"a busy CPU":       {Samples{Times: ones(100), Elapsed: time.Second, Waited: time.Second / 5}, disturbed + "; seen on node7"},
		"too short":        {Samples{Times: []float64{1e-12}}, tooShort},
	} {
		c.Mean, c.Batch = 1, 1
		if got := strings.Join(runOn(job.Lone{}).All.Collect(c.Samples).Warnings, "\n"); got != c.want {
			t.Errorf("%s: the warnings are %q, want %q", name, got, c.want)
		}
	}
}

func TestAWaitCountsOnlyIfTheBandFeltIt(t *testing.T) {
	for size, want := range map[int]time.Duration{2: 5 * time.Millisecond, 20: 0} {
		var band []*Samples
		for range size {
			band = append(band, &Samples{Elapsed: 10 * time.Millisecond})
		}
		band[1].Waited = 5 * time.Millisecond
		if ForgetBriefWaits(band); band[1].Waited != want {
			t.Errorf("in a band of %d, the wait is %v", size, band[1].Waited)
		}
	}
}
