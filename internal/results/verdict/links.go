package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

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
)

// End is a host, as the judging of links sees it. Ends of another Kind may have other adapters.
type End struct{ Name, Kind string }

// Retest is a suspect link with all of its readings.
type Retest struct {
	Pair
	Attempts []Reading
	// Reason is empty if the link has passed.
	Reason string
}

// best joins the best attempt at each figure.
func (t *Retest) best() Reading {
	best := t.Attempts[0]
	for _, r := range t.Attempts[1:] {
		best = Reading{
			min(best.Latency, r.Latency), [2]float64{max(best.Bandwidth[0], r.Bandwidth[0]), max(best.Bandwidth[1], r.Bandwidth[1])},
			best.Wrong || r.Wrong,
		}
	}
	return best
}

// Fabric is the verdict on the links.
type Fabric struct {
	Findings []Finding            // by end
	Typical  []map[Figure]float64 // by end: the figures of its typical link
	Retests  []*Retest
	// Unconfirmed counts the suspects beyond those that there was time to measure again.
	Unconfirmed int
}

// linkJudge judges one survey.
type linkJudge struct {
	Fabric
	ends               []End
	latency, bandwidth []limit // by end
	links              []int   // by end: how many of its links can be judged
	again              func(Pair) Reading
}

// Links judges a survey, and calls again to have a suspect link measured alone.
//
// The reference is the median over the hosts of each one's typical link. The median over the links
// would not do: in a small job, half of them lead to the one slow host.
func (r Rule) Links(ends []End, s *Survey, again func(Pair) Reading) Fabric {
	j := &linkJudge{Fabric: Fabric{Findings: make([]Finding, len(ends))}, ends: ends, links: make([]int, len(ends)), again: again}
	j.Typical = typicalLinks(ends, s)
	limits := r.limits(linkPeers(ends, j.Typical))
	for _, end := range ends {
		j.latency, j.bandwidth = append(j.latency, limits[Key{end.Kind, LinkLatency}]), append(j.bandwidth, limits[Key{end.Kind, LinkBandwidth}])
	}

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

// typicalLinks returns the figures of each end's typical link, or nil where it has no link.
func typicalLinks(ends []End, s *Survey) (all []map[Figure]float64) {
	hosts := map[string]int{}
	for _, end := range ends {
		hosts[end.Kind]++
	}
	for i, end := range ends {
		// A link to a slower kind of host says nothing of this one.
		typical := s.typical(i, func(partner int) bool { return ends[partner].Kind == end.Kind })
		if typical == nil || hosts[end.Kind] < LeastPeers {
			// The only link within a kind may be the bad one.
			within := typical
			typical = s.typical(i, func(int) bool { return true })
			for figure, value := range within {
				typical[figure] = figure.best([]float64{value, typical[figure]})
			}
		}
		all = append(all, typical)
	}
	return all
}

// linkPeers gives a kind with too few hosts the figures of the slowest kind that has enough, or else
// those of all hosts: they share one network.
func linkPeers(ends []End, typical []map[Figure]float64) Peers {
	peers := Peers{}
	for _, figure := range []Figure{LinkLatency, LinkBandwidth} {
		byKind := map[string][]float64{}
		var all, slowest []float64
		for i, end := range ends {
			if typical[i] != nil {
				byKind[end.Kind], all = append(byKind[end.Kind], typical[i][figure]), append(all, typical[i][figure])
			}
		}
		for _, values := range byKind {
			if len(values) >= LeastPeers && (slowest == nil || figure.compare(figure.typical(values), figure.typical(slowest)) < 0) {
				slowest = values
			}
		}
		if slowest == nil {
			slowest = all
		}
		for _, end := range ends {
			values := byKind[end.Kind]
			if len(values) < LeastPeers {
				values = slowest
			}
			peers[Key{end.Kind, figure}] = values
		}
	}
	return peers
}

type suspect struct {
	Pair
	first    Reading
	fraction float64
}

// limitsOf gives a link between two kinds of host the milder of their limits.
func (j *linkJudge) limitsOf(p Pair) (latency, bandwidth limit) {
	milder := func(a, b limit) limit {
		if b.worst == 0 || a.misses(b.worst) {
			return b
		}
		return a
	}
	return milder(j.latency[p[0]], j.latency[p[1]]), milder(j.bandwidth[p[0]], j.bandwidth[p[1]])
}

// shows reports whether a link that passes shows that an end is healthy: it must have a limit, and must not lead
// to a kind of host that is too slow to show this one's speed.
func (j *linkJudge) shows(end, partner int) bool {
	if other := j.bandwidth[partner]; other.worst > 0 && j.bandwidth[end].worst > 0 {
		return !j.bandwidth[end].misses(other.reference)
	}
	return j.latency[end].worst > 0 && j.latency[partner].worst > 0
}

// fraction is a link's speed over the least that passes: 1 if it passes, and 0 for wrong data.
func (j *linkJudge) fraction(p Pair, r Reading) float64 {
	if r.Wrong {
		return 0
	}
	fraction := 1.0
	latency, bandwidth := j.limitsOf(p)
	if latency.worst > 0 {
		fraction = min(fraction, latency.worst/r.Latency)
	}
	if bandwidth.worst > 0 {
		fraction = min(fraction, r.Bandwidth[0]/bandwidth.worst, r.Bandwidth[1]/bandwidth.worst)
	}
	return fraction
}

func (j *linkJudge) explain(p Pair, r Reading) string {
	if r.Wrong {
		return "wrong data"
	}
	var reasons []string
	latency, bandwidth := j.limitsOf(p)
	if latency.misses(r.Latency) {
		reasons = append(reasons, latency.explain(r.Latency))
	}
	switch slower := min(r.Bandwidth[0], r.Bandwidth[1]); {
	case bandwidth.misses(max(r.Bandwidth[0], r.Bandwidth[1])):
		reasons = append(reasons, bandwidth.explain(slower))
	case bandwidth.misses(slower):
		sender := j.ends[p[slices.Index(r.Bandwidth[:], slower)]]
		reasons = append(reasons, bandwidth.explain(slower)+" from "+sender.Name)
	}
	return strings.Join(reasons, " and ")
}

// retest measures suspects until each has passed or used its attempts. Wrong data gets no second chance.
func (j *linkJudge) retest(suspects []suspect) []*Retest {
	var retests []*Retest
	for _, s := range suspects {
		retests = append(retests, &Retest{Pair: s.Pair, Attempts: []Reading{s.first}, Reason: j.explain(s.Pair, s.first)})
	}
	for range mostAttempts - 1 {
		for _, link := range retests {
			if link.Reason != "" && !link.best().Wrong {
				link.Attempts = append(link.Attempts, j.again(link.Pair))
				link.Reason = j.explain(link.Pair, link.best())
			}
		}
	}
	j.Retests = append(j.Retests, retests...)
	return retests
}

// pickRetests picks links to measure again, for each host of whose links nine in ten are suspect. It
// prefers links whose other end is healthy. Where a sample has too few of those, it measures new ones,
// and adds them to count, which holds the suspect links of each end.
func (j *linkJudge) pickRetests(suspects []suspect, count []int) [][]suspect {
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
	picked := make([][]suspect, len(j.ends))
	has := func(end int, p Pair) bool {
		return slices.ContainsFunc(picked[end], func(s suspect) bool { return s.Pair == p })
	}
	pick := func(otherSeemsSlow bool) {
		for _, s := range suspects {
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
	pick(false)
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
	pick(true)
	return picked
}

// judgeHosts judges the hosts whose links nearly all seem slow. It returns the suspects that are left, with
// those of hosts that passed last, since they are likely to pass too.
func (j *linkJudge) judgeHosts(suspects []suspect) []suspect {
	count := j.countByEnd(suspects)
	picked, retested := j.pickRetests(suspects, count), map[Pair]*Retest{}
	var all []suspect
	for _, s := range slices.Concat(picked...) {
		if _, known := retested[s.Pair]; !known {
			all, retested[s.Pair] = append(all, s), nil
		}
	}
	retests := j.retest(all)
	for _, link := range retests {
		retested[link.Pair] = link
	}

	passed, failed := make([]bool, len(j.ends)), make([]bool, len(j.ends))
	for end, links := range picked {
		bad := slices.DeleteFunc(slices.Clone(links), func(s suspect) bool { return retested[s.Pair].Reason == "" })
		passed[end] = len(links) > 0 && len(bad) == 0
		failed[end] = len(bad) >= leastRetests && len(bad) == len(links)
		if failed[end] {
			state, link := Slow, retested[bad[0].Pair]
			if !slices.ContainsFunc(bad, func(s suspect) bool { return !s.first.Wrong }) {
				state = Wrong
			}
			j.Findings[end].Add(state, fmt.Sprintf("%d of its %d links: %s", count[end], j.links[end], link.Reason))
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
	j.Unconfirmed = len(suspects) - most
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

func (j *linkJudge) blame(link *Retest) {
	for side, end := range link.Pair {
		if link.Reason != "" {
			j.Findings[end].Add(BadLink, fmt.Sprintf("link with %s: %s", j.ends[link.Pair[1-side]].Name, link.Reason))
		}
	}
}
