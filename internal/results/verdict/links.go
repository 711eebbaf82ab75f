package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gobench/internal/base/number"
)

const (
	// witnesses is how many links are measured again of a host whose links all seem slow.
	witnesses = 3
	// leastWitnesses is how many it takes to tell a slow host from a slow link.
	leastWitnesses = 2
	// singlesPerHost bounds the other links that are measured again, so that the rounds grow no faster
	// than the hosts.
	singlesPerHost = 2
)

// End is a host, as the judging of links sees it. Ends of another Kind may have other adapters.
type End struct{ Name, Kind string }

// Retrial is a suspect link with all of its readings.
type Retrial struct {
	Pair
	Attempts []Reading
	// Reason is empty if the link has passed.
	Reason string
}

// best joins the best attempt at each figure.
func (t *Retrial) best() Reading {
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
	Typical  []map[string]float64 // by end: the figures of its typical link
	Retrials []*Retrial
	// Unconfirmed counts the suspects beyond those that there was time to measure again.
	Unconfirmed int
}

// trial is the judging of one survey.
type trial struct {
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
	t := &trial{Fabric: Fabric{Findings: make([]Finding, len(ends))}, ends: ends, links: make([]int, len(ends)), again: again}
	t.Typical = typicalLinks(ends, s)
	limits := r.limits(linkPeers(ends, t.Typical))
	for _, end := range ends {
		t.latency, t.bandwidth = append(t.latency, limits[Key{end.Kind, LinkLatency}]), append(t.bandwidth, limits[Key{end.Kind, LinkBandwidth}])
	}

	var suspects []suspect
	for p, reading := range s.All() {
		share := t.share(p, reading)
		if share < 1 {
			suspects = append(suspects, suspect{p, reading, share})
		}
		for side, end := range p {
			if share < 1 || t.shows(end, p[1-side]) {
				t.links[end]++
			}
		}
	}
	for end, n := range t.links {
		switch {
		case n > 0:
			t.Findings[end].Add(OK)
		case t.Typical[end] != nil && t.latency[end].worst == 0 && t.bandwidth[end].worst == 0:
			t.Findings[end].Add(Unjudged, fmt.Sprintf("nothing to compare its links with (that needs %d hosts, --baseline or --expect)", LeastPeers))
		default:
			t.Findings[end].Add(Unjudged, "no link that was measured can show its speed (raise --sample, or add a host like it)")
		}
	}
	slices.SortStableFunc(suspects, func(a, b suspect) int { return cmp.Compare(a.share, b.share) })
	t.trySingles(t.tryHosts(suspects))
	return t.Fabric
}

// typicalLinks returns the figures of each end's typical link, or nil where it has no link.
func typicalLinks(ends []End, s *Survey) (all []map[string]float64) {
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
				typical[figure] = bestOf(figure, []float64{value, typical[figure]})
			}
		}
		all = append(all, typical)
	}
	return all
}

// linkPeers gives a kind with too few hosts the figures of the slowest kind that has enough, or else
// those of all hosts: they share one network.
func linkPeers(ends []End, typical []map[string]float64) Peers {
	peers := Peers{}
	for _, figure := range []string{LinkLatency, LinkBandwidth} {
		byKind := map[string][]float64{}
		var all, slowest []float64
		for i, end := range ends {
			if typical[i] != nil {
				byKind[end.Kind], all = append(byKind[end.Kind], typical[i][figure]), append(all, typical[i][figure])
			}
		}
		for _, values := range byKind {
			if len(values) >= LeastPeers && (slowest == nil || speed(figure, typicalOf(figure, values)) < speed(figure, typicalOf(figure, slowest))) {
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
	first Reading
	share float64
}

// limitsOf gives a link between two kinds of host the milder of their limits.
func (t *trial) limitsOf(p Pair) (latency, bandwidth limit) {
	milder := func(figure string, a, b limit) limit {
		if b.worst == 0 || a.misses(figure, b.worst) {
			return b
		}
		return a
	}
	return milder(LinkLatency, t.latency[p[0]], t.latency[p[1]]), milder(LinkBandwidth, t.bandwidth[p[0]], t.bandwidth[p[1]])
}

// shows reports whether a link that passes speaks for an end: it must have a limit, and must not lead
// to a kind of host that is too slow to show this one's speed.
func (t *trial) shows(end, partner int) bool {
	if other := t.bandwidth[partner]; other.worst > 0 && t.bandwidth[end].worst > 0 {
		return !t.bandwidth[end].misses(LinkBandwidth, other.reference)
	}
	return t.latency[end].worst > 0 && t.latency[partner].worst > 0
}

// share is how much a link has of the speed that would pass: 1 if it does, and 0 for wrong data.
func (t *trial) share(p Pair, r Reading) float64 {
	if r.Wrong {
		return 0
	}
	share := 1.0
	latency, bandwidth := t.limitsOf(p)
	if latency.worst > 0 {
		share = min(share, latency.worst/r.Latency)
	}
	if bandwidth.worst > 0 {
		share = min(share, r.Bandwidth[0]/bandwidth.worst, r.Bandwidth[1]/bandwidth.worst)
	}
	return share
}

func (t *trial) explain(p Pair, r Reading) string {
	if r.Wrong {
		return "wrong data"
	}
	var reasons []string
	latency, bandwidth := t.limitsOf(p)
	if latency.misses(LinkLatency, r.Latency) {
		reasons = append(reasons, latency.explain(LinkLatency, r.Latency))
	}
	switch slower := min(r.Bandwidth[0], r.Bandwidth[1]); {
	case bandwidth.misses(LinkBandwidth, max(r.Bandwidth[0], r.Bandwidth[1])):
		reasons = append(reasons, bandwidth.explain(LinkBandwidth, slower))
	case bandwidth.misses(LinkBandwidth, slower):
		sender := t.ends[p[slices.Index(r.Bandwidth[:], slower)]]
		reasons = append(reasons, bandwidth.explain(LinkBandwidth, slower)+" from "+sender.Name)
	}
	return strings.Join(reasons, " and ")
}

// retry measures suspects until each has passed or used its attempts. Wrong data gets no second chance.
func (t *trial) retry(suspects []suspect) []*Retrial {
	var trials []*Retrial
	for _, s := range suspects {
		trials = append(trials, &Retrial{Pair: s.Pair, Attempts: []Reading{s.first}, Reason: t.explain(s.Pair, s.first)})
	}
	for range mostAttempts - 1 {
		for _, link := range trials {
			if link.Reason != "" && !link.best().Wrong {
				link.Attempts = append(link.Attempts, t.again(link.Pair))
				link.Reason = t.explain(link.Pair, link.best())
			}
		}
	}
	t.Retrials = append(t.Retrials, trials...)
	return trials
}

// callWitnesses picks links to measure again, for each host of whose links nine in ten are suspect. The
// best witness is a link whose other end is beyond doubt. Where a sample holds too few of those, it
// measures new ones, and adds them to count.
func (t *trial) callWitnesses(suspects []suspect, count []int) [][]suspect {
	accused := make([]bool, len(t.ends))
	var trusted, partlyGood []int
	for end, n := range count {
		if accused[end] = n > 0 && 10*n >= 9*t.links[end]; n < t.links[end] && accused[end] {
			partlyGood = append(partlyGood, end)
		} else if n < t.links[end] {
			trusted = append(trusted, end)
		}
	}
	if trusted == nil {
		trusted = partlyGood
	}
	called := make([][]suspect, len(t.ends))
	has := func(end int, p Pair) bool {
		return slices.ContainsFunc(called[end], func(s suspect) bool { return s.Pair == p })
	}
	call := func(doubtful bool) {
		for _, s := range suspects {
			for side, end := range s.Pair {
				// Others in doubt cannot convict a host by themselves, unless all are.
				if doubtful && trusted != nil && len(called[end]) == 0 {
					continue
				}
				if accused[end] && accused[s.Pair[1-side]] == doubtful && len(called[end]) < witnesses && !has(end, s.Pair) {
					called[end] = append(called[end], s)
				}
			}
		}
	}
	call(false)
	for end := range t.ends {
		for i := 0; accused[end] && len(called[end]) < leastWitnesses && i < len(trusted); i++ {
			other := trusted[(end+i)%len(trusted)]
			if p := (Pair{min(end, other), max(end, other)}); other != end && t.shows(end, other) && !has(end, p) {
				called[end] = append(called[end], suspect{Pair: p, first: t.again(p)})
				if count[end] < leastWitnesses {
					count[end]++
					t.links[end]++
				}
			}
		}
	}
	call(true)
	return called
}

// tryHosts settles the hosts whose links nearly all seem slow. It returns the suspects that are left, with
// those of acquitted hosts last, since they are likely to pass too.
func (t *trial) tryHosts(suspects []suspect) []suspect {
	count := make([]int, len(t.ends))
	for _, s := range suspects {
		count[s.Pair[0]]++
		count[s.Pair[1]]++
	}
	called, tried := t.callWitnesses(suspects, count), map[Pair]*Retrial{}
	var all []suspect
	for _, s := range slices.Concat(called...) {
		if _, known := tried[s.Pair]; !known {
			all, tried[s.Pair] = append(all, s), nil
		}
	}
	trials := t.retry(all)
	for _, link := range trials {
		tried[link.Pair] = link
	}

	acquitted, guilty := make([]bool, len(t.ends)), make([]bool, len(t.ends))
	for end, links := range called {
		bad := slices.DeleteFunc(slices.Clone(links), func(s suspect) bool { return tried[s.Pair].Reason == "" })
		acquitted[end] = len(links) > 0 && len(bad) == 0
		if guilty[end] = len(bad) >= leastWitnesses && len(bad) == len(links); guilty[end] {
			state, link := Slow, tried[bad[0].Pair]
			if !slices.ContainsFunc(bad, func(s suspect) bool { return !s.first.Wrong }) {
				state = Wrong
			}
			t.Findings[end].Add(state, fmt.Sprintf("%d of its %d links: %s", count[end], t.links[end], link.Reason))
		}
	}
	for _, link := range trials {
		if !guilty[link.Pair[0]] && !guilty[link.Pair[1]] {
			t.blame(link)
		}
	}
	var open, likelyGood []suspect
	for _, s := range suspects {
		switch {
		case tried[s.Pair] != nil || guilty[s.Pair[0]] || guilty[s.Pair[1]]:
		case !s.first.Wrong && (acquitted[s.Pair[0]] || acquitted[s.Pair[1]]):
			likelyGood = append(likelyGood, s)
		default:
			open = append(open, s)
		}
	}
	return append(open, likelyGood...)
}

// trySingles settles links that no host explains, the worst first.
func (t *trial) trySingles(suspects []suspect) {
	most := min(len(suspects), singlesPerHost*len(t.ends))
	t.Unconfirmed = len(suspects) - most
	for _, link := range t.retry(suspects[:most]) {
		t.blame(link)
	}
	left := make([]int, len(t.ends))
	for _, s := range suspects[most:] {
		left[s.Pair[0]]++
		left[s.Pair[1]]++
	}
	for end, n := range left {
		if n > 0 {
			t.Findings[end].Add(Unjudged, number.Plural(n, "link")+" seemed slow, among too many to measure again (give --serial)")
		}
	}
}

func (t *trial) blame(link *Retrial) {
	for side, end := range link.Pair {
		if link.Reason != "" {
			t.Findings[end].Add(BadLink, fmt.Sprintf("link with %s: %s", t.ends[link.Pair[1-side]].Name, link.Reason))
		}
	}
}
