package verdict

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
)

// A median is the figure of the healthy hosts only while most are healthy. The functions of this file look for a
// minority that is far better, and then pass none of the others.

// farBelow reports whether a value is worse than another by twice the tolerance, or twice its default if that is more.
func (r Rule) farBelow(figure Figure, value, other float64) bool {
	share := 1 - max(r.Tolerance, 0.1)
	return figure.compare(value, other) < 0 && min(value, other) < share*share*max(value, other)
}

// minority is how many hosts it takes to put the rest in doubt. Among thousands, a few readings are lucky.
func minority(hosts int) int { return 1 + hosts/50 }

// restsOnMedian reports whether the peers are all that a figure is compared with.
func (r Rule) restsOnMedian(key Key, hosts int) bool {
	return hosts >= LeastPeers && len(r.Baseline[key]) == 0 && r.Expected[key.Figure.Metric] == 0
}

// belowMinority is the finding on a value that most of something, hosts or links, share.
func belowMinority(figure Figure, value, better float64, whose, most string) Finding {
	side := "below"
	if value > better {
		side = "above"
	}
	return Finding{State: Unjudged, Short: []Figure{figure}, Reasons: []string{fmt.Sprintf(
		"%s %.1f%% %s %s, as on most %s of its kind (if that is meant, give --baseline)", figure, 100*math.Abs(value/better-1), side, whose, most)}}
}

// doubtNodes returns a finding on each node, which is empty for those that are not in doubt. It measures a typical node
// and a fast one in turns: most may have been slow only for the moment or while all were measured at once, or the few lucky.
func (r Rule) doubtNodes(nodes []Node, again func(node int, figure Figure)) []Finding {
	findings, members := make([]Finding, len(nodes)), map[Key][]int{}
	for i := range nodes {
		for _, figure := range nodes[i].Figures() {
			if n := &nodes[i]; n.measurable() && !n.Parts[figure].Varies {
				members[n.key(figure)] = append(members[n.key(figure)], i)
			}
		}
	}
	for _, key := range slices.SortedFunc(maps.Keys(members), func(a, b Key) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Figure.String(), b.Figure.String()))
	}) {
		figure, group := key.Figure, members[key]
		if !r.restsOnMedian(key, len(group)) {
			continue
		}
		// Later attempts were made alone, so only first ones show what the others should have reached.
		first := func(i int) float64 { return nodes[i].Attempts[figure][0] }
		best := func(i int) float64 { return figure.best(nodes[i].Attempts[figure]) }
		slices.SortStableFunc(group, func(a, b int) int { return figure.compare(first(b), first(a)) })
		fast := group[minority(len(group))-1]
		median := func() int {
			slices.SortStableFunc(group, func(a, b int) int { return figure.compare(best(b), best(a)) })
			return group[(len(group)-1)/2]
		}
		typical, replaced := median(), false
		better, taken := first(fast), len(nodes[fast].Attempts[figure])
		slow := func(i int) bool { return r.farBelow(figure, best(i), better) }
		for turn := 1; turn < mostAttempts && slow(typical) && nodes[typical].measurable() && nodes[fast].measurable(); turn++ {
			again(typical, figure)
			again(fast, figure)
			if !slow(typical) && !replaced { // it may have been the only one that was disturbed
				typical, replaced = median(), true
			}
			later := nodes[fast].Attempts[figure][taken:]
			if len(later) < leastTurns {
				continue
			}
			// Turns go on only while some of the fast one's attempts are as low as the typical one's.
			better = slices.MinFunc([]float64{first(fast), figure.typical(later)}, figure.compare)
			if r.farBelow(figure, best(typical), figure.sorted(later)[0]) {
				break
			}
		}
		for _, i := range group {
			if slow(typical) && slow(i) {
				findings[i].Merge(belowMinority(figure, best(i), better, "that of "+nodes[fast].Name, "hosts"))
			}
		}
	}
	return findings
}

// bestLink is an end's link with the most bandwidth in its slower direction.
type bestLink struct {
	Pair
	bandwidth float64
}

// DoubtLinks is like doubtNodes for the bandwidth of links. A link is only as fast as its slower end, so it goes by
// each host's best link. It calls again as Links does, and also returns the links that then changed their data.
func (r Rule) DoubtLinks(ends []End, s *Survey, again func(Pair) Reading) (findings []Finding, spoilt []*Retest) {
	slower := func(reading Reading) float64 { return min(reading.Bandwidth[0], reading.Bandwidth[1]) }
	best, findings, kinds := make([]bestLink, len(ends)), make([]Finding, len(ends)), map[string][]int{}
	retest := func(p Pair) float64 {
		reading := again(p)
		if reading.Wrong {
			spoilt = append(spoilt, &Retest{Pair: p, Attempts: []Reading{reading}, Reason: wrongData})
			blameLink(findings, ends, p, wrongData, true, nil)
		}
		return slower(reading)
	}
	for p, reading := range s.All() {
		for _, end := range p {
			if slower(reading) > best[end].bandwidth && !reading.Wrong && ends[p[0]].Kind == ends[p[1]].Kind {
				best[end] = bestLink{p, slower(reading)}
			}
		}
	}
	for end := range ends {
		if best[end].bandwidth > 0 {
			kinds[ends[end].Kind] = append(kinds[ends[end].Kind], end)
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		group := kinds[kind]
		if !r.restsOnMedian(Key{kind, LinkBandwidth}, len(group)) {
			continue
		}
		slices.SortStableFunc(group, func(a, b int) int { return cmp.Compare(best[b].bandwidth, best[a].bandwidth) })
		fast, typical := best[group[minority(len(group))-1]], best[group[(len(group)-1)/2]]
		slow := func(link bestLink) bool { return r.farBelow(LinkBandwidth, link.bandwidth, fast.bandwidth) }
		// A slow host slows its partners' links too, so less than half of the hosts can pull the median down.
		if low := best[group[len(group)-1-len(group)/4]]; !slow(typical) && slow(low) {
			if reference := r.linkPeers(ends, typicalLinks(ends, s))[Key{kind, LinkBandwidth}]; slow(bestLink{bandwidth: LinkBandwidth.typical(reference)}) {
				typical = low
			}
		}
		var later []float64
		for first := fast.bandwidth; len(later) < leastTurns && slow(typical) && spoilt == nil; {
			later = append(later, retest(fast.Pair))
			typical.bandwidth = max(typical.bandwidth, retest(typical.Pair))
			if len(later) > 1 { // one disturbed reading must not pass all the slow hosts
				fast.bandwidth = min(first, LinkBandwidth.sorted(later)[1])
			}
		}
		for _, end := range group {
			if slow(typical) && slow(best[end]) {
				whose := fmt.Sprintf("that between %s and %s", ends[fast.Pair[0]].Name, ends[fast.Pair[1]].Name)
				findings[end].Merge(belowMinority(LinkBandwidth, best[end].bandwidth, fast.bandwidth, whose, "links"))
			}
		}
	}
	return findings, spoilt
}
