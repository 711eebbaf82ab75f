package verdict

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/combin"
)

// A suspect is a figure that fell short at first. It is measured again in turns with controls, which are healthy figures
// like it. This file says what those attempts show, for nodes and links alike.

const (
	// A figure is slow after leastAttempts at the earliest, or after leastUncontrolled if there is no control.
	// One that is still open after mostAttempts gets no verdict.
	leastAttempts, leastUncontrolled, mostAttempts = 3, 8, 12
	// Most suspects pass in the first earlyTurns, which therefore have one control. Later turns have two.
	earlyTurns = 3
	// leastTurns is how many it takes to say that two figures go together, or stay apart.
	leastTurns = 4
	// noiseOdds are those against noise alone blaming any of the suspects. mostOdds, for one of them, can still be
	// reached with a single control.
	noiseOdds, mostOdds = 1000, 100_000
)

// outcome is what a suspect's attempts show. Of a link's figures, the greatest counts.
type outcome int

const (
	passes     outcome = iota
	likePeers          // it misses its limit, and so did the controls
	unsettled          // it has used its attempts
	needsAgain         // it needs another turn
	stands
)

// trial is the evidence on a suspect.
type trial struct {
	limit
	best float64 // of all its attempts
	// own are its attempts in the turns, and controls the controls' in the same turns.
	own, controls []float64
	// others may count the controls' readings beside all suspects, and othersAsBad those that are no better than best.
	others, othersAsBad int
	// suspects is the number of figures that fell short, each of which gives chance a try.
	suspects int
	// least is the attempts that it takes without controls, and most are all that it gets.
	least, most int
}

// against returns the limit for another reference.
func (l limit) against(reference float64) limit {
	l.worst, l.reference, l.source = l.worst*reference/l.reference, reference, "peers measured in turn with it"
	return l
}

// weigh returns the outcome, and the limit that the figure misses.
func (r Rule) weigh(t trial) (outcome, limit) {
	l, now, attempts := t.limit, t.limit, 1+len(t.own)
	// If the controls have moved by more than the tolerance, earlier readings are no reference for these.
	var fell, rose bool
	if t.controls != nil && l.worst > 0 {
		then := l.against(l.figure.typical(t.controls))
		fell, rose = l.misses(then.reference), l.relative && then.misses(l.reference)
		if fell || rose {
			now = then
		}
	}
	if rose && !l.misses(t.best) {
		l = now
	}
	switch {
	case !l.misses(t.best):
		return passes, l
	case attempts < leastAttempts:
		return needsAgain, l
	case t.controls == nil:
		if attempts >= t.least && t.exceedsItsSpread() || attempts >= t.most && l.source == sourceExpected {
			return stands, l
		}
	case now.misses(l.figure.best(t.own)) && t.chance(fell)*min(noiseOdds*float64(t.suspects), mostOdds) <= 1:
		if fell && l.relative && now.misses(t.best) { // the earlier median would overstate the shortfall
			return stands, now
		}
		return stands, l
	case fell && l.relative && len(t.own) >= leastTurns && t.keepsUp(attempts >= t.most) && !r.withExpected(limit{figure: l.figure}).misses(t.best):
		return likePeers, l
	}
	if attempts >= t.most {
		return unsettled, l
	}
	return needsAgain, l
}

// chance is that of all the suspect's attempts ranking so low among the controls', if it is healthy too. It is Fisher's
// exact test, and so holds for noise of any shape. First attempts do not count, since they chose suspects and controls.
func (t trial) chance(controlsFell bool) float64 {
	own, healthy, asBad := len(t.own), len(t.controls), t.figure.noBetter(t.figure.sorted(t.controls), t.figure.best(t.own))
	if !controlsFell {
		healthy, asBad = max(healthy, t.others), max(asBad, t.othersAsBad)
	}
	ways := func(others int) float64 { return combin.LogGeneralizedBinomial(float64(own+others), float64(own)) }
	return math.Exp(ways(asBad) - ways(healthy))
}

// trailsControls reports whether the suspect has missed the limit against every control, if there was any.
func (t trial) trailsControls() bool {
	return t.controls == nil || t.own != nil && t.against(t.figure.sorted(t.controls)[0]).misses(t.figure.best(t.own))
}

// keepsUp reports whether the suspect is as good as the controls, both in its usual attempts and in its best one. Only
// after the last turn may the best quarter of the controls' be put down to luck.
func (t trial) keepsUp(last bool) bool {
	controls := t.figure.sorted(t.controls)
	good := controls[len(controls)-1]
	if last {
		good = controls[len(controls)-1-len(controls)/4]
	}
	return !t.against(t.figure.typical(controls)).misses(t.figure.typical(t.own)) && !t.against(good).misses(t.figure.best(t.own))
}

// exceedsItsSpread reports whether the shortfall is twice the spread of the attempts, of which the worst is left out.
func (t trial) exceedsItsSpread() bool {
	return math.Abs(t.reference-t.best) >= 2*math.Abs(t.best-t.figure.sorted(t.own)[1])
}

// sorted returns the values with the worst first.
func (f Figure) sorted(values []float64) []float64 {
	return slices.SortedFunc(slices.Values(values), f.compare)
}

// noBetter counts the sorted values that are no better than one.
func (f Figure) noBetter(sorted []float64, than float64) int {
	n, _ := slices.BinarySearchFunc(sorted, than, func(value, than float64) int { return 2*f.compare(value, than) - 1 })
	return n
}

// inNoise words the reason of an unsettled figure.
func inNoise(reason string) string {
	return reason + ", which is within the noise of these measurements (check again, or raise --tolerance)"
}
