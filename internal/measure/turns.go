package measure

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"gobench/internal/platform/job"
)

const (
	// leastRounds give a median its interval, and together take a third of the budget.
	leastRounds    = 8
	visitsInBudget = 3 * leastRounds
	// Rounds go on while the standard error of their mean is over this part of it.
	settledError = 0.05
)

// Turns paces the visits to a loop that is sampled in turns with others, so that a slow spell of the machine
// falls on all alike. Each call of Sample with it is one visit. It is the same on all ranks.
type Turns struct {
	// SetUp is the seconds that the caller spends on each visit, outside Sample.
	SetUp float64

	batch         int
	each          float64 // the least seconds that an operation has taken from the budget
	budget, spent float64
	means         []float64 // of each visit, on the slowest rank
}

// Wanted says that the loop needs another visit. It needs none if the first took all samples in one block.
func (u *Turns) Wanted() bool {
	n := len(u.means)
	return n > 0 && (n < leastRounds || n < visitsInBudget && u.spent < u.budget && standardError(u.means) > settledError)
}

// Seconds is about what the visits that are surely still to come will take.
func (u *Turns) Seconds() float64 {
	if !u.Wanted() {
		return 0
	}
	return float64(leastRounds-len(u.means)) * (u.SetUp + u.spent/float64(len(u.means)))
}

func (u *Turns) begun() bool { return u != nil && len(u.means) > 0 }

// standardError is that of the mean of the rounds, as a part of that mean.
func standardError(means []float64) float64 {
	mean, deviation := stat.MeanStdDev(means, nil)
	return stat.StdErr(deviation, float64(len(means))) / mean
}

// counts divides a visit into samples that only warm up, and samples that count. Other loops have had the
// caches since the last visit, so the warm-up has ten operations if they are quick, and two in any case.
func (u *Turns) counts(warmup int64) (leadIn, timed int) {
	fitting := u.budget / visitsInBudget / u.each
	timed = int(max(2, min(0.8*fitting/float64(u.batch), firstSingles/leastRounds)))
	operations := max(2, min(10, fitting), float64(warmup))
	return max(timed/4, int(math.Ceil(operations/float64(u.batch)))), timed
}

// suit says, after the first warm-up, whether a loop is worth coming back to. It is not if the least visits
// would overrun the budget, or if they alone would fill a second, which leaves no room for others' turns.
func (u *Turns) suit(t *track, budget float64, warmup int64) bool {
	u.batch, u.each, u.budget = t.out.Batch, t.least, budget
	leadIn, timed := u.counts(warmup)
	visit := u.SetUp + float64((leadIn+timed)*u.batch)*u.each
	return leastRounds*visit < budget && budget/visitsInBudget*leastRounds < 1 && leadIn < mostPerCall
}

// visit takes the samples of one round. Its warm-up is in the same call into C, so no pause follows it. The
// first visit has had its own, before AfterWarmup, so that a check can tell what timed operations delivered.
func (t *track) visit(u *Turns, warmup int64) {
	leadIn, n := u.counts(warmup)
	if !u.begun() {
		leadIn = 0
	}
	elapsed := t.take(leadIn+n, u.batch)
	t.out = Samples{Times: t.out.Times[leadIn:], Batch: u.batch, Operations: int64(n * u.batch), Rounds: []int{n}}
	t.total = floats.Sum(t.out.Times) * float64(u.batch)

	agreed := []float64{elapsed, t.total / float64(t.out.Operations)}
	t.ranks.Reduce(agreed, job.Max)
	u.each = min(u.each, agreed[0]/float64((leadIn+n)*u.batch))
	u.spent, u.means = u.spent+agreed[0], append(u.means, agreed[1])
}

// Add appends the samples of a further visit.
func (s *Samples) Add(visit Samples) {
	whole := s.Mean*float64(s.Operations) + visit.Mean*float64(visit.Operations)
	s.Times, s.Rounds = append(s.Times, visit.Times...), append(s.Rounds, visit.Rounds...)
	s.Batch, s.Operations = visit.Batch, s.Operations+visit.Operations
	s.Mean = whole / float64(s.Operations)
	s.Noisy = visit.Noisy
}
