package verdict

import "gobench/internal/results/record"

// Limits are those of one host's figures, as the record keeps them. A figure without a limit has nil.
type Limits map[Figure]*record.Limit

// ExpectedLimit is the limit of a figure that only --expect bounds.
func (r Rule) ExpectedLimit(figure Figure) *record.Limit {
	return r.recorded(r.withExpected(limit{figure: figure}))
}

// NodeLimits returns the limits by which Nodes has judged each host.
func (r Rule) NodeLimits(nodes []Node) []Limits {
	ofPeers, all := r.peerLimits(peersOf(nodes)), make([]Limits, len(nodes))
	for i := range nodes {
		all[i] = Limits{}
		for figure := range nodes[i].Attempts {
			l, _ := r.limitOf(&nodes[i], figure, ofPeers)
			all[i][figure] = r.recorded(l)
		}
	}
	return all
}

func (r Rule) linkLimits(ends []End, limits map[Key]limit) (all []Limits) {
	for _, end := range ends {
		own := Limits{}
		for _, figure := range []Figure{LinkLatency, LinkBandwidth} {
			own[figure] = r.recorded(limits[Key{end.Kind, figure}])
		}
		all = append(all, own)
	}
	return all
}

func (r Rule) recorded(l limit) *record.Limit {
	if l.worst == 0 {
		return nil
	}
	return &record.Limit{Worst: l.worst, Reference: l.reference, Source: l.source, Expected: r.Expected[l.figure.Metric]}
}
