package measure

import (
	"cmp"
	"math"
	"runtime"
	"slices"
	"time"

	"gobench/internal/bench"
	"gobench/internal/measure/likwid"
	"gobench/internal/platform/job"
	"gobench/internal/results/record"
)

// Series is work that all ranks repeat side by side. It gives one result.
type Series struct {
	// Name is the result's case and names the LIKWID region, so it has no blanks.
	Name string
	// Bytes and Flops are this rank's in one pass, over all of its threads. Where no rank has any,
	// the metric is left out.
	Bytes, Flops float64
	// Run makes some passes, as many on every rank. It is called on the main thread and must not
	// allocate. Placement.Each makes one from the work of a single thread.
	Run func(passes int)
	// Time takes the place of Run on a device with a clock of its own, and returns the seconds of all the
	// passes. Tick is that clock's resolution, in seconds.
	Time func(passes int) float64
	Tick float64

	// Reset, if set, is called before the samples, so that Check sees nothing of the warm-up.
	Reset func()
	// Check verifies this rank's data, given the passes since Reset. A series whose output is the input of
	// the next may leave it out, and is then as valid as that one.
	Check func(passes int64) error
	// BeforeSample and CheckSample, if set, are called around each sample, outside the clock. Samples
	// are numbered from 0.
	BeforeSample func(sample int)
	CheckSample  func(sample int) error

	// Batch is the number of passes in a sample. With 0, the warm-up finds how many the clock needs.
	Batch      int
	Stat       bench.Stat // Best if empty
	SkipWarmup bool
}

// RunOnce makes one pass that is no sample.
func (s Series) RunOnce() {
	if s.Time != nil {
		s.Time(1)
	} else {
		s.Run(1)
	}
}

// Plan says how a Sampler treats its series. It is the same on all ranks.
type Plan struct {
	// Threads are those that do the work. They enter the LIKWID regions, and the sampler notices
	// other work on their CPUs. They are nil if a GPU does the work.
	Threads *Placement
	Rule    Rule
	// The warm-up of a series lasts for at least this time and this many samples.
	WarmupTime    time.Duration
	WarmupSamples int
	// Count is the number of samples of each series. The first Discard of them are checked but not used.
	Count, Discard int
	// CheckEvery, if set, repeats Check and Reset after that many samples.
	CheckEvery int
	// RegionPerSample keeps BeforeSample and CheckSample out of the LIKWID region.
	RegionPerSample bool
	// Uneven says that samples differ in their work, so that their spread is no sign of noise.
	Uneven bool
	// LoopTime adds the metric of that name, which then has each rank's own times.
	LoopTime bool
	// Advice says how to make samples longer that are too short for the clock.
	Advice string
}

// Sampler warms up, times and checks series, and makes their results. All of its methods are collective.
// AllRanks.Sample is the front of the same machinery for loops that run whole in C.
type Sampler struct {
	ranks  AllRanks
	plan   Plan
	tracks []*track
	watch  cpuWatch
	// overhead is the seconds that the clock, the barriers and the threads' start add to a sample, on the worst rank.
	overhead float64
}

// track is a series with what the sampler has learnt of it. Whatever decides its counts is agreed between ranks.
type track struct {
	Series
	ranks AllRanks
	loop  Loop
	now   func() time.Duration

	out   Samples
	own   []float64 // out.Times without the barriers around each sample
	total float64   // seconds of all samples
	// The first findings of Check and of CheckSample.
	wrong, wrongSample error

	each  float64 // seconds that an operation takes from the budget, with what is untimed around it
	timed float64 // seconds that the median sample showed for one
	calls int
}

// MeasureInTurns carries out a plan, and returns a result for each series. Those are complete on rank 0, for Emit.
func (ranks AllRanks) MeasureInTurns(plan Plan, series ...Series) []record.Result {
	ranks.run.sampling = true
	defer func() { ranks.run.sampling = false }()
	s := ranks.NewSampler(plan, series...)
	f := forecast{run: ranks.run, what: s.what(), count: plan.Count}
	ranks.run.Show("measuring " + f.what)
	var warmed, seconds float64
	for _, t := range s.tracks {
		if !t.SkipWarmup {
			warmed, seconds = warmed+1, seconds+s.warmUp(t)
		}
	}
	f.each = time.Duration(seconds / max(1, warmed) * float64(len(s.tracks)) * float64(time.Second))
	for left, most := plan.Count, cmp.Or(plan.CheckEvery, plan.Count); left > 0; left -= most {
		n := min(left, most)
		f.before(plan.Count-left, n)
		start := Now()
		s.Take(n)
		f.each = (Now() - start) / time.Duration(n)
	}
	return s.CollectResults()
}

// NewSampler is for a benchmark that must change its data between calls of Take, and needs no warm-up.
// Others use MeasureInTurns.
func (ranks AllRanks) NewSampler(plan Plan, series ...Series) *Sampler {
	s := &Sampler{ranks: ranks, plan: plan, watch: cpuWatch{threads: plan.Threads}}
	s.plan.RegionPerSample = plan.RegionPerSample || len(series) > 1
	if plan.Threads != nil {
		runtime.GOMAXPROCS(plan.Threads.Size() + 1) // as team.Start left it; Sample may have lowered it since
		s.overhead = s.timeEmptySample()
	}
	for _, one := range series {
		t := &track{Series: one, ranks: ranks, now: Now}
		t.loop = func(seconds []float64, batch int) error {
			whole, own := s.timeSample(&t.Series, batch)
			seconds[0], t.own = whole, append(t.own, own/float64(batch))
			return nil
		}
		s.tracks = append(s.tracks, t)
	}
	return s
}

// timeSample returns the seconds that count for the job, and those of this rank's passes alone.
func (s *Sampler) timeSample(series *Series, passes int) (whole, own float64) {
	t0 := Now()
	s.ranks.Barrier()
	if series.Time != nil {
		own = series.Time(passes)
		return own, own
	}
	t1 := Now()
	series.Run(passes)
	t2 := Now()
	if s.plan.Rule != BetweenBarriers {
		return (t2 - t1).Seconds(), (t2 - t1).Seconds()
	}
	s.ranks.Barrier()
	t3 := Now()
	return (t3 - t0).Seconds(), (t2 - t1).Seconds()
}

func (s *Sampler) timeEmptySample() float64 {
	nothing, least := Series{Run: s.plan.Threads.Each(func(int, int) {})}, math.Inf(1)
	for range 4 {
		whole, _ := s.timeSample(&nothing, 0)
		least = min(least, whole)
	}
	return s.ranks.Combine(max(least, ClockTick().Seconds()), job.Max)
}

// warmUp also finds the series' Batch, unless that is set. It returns the seconds of its last sample, or 0.
func (s *Sampler) warmUp(t *track) (last float64) {
	// A sample lasts this many times its overhead, within the bounds. The upper bound is for ranks that
	// take turns on a core, whose barriers last a time slice.
	const multiple, shortest, longest, mostPasses = 200, 1e-3, 20e-3, 1 << 30
	wanted := min(max(multiple*s.overhead, shortest), longest)
	s.ranks.run.Timing("warming up " + t.Name)
	end := Now() + s.plan.WarmupTime
	batch := max(1, t.Batch)
	// One long sample may have been cold or interrupted, so it takes two in a row to settle the batch.
	for n, long := 0, 0; n < s.plan.WarmupSamples || t.Batch == 0 && long < 2 || s.ranks.Any(Now() < end); n++ {
		whole, _ := s.timeSample(&t.Series, batch)
		last = whole
		s.ranks.run.Progress()
		if t.Batch > 0 {
			continue
		}
		whole = s.ranks.Combine(whole, job.Min)
		if whole >= wanted || batch == mostPasses {
			long++
		} else {
			long, batch = 0, int(min(math.Ceil(float64(batch)*min(1.1*wanted/whole, 100)), mostPasses))
		}
	}
	t.Batch = batch
	return last
}

func (s *Sampler) what() string {
	if len(s.tracks) == 1 {
		return s.tracks[0].Name
	}
	return "the kernels"
}

// Take resets the series, takes n more samples of each, in turns, and checks them.
func (s *Sampler) Take(n int) {
	what := s.what()
	s.ranks.run.Timing("timing " + what)
	for _, t := range s.tracks {
		t.out.Times, t.own = slices.Grow(t.out.Times, n), slices.Grow(t.own, n)
		t.Batch = max(1, t.Batch) // where no warm-up has set it
		if t.Reset != nil {
			t.Reset()
		}
	}
	s.watch.toggle()
	region := s.enterRegion(!s.plan.RegionPerSample, what)
	s.ranks.Barrier()
	for range n {
		for _, t := range s.tracks {
			s.takeChecked(t)
		}
	}
	region.Stop()
	s.watch.toggle()

	s.ranks.run.Phase("checking " + what)
	for _, t := range s.tracks {
		if t.Check != nil {
			t.wrong = cmp.Or(t.wrong, t.Check(int64(n)*int64(t.Batch)))
		}
	}
}

func (s *Sampler) takeChecked(t *track) {
	sample := len(t.out.Times)
	if t.BeforeSample != nil {
		t.BeforeSample(sample)
	}
	region := s.enterRegion(s.plan.RegionPerSample, t.Name)
	t.take(1, t.Batch)
	region.Stop()
	if t.CheckSample != nil {
		t.wrongSample = cmp.Or(t.wrongSample, t.CheckSample(sample))
	}
}

func (s *Sampler) enterRegion(wanted bool, name string) *likwid.Region {
	if !wanted || s.plan.Threads == nil {
		return nil
	}
	return likwid.Start(s.plan.Threads.Team, name, s.ranks.run.Warnf)
}

// take adds n samples of `batch` operations each, and returns the seconds that the call took.
func (t *track) take(n, batch int) float64 {
	from := len(t.out.Times)
	t.out.Times = slices.Grow(t.out.Times, n)[:from+n]
	seconds := t.out.Times[from:]
	clear(seconds) // its pages must not fault between samples
	start := t.now()
	t.ranks.Must(t.loop(seconds, batch))
	elapsed := t.now() - start
	t.ranks.run.Progress()
	for i, whole := range seconds {
		t.total += whole
		seconds[i] = whole / float64(batch)
	}
	t.out.Operations += int64(n * batch)
	return elapsed.Seconds()
}
