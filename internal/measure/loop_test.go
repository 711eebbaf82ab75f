package measure

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"gobench/internal/bench"
	"gobench/internal/platform/job"
	"gobench/internal/results/record"
)

type unheard struct{}

func (unheard) Progress(string)    {}
func (unheard) Note(string)        {}
func (unheard) Emit(record.Result) {}

func runOn(j job.Job) *Run {
	return NewRun(job.NewGroup(j, func(err error) { panic(err) }), &job.Roster{HostNames: []string{"node7"}, Positions: make([]job.Position, j.Size())}, job.Site{}, bench.Args{}, unheard{})
}

const inventedTick = 25 * time.Nanosecond

// invented is a loop on a clock of its own. Each sample pays for one reading, and each call for a
// microsecond.
type invented struct {
	cost    func(operation int64) time.Duration
	standBy bool
	clock   time.Duration
	done    int64
	longest time.Duration // of the calls
}

func steady(cost time.Duration) *invented {
	return &invented{cost: func(int64) time.Duration { return cost }}
}

func (v *invented) loop(seconds []float64, batch int) error {
	start := v.clock
	for i := range seconds {
		before := v.clock
		for range batch {
			v.clock += v.cost(v.done)
			v.done++
		}
		v.clock += inventedTick
		if !v.standBy {
			seconds[i] = (v.clock - before).Seconds()
		}
	}
	v.clock += time.Microsecond
	v.longest = max(v.longest, v.clock-start)
	return nil
}

func (v *invented) sample(plan Sampling) Samples {
	return runOn(job.Lone{}).All.sample(plan, v.loop, func() time.Duration { return v.clock }, inventedTick)
}

func TestCountsAreObeyedExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cost := time.Duration(math.Pow(10, rapid.Float64Range(1, 9).Draw(t, "digits")))
		plan := Sampling{
			Count: rapid.Int64Range(1, 5000).Draw(t, "count"), Warmup: rapid.Int64Range(0, 500).Draw(t, "warmup"),
			Batched: rapid.Bool().Draw(t, "batched"),
		}
		v := steady(cost)
		s := v.sample(plan)
		if s.Operations != plan.Count || v.done != plan.Count+plan.Warmup {
			t.Fatalf("%d operations are reported of %d made", s.Operations, v.done)
		}
		if batch := int64(s.Batch); int64(len(s.Times)) != (plan.Count+batch-1)/batch || !plan.Batched && batch != 1 {
			t.Fatalf("%d samples of %d", len(s.Times), batch)
		}
		want := cost.Seconds() + inventedTick.Seconds()*float64(len(s.Times))/float64(plan.Count)
		if !(math.Abs(s.Mean/want-1) <= 1e-9) {
			t.Fatalf("the mean is %g, want %g", s.Mean, want)
		}
	})
}

func TestTheClockCostsUnderOnePercent(t *testing.T) {
	for _, plan := range []Sampling{
		{Warmup: AutoWarmup}, {Warmup: 0}, {Warmup: 1},
		{Count: 10000, Warmup: AutoWarmup}, {Count: 10000, Warmup: 0}, {Count: 10000, Warmup: 1}, {Count: 10000, Warmup: 10}, {Count: 10000, Warmup: 102},
	} {
		for _, cost := range []time.Duration{30, 300, 30000} {
			plan.Batched = true
			v := &invented{cost: func(n int64) time.Duration {
				if n == 0 {
					return time.Millisecond
				}
				return cost
			}}
			s := v.sample(plan)
			if last := s.Times[len(s.Times)/2]; last/cost.Seconds() > 1.01 {
				t.Errorf("%+v: operations of %v read %g s in batches of %d", plan, cost, last, s.Batch)
			}
		}
	}
}

func TestALargeCountSpendsATenthOfAPercentOnTheClock(t *testing.T) {
	if s := steady(30).sample(Sampling{Count: 100_000, Warmup: AutoWarmup, Batched: true}); s.Mean > 1.0015*30e-9 {
		t.Errorf("operations of 30 ns read %g s in batches of %d", s.Mean, s.Batch)
	}
}

func TestASmallCountGivesTenSamplesIfTheClockAllows(t *testing.T) {
	for cost, want := range map[time.Duration]int{300: 10, 30: 2} {
		s := steady(cost).sample(Sampling{Count: 100, Warmup: AutoWarmup, Batched: true})
		if len(s.Times) != want || s.Times[0] > 1.01*cost.Seconds() {
			t.Errorf("operations of %v give the samples %v, want %d", cost, s.Times, want)
		}
	}
}

func TestASteadyLoopTakesAboutAQuarterOfTheBudget(t *testing.T) {
	for _, cost := range []time.Duration{20, 500, 100 * time.Microsecond} {
		// The first operations are slow, and must not shorten the run or show in it.
		v := &invented{cost: func(n int64) time.Duration {
			if n < 10 {
				return 3 * cost
			}
			return cost
		}}
		s := v.sample(Sampling{Warmup: AutoWarmup, Batched: true, Budget: 100 * time.Millisecond})
		if timed := s.Mean * float64(s.Operations); timed < 0.019 || timed > 0.03 || s.Mean > 1.01*cost.Seconds() {
			t.Errorf("operations of %v: %g s are timed, with a mean of %g", cost, timed, s.Mean)
		}
	}
}

func TestASlowLoopStillGivesTenSamples(t *testing.T) {
	v := steady(time.Second)
	if s := v.sample(Sampling{Warmup: AutoWarmup, Batched: true}); len(s.Times) != leastSamples || s.Batch != 1 || v.done != leastSamples+2 {
		t.Errorf("%d samples of %d, after %d operations in all", len(s.Times), s.Batch, v.done)
	}
}

func TestLongOperationsAreWarmedTenTimes(t *testing.T) {
	v := steady(2 * time.Millisecond)
	if s := v.sample(Sampling{Warmup: AutoWarmup, Budget: 30 * time.Millisecond}); v.done-s.Operations != 10 {
		t.Errorf("%d operations were untimed", v.done-s.Operations)
	}
}

func TestNoiseIsSampledUntilItSettlesOrTheBudgetEnds(t *testing.T) {
	const budget = time.Second
	for spread, noisy := range map[float64]bool{0.2: false, 3: true} {
		random := rand.New(rand.NewPCG(1, 2))
		v := &invented{cost: func(int64) time.Duration { return time.Duration(2e6 * (1 + spread*random.Float64())) }}
		s := v.sample(Sampling{Warmup: AutoWarmup, Budget: budget})
		if (v.clock > budget) != noisy || v.clock > budget*5/4 {
			t.Errorf("spread %g: it ends after %v and %d samples", spread, v.clock, len(s.Times))
		}
	}
}

func TestLongRunsShowProgress(t *testing.T) {
	v := steady(10 * time.Millisecond)
	if v.sample(Sampling{Count: 5000, Warmup: 1000, Batched: true}); v.longest > 2*callTime {
		t.Errorf("one call took %v", v.longest)
	}
}

func TestARankThatStandsByHasNoTimes(t *testing.T) {
	v := steady(time.Microsecond)
	v.standBy = true
	if s := v.sample(Sampling{Warmup: AutoWarmup}); s.Times != nil || s.Mean != 0 || s.Operations < leastSamples {
		t.Errorf("got %+v", s)
	}
}

// meeting is a job of goroutines. Rank 0 hears the others, and answers.
type meeting struct {
	job.Lone
	rank   int
	up     []chan []byte
	values []chan []float64
}

func newMeeting(size int) (m meeting) {
	for range size {
		m.up, m.values = append(m.up, make(chan []byte)), append(m.values, make(chan []float64))
	}
	return m
}

func (m meeting) Rank() int { return m.rank }
func (m meeting) Size() int { return len(m.up) }

func (m meeting) Reduce(values []float64, op job.Op) error {
	if m.rank != 0 {
		m.values[m.rank] <- values
		copy(values, <-m.values[m.rank])
		return nil
	}
	for _, rank := range m.values[1:] {
		for i, v := range <-rank {
			values[i] = map[job.Op]float64{job.Sum: values[i] + v, job.Max: max(values[i], v)}[op]
		}
	}
	for _, rank := range m.values[1:] {
		rank <- slices.Clone(values)
	}
	return nil
}

func (m meeting) Gather(mine []byte) ([][]byte, error) {
	if m.rank != 0 {
		m.up[m.rank] <- mine
		return nil, nil
	}
	all := [][]byte{mine}
	for _, rank := range m.up[1:] {
		all = append(all, <-rank)
	}
	return all, nil
}

func (m meeting) Broadcast(data []byte) error {
	if m.rank != 0 {
		copy(data, <-m.up[m.rank])
		return nil
	}
	for _, rank := range m.up[1:] {
		rank <- slices.Clone(data)
	}
	return nil
}

func TestTimingsOverRanks(t *testing.T) {
	ranks := []Samples{{Times: []float64{1, 1, 4}, Mean: 2}, {}, {Times: []float64{3, 11, 4}, Mean: 6}}
	m := newMeeting(len(ranks))
	for i := range ranks {
		ranks[i].Batch, ranks[i].Operations = 5, 15
	}
	for rank := 1; rank < len(ranks); rank++ {
		other := m
		other.rank = rank
		go runOn(other).All.Collect(ranks[rank], 99)
	}
	all := runOn(m).All.Collect(ranks[0], 99)
	if all.Timers != 2 || len(all.Warnings) != 0 {
		t.Errorf("got %+v", all)
	}
	if got := all.Time(); got.Value != 4 || got.Batch != 5 || !slices.Equal(got.Samples, []float64{2, 6, 4}) || got.Percentiles["p99"] != 6 ||
		got.Ranks.Min != 2 || got.Ranks.Max != 6 || got.Ranks.Slowest != 2 {
		t.Errorf("the time is %+v, over ranks %+v", got, got.Ranks)
	}
	if got := all.Slowest(); got.Value != 6 || got.Percentiles["p99"] != 11 {
		t.Errorf("the slowest time is %+v", got)
	}
	// The mean of the two ranks' rates would give 8, and the fast end of the samples 12.
	if got := all.Rate(bench.Bandwidth, 24); got.Value != 6 || got.Percentiles["p99"] != 4 ||
		!slices.Equal(got.Ranks.Values, []float64{6, 0, 2}) || got.Ranks.Mean != 3 || got.Ranks.Slowest != 2 {
		t.Errorf("the rate is %+v, over ranks %+v", got, got.Ranks)
	}
}
