package verdict

import (
	"slices"
	"strings"
)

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
// those of all hosts: they share one network. A kind that the baseline has needs neither.
func (r Rule) linkPeers(ends []End, typical []map[Figure]float64) Peers {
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
			if len(values) < LeastPeers && len(r.Baseline[Key{end.Kind, figure}]) == 0 {
				values = slowest
			}
			peers[Key{end.Kind, figure}] = values
		}
	}
	return peers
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

// explain says how a reading misses its limits, and in which figures.
func (j *linkJudge) explain(p Pair, r Reading, latency, bandwidth limit) (reason string, short []Figure) {
	if r.Wrong {
		return wrongData, []Figure{LinkBandwidth}
	}
	var reasons []string
	if latency.misses(r.Latency) {
		reasons, short = append(reasons, latency.explain(r.Latency)), append(short, LinkLatency)
	}
	if slower := min(r.Bandwidth[0], r.Bandwidth[1]); bandwidth.misses(slower) {
		text := bandwidth.explain(slower)
		if !bandwidth.misses(max(r.Bandwidth[0], r.Bandwidth[1])) {
			text += " from " + j.ends[p[slices.Index(r.Bandwidth[:], slower)]].Name
		}
		reasons, short = append(reasons, text), append(short, LinkBandwidth)
	}
	return strings.Join(reasons, " and "), short
}
