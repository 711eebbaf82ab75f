package measure

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"gobench/internal/platform/job"
	"gobench/internal/results/stats"
)

// rounds is the number of visits to each loop. It is the same for all, and so are the counts of a loop's visits:
// only then does a slow spell of the machine weigh alike in every figure.
const rounds = 10

// Turns paces the visits to a loop that is sampled in turns with others. Each call of Sample with it is one
// visit. It is the same on all ranks.
type Turns struct {
	// SetUp is the seconds that the caller spends on each visit, outside Sample.
	SetUp float64
	// Visits counts those made.
	Visits int

	batch         int
	leadIn, timed int     // the samples of a visit that only warm up, and those that count
	seconds       float64 // of a visit
	left          float64 // of the budget, after the visits so far
}

// Wanted says that the loop needs another visit. It needs none if the first call took all samples in one block,
// or if it has become so slow that its budget is spent.
func (u *Turns) Wanted() bool {
	return u.begun() && u.Visits < rounds && (u.left > 0 || u.Visits*u.timed < leastSamples)
}

// Seconds is about what the visits still to come will take.
func (u *Turns) Seconds() float64 {
	if !u.Wanted() {
		return 0
	}
	return float64(rounds-u.Visits) * u.seconds
}

func (u *Turns) begun() bool { return u != nil && u.Visits > 0 }

// plan gives the visits a third of the budget, once the first warm-up has told what an operation takes. Other loops
// have the caches between two visits, so each warms up again: ten operations if they are quick, and two in any case.
// It returns false if the visits would overrun the budget, or be too long for one call each.
func (u *Turns) plan(t *track, budget float64, warmup int64) bool {
	batch := float64(t.out.Batch)
	fitting := budget / 3 / rounds / t.each
	timed := math.Floor(max(2, min(0.8*fitting/batch, firstSingles/rounds)))
	leadIn := math.Ceil(max(timed/4, max(2, min(10, fitting), float64(warmup))/batch))
	u.batch, u.leadIn, u.timed, u.left = t.out.Batch, int(leadIn), int(timed), budget
	u.seconds = u.SetUp + (leadIn+timed)*batch*t.each
	return u.seconds < min(budget/rounds, callTime.Seconds()) && leadIn < mostPerCall
}

// visit takes the samples of one round. All of them count: a stall may be the library's or the link's own.
func (t *track) visit(u *Turns) {
	// The warm-up is in the same call into C, so that no pause follows it. The first visit has had its own, before
	// AfterWarmup, so that a check can tell what timed operations delivered.
	leadIn := u.leadIn * min(1, u.Visits)
	u.Visits++
	t.out.Times = t.out.Times[:0]
	u.left -= t.ranks.Combine(t.take(leadIn+u.timed, u.batch), job.Max)
	t.out = Samples{Times: t.out.Times[leadIn:], Batch: u.batch, Operations: int64(u.timed * u.batch)}
	t.total = floats.Sum(t.out.Times) * float64(u.batch)
}

// Add appends the samples of a further visit.
func (s *Samples) Add(visit Samples) {
	if s.Operations == 0 {
		*s = visit
		return
	}
	whole := s.Mean*float64(s.Operations) + visit.Mean*float64(visit.Operations)
	s.Times, s.Operations = append(s.Times, visit.Times...), s.Operations+visit.Operations
	s.Mean = whole / float64(s.Operations)
	s.Waited, s.Elapsed = s.Waited+visit.Waited, s.Elapsed+visit.Elapsed
}

// byRound returns the mean and the median of each round. Samples that were taken in one block are cut into as many parts.
func byRound(times []float64) (means, medians []float64) {
	n := min(rounds, len(times))
	for i := range n {
		round := stats.Sort(times[i*len(times)/n : (i+1)*len(times)/n])
		means, medians = append(means, round.Mean()), append(medians, round.Median())
	}
	return means, medians
}
