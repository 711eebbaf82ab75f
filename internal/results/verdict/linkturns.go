package verdict

import (
	"cmp"
	"math"
	"slices"
)

const (
	// linksPerControl is how many suspects are measured between two controls.
	linksPerControl = 3
	// manySuspects make a turn so long that leastAttempts outlast a disturbance.
	manySuspects = 16
	// Links are measured one at a time. While over crowdOfLinks are open, each gets only attemptsInCrowd.
	crowdOfLinks, attemptsInCrowd = 500, 1 + leastTurns
	// controlCandidates is the number of links from the middle of which the controls are taken.
	controlCandidates = 16
)

// Retest is a suspect link or a control, with all of its readings.
type Retest struct {
	Pair
	Lane     int
	Attempts []Reading
	// Reason is empty if the link has passed.
	Reason string

	outcome  outcome
	short    []Figure  // those that Reason names
	controls []Reading // of the same turns
}

// wrong reports whether data arrived changed, after which the link gets no further attempt.
func (t *Retest) wrong() bool { return t.Attempts[len(t.Attempts)-1].Wrong }

// figures returns the latency, and the bandwidth from each end.
func (r Reading) figures() [3]float64 { return [3]float64{r.Latency, r.Bandwidth[0], r.Bandwidth[1]} }

// column returns one of the figures of each reading.
func column(readings []Reading, figure int) (values []float64) {
	for _, r := range readings {
		values = append(values, r.figures()[figure])
	}
	return values
}

// kinds are those of a link's ends. Links with the same kinds have the same limits.
type kinds [2]string

func (j *linkJudge) kindsOf(p Pair) kinds {
	a, b := j.ends[p[0]].Kind, j.ends[p[1]].Kind
	return kinds{min(a, b), max(a, b)}
}

func (j *linkJudge) disturbed(p Pair) bool {
	return j.ends[p[0]].OtherWork+j.ends[p[1]].OtherWork != ""
}

// firstAttempt judges a link by one reading.
func (j *linkJudge) firstAttempt(s suspect) *Retest {
	link := &Retest{Pair: s.Pair, Attempts: []Reading{s.first}}
	latency, bandwidth := j.limitsOf(s.Pair)
	if link.Reason, link.short = j.explain(s.Pair, s.first, latency, bandwidth); link.Reason != "" {
		link.outcome = stands
	}
	return link
}

// retest measures suspects until each has an outcome.
func (j *linkJudge) retest(suspects []suspect) (retests []*Retest) {
	var groups []kinds
	open := map[kinds][]*Retest{}
	for _, s := range suspects {
		link := j.firstAttempt(s)
		retests = append(retests, link)
		if k := j.kindsOf(s.Pair); link.Reason != "" && !link.wrong() {
			if open[k] == nil {
				groups = append(groups, k)
			}
			open[k] = append(open[k], link)
		}
	}
	j.Retests = append(j.Retests, retests...)
	for range mostAttempts - 1 {
		for _, k := range groups {
			open[k] = j.takeTurn(k, open[k], len(suspects))
		}
	}
	return retests
}

// takeTurn gives each link an attempt between those of controls, and returns those that need another.
func (j *linkJudge) takeTurn(k kinds, links []*Retest, suspects int) (open []*Retest) {
	if links == nil {
		return nil
	}
	controls, left := j.measureControl(k), len(links)
	for some := range slices.Chunk(links, linksPerControl) {
		for _, link := range some {
			link.Attempts, link.controls = append(link.Attempts, j.again(link.Pair)), append(link.controls, controls...)
		}
		if left -= len(some); left == 0 && len(some[0].Attempts) <= 1+earlyTurns {
			break
		}
		controls = j.measureControl(k)
		for _, link := range some {
			link.controls = append(link.controls, controls...)
		}
	}
	var healthy [3][]float64
	for figure, f := range []Figure{LinkLatency, LinkBandwidth, LinkBandwidth} {
		healthy[figure] = f.sorted(column(j.controlReadings[k], figure))
	}
	most := mostAttempts
	if len(links) > crowdOfLinks {
		most = attemptsInCrowd
	}
	for _, link := range links {
		switch j.weighLink(link, healthy, suspects, most); link.outcome {
		case needsAgain:
			open = append(open, link)
		case passes:
			j.cleared[k] = append(j.cleared[k], link)
		default:
		}
	}
	return open
}

// weighLink weighs the figures that fell short at first. healthy are the sorted readings of all controls.
func (j *linkJudge) weighLink(link *Retest, healthy [3][]float64, suspects, most int) {
	latency, bandwidth := j.limitsOf(link.Pair)
	limits, least := [3]limit{latency, bandwidth, bandwidth}, leastUncontrolled
	if suspects > manySuspects {
		least = leastAttempts
	}
	var outcomes [3]outcome
	var best [3]float64
	for figure, l := range limits {
		attempts := column(link.Attempts, figure)
		if best[figure] = l.figure.best(attempts); l.misses(attempts[0]) {
			outcomes[figure], limits[figure] = j.weigh(trial{
				limit: l, best: best[figure], own: attempts[1:], controls: column(link.controls, figure),
				others: len(healthy[figure]), othersAsBad: l.figure.noBetter(healthy[figure], best[figure]),
				suspects: suspects, least: least, most: most,
			})
		}
	}
	link.outcome = slices.Max(outcomes[:])
	for figure, o := range outcomes { // those that the reason leaves out
		if o <= likePeers || o == unsettled && link.outcome == stands {
			limits[figure], best[figure] = limit{}, math.Inf(1)
		}
	}
	shown := Reading{best[0], [2]float64(best[1:]), link.wrong()}
	link.Reason, link.short = j.explain(link.Pair, shown, limits[0], cmp.Or(limits[1], limits[2]))
	if link.wrong() {
		link.outcome = stands
	}
}

// measureControl measures the next control, and returns its reading unless there is none or that is spoilt.
func (j *linkJudge) measureControl(k kinds) []Reading {
	if _, known := j.controls[k]; !known {
		j.controls[k] = j.chooseControls(k)
	}
	usable := slices.DeleteFunc(slices.Concat(j.controls[k], j.cleared[k][:min(2, len(j.cleared[k]))]), func(c *Retest) bool { return c.wrong() || j.disturbed(c.Pair) })
	if len(usable) == 0 {
		return nil
	}
	c := slices.MinFunc(usable[:min(2, len(usable))], func(a, b *Retest) int { return len(a.Attempts) - len(b.Attempts) })
	if len(c.Attempts) == 1 {
		j.Retests = append(j.Retests, c)
	}
	reading := j.again(c.Pair)
	if c.Attempts = append(c.Attempts, reading); reading.Wrong {
		c.Reason = wrongData
		blameLink(j.Findings, j.ends, c.Pair, wrongData, true, []Figure{LinkBandwidth})
	}
	if reading.Wrong || j.disturbed(c.Pair) {
		return nil
	}
	j.controlReadings[k] = append(j.controlReadings[k], reading)
	return []Reading{reading}
}

// chooseControls returns up to two typical links that passed in the survey.
func (j *linkJudge) chooseControls(k kinds) (links []*Retest) {
	for round := 0; round < j.survey.Rounds() && len(links) < controlCandidates; round++ {
		for p := range j.survey.Pairs(round) {
			if r := j.survey.reading(round, p); j.kindsOf(p) == k && j.fraction(p, r) >= 1 && !j.disturbed(p) {
				links = append(links, &Retest{Pair: p, Attempts: []Reading{r}})
			}
		}
	}
	slices.SortStableFunc(links, func(a, b *Retest) int {
		return cmp.Compare(slices.Min(b.Attempts[0].Bandwidth[:]), slices.Min(a.Attempts[0].Bandwidth[:]))
	})
	middle := max(0, (len(links)-2)/2)
	return links[middle:min(len(links), middle+2)]
}
