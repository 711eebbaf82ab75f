package verdict

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"gobench/internal/base/number"
)

const (
	// retestsPerHost is how many links are measured again of a host whose links all seem slow.
	retestsPerHost = 3
	// leastRetests is how many it takes to tell a slow host from a slow link.
	leastRetests = 2
	// singlesPerHost bounds the other links that are measured again, so that the rounds grow no faster
	// than the hosts.
	singlesPerHost = 2

	wrongData = "wrong data"
)

// End is a rank that stands for its host. Ends of another Kind may have other adapters.
type End struct {
	Name, Kind string // of the host
	Rank       int
	Domain     int // its NUMA node
	// Route says which way its data went, as in "over eth0 by TCP", and Port names the port if there was just one.
	Route, Port string
	// OtherWork says what else held its core while it was last measured, if anything did.
	OtherWork string

	// knownSlow says that another end has shown the host to be slow, so it is not worth more attempts.
	knownSlow bool
}

// Fabric is the verdict on the links.
type Fabric struct {
	Findings []Finding            // by end
	Typical  []map[Figure]float64 // by end: the figures of its typical link
	Limits   []Limits             // by end
	Retests  []*Retest
	// Unconfirmed are the suspects beyond those that there was time to measure again.
	Unconfirmed []Pair

	unshown []bool // by end: none of its links could be judged
}

// linkJudge judges one survey.
type linkJudge struct {
	Fabric
	Rule
	ends               []End
	survey             *Survey
	latency, bandwidth []limit // by end
	links              []int   // by end: how many of its links can be judged
	again              func(Pair) Reading
	// cleared are the suspects that have passed.
	controls, cleared map[kinds][]*Retest
	controlReadings   map[kinds][]Reading
}

// Links judges a survey, and calls again to have a suspect or a control measured alone. That must update the
// OtherWork of its ends.
//
// The reference is the median over the hosts of each one's typical link. The median over the links
// would not do: in a small job, half of them lead to the one slow host.
func (r Rule) Links(ends []End, s *Survey, again func(Pair) Reading) Fabric {
	j := &linkJudge{
		Fabric: Fabric{Findings: make([]Finding, len(ends))}, Rule: r, ends: ends, survey: s, links: make([]int, len(ends)), again: again,
		controls: map[kinds][]*Retest{}, cleared: map[kinds][]*Retest{}, controlReadings: map[kinds][]Reading{},
	}
	j.Typical = typicalLinks(ends, s)
	limits := r.limits(r.linkPeers(ends, j.Typical))
	for _, end := range ends {
		j.latency, j.bandwidth = append(j.latency, limits[Key{end.Kind, LinkLatency}]), append(j.bandwidth, limits[Key{end.Kind, LinkBandwidth}])
	}
	j.Limits = r.linkLimits(ends, limits)

	var suspects []suspect
	for p, reading := range s.All() {
		fraction := j.fraction(p, reading)
		if fraction < 1 {
			suspects = append(suspects, suspect{p, reading, fraction})
		}
		for side, end := range p {
			if fraction < 1 || j.shows(end, p[1-side]) {
				j.links[end]++
			}
		}
	}
	for end, n := range j.links {
		j.unshown = append(j.unshown, n == 0)
		switch {
		case n > 0:
			j.Findings[end].Add(OK)
		case j.Typical[end] != nil && j.latency[end].worst == 0 && j.bandwidth[end].worst == 0:
			j.Findings[end].Add(Unjudged, fmt.Sprintf("nothing to compare its links with (that needs %d hosts, --baseline or --expect)", LeastPeers))
		default:
			j.Findings[end].Add(Unjudged, "no link that was measured can show its speed (raise --sample, or add a host like it)")
		}
	}
	slices.SortStableFunc(suspects, func(a, b suspect) int { return cmp.Compare(a.fraction, b.fraction) })
	j.judgeSingleLinks(j.judgeHosts(suspects))
	return j.Fabric
}

type suspect struct {
	Pair
	first    Reading
	fraction float64
}

// pickRetests picks links to measure again, for each host of whose links nine in ten are suspect. It
// prefers links whose other end is healthy. Where a sample has too few of those, it measures new ones,
// and adds them to count, which holds the suspect links of each end. blind says that no end seems healthy.
func (j *linkJudge) pickRetests(suspects []suspect, count []int) (picked [][]suspect, blind bool) {
	seemsSlow := make([]bool, len(j.ends))
	var healthy, partlyGood []int
	for end, n := range count {
		seemsSlow[end] = n > 0 && 10*n >= 9*j.links[end]
		if n < j.links[end] && seemsSlow[end] {
			partlyGood = append(partlyGood, end)
		} else if n < j.links[end] {
			healthy = append(healthy, end)
		}
	}
	if healthy == nil {
		healthy = partlyGood
	}
	picked = make([][]suspect, len(j.ends))
	has := func(end int, p Pair) bool {
		return slices.ContainsFunc(picked[end], func(s suspect) bool { return s.Pair == p })
	}
	pick := func(order iter.Seq2[int, suspect], otherSeemsSlow bool) {
		for _, s := range order {
			for side, end := range s.Pair {
				// Links to other hosts that seem slow are not enough to blame a host, unless all seem slow.
				if otherSeemsSlow && healthy != nil && len(picked[end]) == 0 {
					continue
				}
				if seemsSlow[end] && seemsSlow[s.Pair[1-side]] == otherSeemsSlow && len(picked[end]) < retestsPerHost && !has(end, s.Pair) {
					picked[end] = append(picked[end], s)
				}
			}
		}
	}
	pick(slices.All(suspects), false)
	for end := range j.ends {
		for i := 0; seemsSlow[end] && len(picked[end]) < leastRetests && i < len(healthy); i++ {
			other := healthy[(end+i)%len(healthy)]
			if p := (Pair{min(end, other), max(end, other)}); other != end && j.shows(end, other) && !has(end, p) {
				picked[end] = append(picked[end], suspect{Pair: p, first: j.again(p)})
				if count[end] < leastRetests {
					count[end]++
					j.links[end]++
				}
			}
		}
	}
	// A healthy host's worst links are those to the slow hosts, so its best ones must speak for it.
	pick(slices.Backward(suspects), true)
	return picked, healthy == nil
}

// pickWitnesses is for a survey in which all hosts seemed slow, as when pairs compete for the fabric. A host whose picked
// links all fell short again may have met only slow hosts. So it gets links to hosts that have passed meanwhile, which
// are added to picked. It returns those that are new.
func (j *linkJudge) pickWitnesses(picked [][]suspect, retested map[Pair]*Retest) (more []suspect) {
	proven := make([]bool, len(j.ends))
	for p, link := range retested {
		for side, end := range p {
			proven[end] = proven[end] || link.outcome == passes && j.shows(end, p[1-side])
		}
	}
	var witnesses []int
	for end := range j.ends {
		if proven[end] {
			witnesses = append(witnesses, end)
		}
	}
	for end, links := range picked {
		if links == nil || proven[end] || j.ends[end].knownSlow {
			continue
		}
		met := len(slices.DeleteFunc(slices.Clone(links), func(s suspect) bool { return !proven[s.other(end)] }))
		for i := 0; met < leastRetests && i < len(witnesses); i++ {
			other := witnesses[(end+i)%len(witnesses)]
			if p := (Pair{min(end, other), max(end, other)}); j.shows(end, other) && retested[p] == nil {
				s := suspect{Pair: p, first: j.again(p)}
				picked[end], more, met = append(picked[end], s), append(more, s), met+1
			}
		}
	}
	return more
}

// judgeHosts judges the hosts whose links nearly all seem slow. It returns the suspects that are left, with
// those of hosts that passed last, since they are likely to pass too.
func (j *linkJudge) judgeHosts(suspects []suspect) []suspect {
	count := j.countByEnd(suspects)
	picked, blind := j.pickRetests(suspects, count)
	retested := map[Pair]*Retest{}
	for end, links := range picked {
		for _, s := range links {
			if j.ends[end].knownSlow && len(links) >= leastRetests {
				retested[s.Pair] = j.firstAttempt(s)
			}
		}
	}
	var all []suspect
	for _, s := range slices.Concat(picked...) {
		if _, known := retested[s.Pair]; !known {
			all, retested[s.Pair] = append(all, s), nil
		}
	}
	var retests []*Retest
	retest := func(links []suspect) {
		for _, link := range j.retest(links) {
			retests, retested[link.Pair] = append(retests, link), link
		}
	}
	retest(all)
	if blind {
		retest(j.pickWitnesses(picked, retested))
	}

	passed, failed := make([]bool, len(j.ends)), make([]bool, len(j.ends))
	for end, links := range picked {
		short := slices.DeleteFunc(slices.Clone(links), func(s suspect) bool { return retested[s.Pair].Reason == "" })
		bad := slices.DeleteFunc(slices.Clone(short), func(s suspect) bool { return retested[s.Pair].outcome != stands })
		passed[end] = len(links) > 0 && len(short) == 0
		failed[end] = len(bad) >= leastRetests && len(short) == len(links)
		if failed[end] {
			j.blameHost(end, bad, retested, fmt.Sprintf("%d of its %d links: ", count[end], j.links[end]))
		}
	}
	for _, link := range retests {
		if !failed[link.Pair[0]] && !failed[link.Pair[1]] {
			j.blame(link)
		}
	}
	var open, likelyGood []suspect
	for _, s := range suspects {
		switch {
		case retested[s.Pair] != nil || failed[s.Pair[0]] || failed[s.Pair[1]]:
		case !s.first.Wrong && (passed[s.Pair[0]] || passed[s.Pair[1]]):
			likelyGood = append(likelyGood, s)
		default:
			open = append(open, s)
		}
	}
	return append(open, likelyGood...)
}

// judgeSingleLinks judges the links that no host explains, the worst first.
func (j *linkJudge) judgeSingleLinks(suspects []suspect) {
	most := min(len(suspects), singlesPerHost*len(j.ends))
	for _, s := range suspects[most:] {
		j.Unconfirmed = append(j.Unconfirmed, s.Pair)
	}
	for _, link := range j.retest(suspects[:most]) {
		j.blame(link)
	}
	for end, n := range j.countByEnd(suspects[most:]) {
		if n > 0 {
			j.Findings[end].Add(Unjudged, number.Plural(n, "link")+" seemed slow, among too many to measure again (give --serial)")
		}
	}
}

func (j *linkJudge) countByEnd(links []suspect) []int {
	count := make([]int, len(j.ends))
	for _, s := range links {
		count[s.Pair[0]]++
		count[s.Pair[1]]++
	}
	return count
}

// blameHost gives the verdict on a host whose links have all fallen short again.
func (j *linkJudge) blameHost(end int, bad []suspect, retested map[Pair]*Retest, howMany string) {
	f, link := &j.Findings[end], retested[bad[0].Pair]
	undisturbed := slices.DeleteFunc(slices.Clone(bad), func(s suspect) bool { return j.ends[s.other(end)].OtherWork != "" })
	switch {
	case !slices.ContainsFunc(bad, func(s suspect) bool { return !s.first.Wrong }):
		f.Add(Wrong, howMany+link.Reason)
	case j.ends[end].OtherWork == "" && len(undisturbed) < leastRetests:
		f.Add(Unjudged, "its links fell short while other work held their other ends")
		return
	default:
		f.Blame(Slow, j.ends[end].OtherWork, howMany+link.Reason)
	}
	f.Short = append(f.Short, link.short...)
}

func (j *linkJudge) blame(link *Retest) {
	switch {
	case link.outcome == stands || link.outcome == unsettled && j.disturbed(link.Pair):
		blameLink(j.Findings, j.ends, link.Pair, link.Reason, link.wrong(), link.short)
	case link.outcome == unsettled:
		for _, end := range link.Pair {
			j.Findings[end].Add(Unjudged, inNoise(fmt.Sprintf("its link with %s has %s", j.ends[link.other(end)].Name, link.Reason)))
		}
	}
}

// blameLink tells both ends of a link that fell short. Other work at either leaves that in doubt, but never wrong data.
func blameLink(findings []Finding, ends []End, p Pair, reason string, wrong bool, short []Figure) {
	for _, end := range p {
		f, own, other := &findings[end], ends[end], ends[p.other(end)]
		text := fmt.Sprintf("link with %s: %s", other.Name, reason)
		switch {
		case wrong || own.OtherWork+other.OtherWork == "":
			f.Merge(Finding{State: BadLink, Reasons: []string{text}, Short: short})
		case own.OtherWork == "":
			f.Add(Unjudged, fmt.Sprintf("its link with %s fell short while other work held that host", other.Name))
		case f.State != Busy:
			f.Blame(BadLink, own.OtherWork, text)
		}
	}
}

func (p Pair) other(end int) int { return p[0] + p[1] - end }
