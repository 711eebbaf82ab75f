package measure

import (
	"math"
	"slices"

	"gobench/internal/results/stats"
)

// race finds the quickest of some candidates, which are numbered in the order of preference. In each round, every
// candidate that is left takes one short turn. Only turns of the same round are compared, so a drift of the machine's
// speed cancels, and a jump or a stall spoils one round. A race has no clock: ranks that give it the same times agree.
type race struct {
	left []int       // the candidates still in it, in order
	logs [][]float64 // the logarithms of each candidate's times, by round
}

const (
	// tieMargin is the gain in time that a candidate needs over one that is preferred to it. Noise may double it.
	tieMargin = 0.01
	// leastRounds are needed to outvote one stall.
	leastRounds = 3
)

func newRace(candidates int) *race {
	r := &race{logs: make([][]float64, candidates)}
	for c := range candidates {
		r.left = append(r.left, c)
	}
	return r
}

func (r *race) rounds() int { return len(r.logs[r.left[0]]) }

// order returns the candidates of the next round. Rounds go forwards and backwards in turn, so that no
// candidate gains from a drift within them.
func (r *race) order() []int {
	order := slices.Clone(r.left)
	if r.rounds()%2 == 1 {
		slices.Reverse(order)
	}
	return order
}

// add takes the seconds of a round's turns, as order listed them, and drops the candidates that cannot win any more.
func (r *race) add(seconds []float64) {
	for i, c := range r.order() {
		r.logs[c] = append(r.logs[c], math.Log(max(seconds[i], 1e-9)))
	}
	if r.rounds() < leastRounds || len(r.left) == 1 {
		return
	}
	leader := r.leader()
	// Few rounds also leave the noise itself uncertain.
	doubt := (2 + 6/float64(r.rounds())) * r.standardError(leader)
	r.left = slices.DeleteFunc(r.left, func(c int) bool { return r.loss(c, leader)-doubt > tieMargin })
	first := r.left[0]
	r.left = slices.DeleteFunc(r.left, func(c int) bool { return c != first && r.loss(first, c)+doubt < tieMargin })
}

// winner returns the first candidate that is level with the quickest.
func (r *race) winner() int {
	if len(r.left) == 1 || r.rounds() < 2 {
		return r.left[0]
	}
	leader := r.leader()
	margin := tieMargin + min(r.standardError(leader), tieMargin)
	return r.left[slices.IndexFunc(r.left, func(c int) bool { return r.loss(c, leader) <= margin })]
}

// leader returns the candidate that loses least to all the others.
func (r *race) leader() int {
	totals := make([]float64, len(r.left))
	for i, c := range r.left {
		for _, other := range r.left {
			totals[i] += r.loss(c, other)
		}
	}
	return r.left[slices.Index(totals, slices.Min(totals))]
}

// loss is the fraction by which a is slower than b: the mean of the middle half of the rounds.
func (r *race) loss(a, b int) float64 {
	sorted := stats.Sort(r.differences(a, b))
	cut := (len(sorted) + 1) / 4
	return sorted[cut : len(sorted)-cut].Mean()
}

func (r *race) differences(a, b int) []float64 {
	list := slices.Clone(r.logs[a])
	for round := range list {
		list[round] -= r.logs[b][round]
	}
	return list
}

// standardError is that of a loss to the leader. It comes from the changes between rounds, of all candidates together.
func (r *race) standardError(leader int) float64 {
	var steps []float64
	for _, c := range r.left {
		for d := r.differences(c, leader); c != leader && len(d) > 1; d = d[1:] {
			steps = append(steps, math.Abs(d[1]-d[0]))
		}
	}
	// Under normal noise, the median step is 0.95 deviations, and a mean of the middle half errs 1.1 times as much as one of all.
	return 1.1 / 0.95 * stats.Sort(steps).Median() / math.Sqrt(float64(r.rounds()))
}
