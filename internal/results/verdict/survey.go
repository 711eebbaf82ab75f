package verdict

import "iter"

// RoundRobin pairs every end with every other, in rounds in which no end has two partners: one round
// fewer than there are ends, or as many if they are odd.
type RoundRobin struct {
	Ends int
	// Sample, unless 0, keeps only so many of the rounds, evenly spread.
	Sample int
}

// circle is the number of rounds in the whole round robin. It is odd.
func (t RoundRobin) circle() int { return (t.Ends - 1) | 1 }

// Rounds is the number of rounds that are run.
func (t RoundRobin) Rounds() int {
	if t.Sample > 0 {
		return min(t.Sample, t.circle())
	}
	return t.circle()
}

// Partner returns the partner of an end in a round, or -1 if it has none. The numbers of two partners add
// up to the round's, modulo the circle. The end that would meet itself meets the one outside the circle.
func (t RoundRobin) Partner(round, end int) int {
	n := t.circle()
	sum := round * n / t.Rounds()
	switch partner := (sum - end + n) % n; {
	case end == n:
		return sum * (n + 1) / 2 % n
	case partner != end:
		return partner
	case n < t.Ends:
		return n
	}
	return -1
}

// Pair is the two ends of a link, the lower first.
type Pair [2]int

// Pairs returns the links of one round.
func (t RoundRobin) Pairs(round int) iter.Seq[Pair] {
	return func(yield func(Pair) bool) {
		for end := range t.Ends {
			if partner := t.Partner(round, end); partner > end && !yield(Pair{end, partner}) {
				return
			}
		}
	}
}

// Reading is one measurement of a link.
type Reading struct {
	Latency   float64
	Bandwidth [2]float64 // from each end of the Pair
	Wrong     bool       // the data did not arrive as it was sent
}

// Survey is the readings of all rounds.
type Survey struct {
	RoundRobin
	// Latency and Bandwidth are by end and round. The first is held by the lower end of a pair, and the
	// second by the sender.
	Latency, Bandwidth [][]float64
	Wrong              map[Pair]bool
}

func (s *Survey) reading(round int, p Pair) Reading {
	return Reading{s.Latency[p[0]][round], [2]float64{s.Bandwidth[p[0]][round], s.Bandwidth[p[1]][round]}, s.Wrong[p]}
}

// All returns every link that was measured.
func (s *Survey) All() iter.Seq2[Pair, Reading] {
	return func(yield func(Pair, Reading) bool) {
		for end := range s.Ends {
			for round := range s.Rounds() {
				if p := (Pair{end, s.Partner(round, end)}); p[1] > end && !yield(p, s.reading(round, p)) {
					return
				}
			}
		}
	}
}

// typical returns the figures of an end's typical link to the chosen partners, in its slower direction,
// or nil if it has none.
func (s *Survey) typical(end int, chosen func(partner int) bool) map[Figure]float64 {
	latencies, bandwidths := make([]float64, 0, s.Rounds()), make([]float64, 0, s.Rounds())
	for round := range s.Rounds() {
		if partner := s.Partner(round, end); partner >= 0 && chosen(partner) {
			r := s.reading(round, Pair{min(end, partner), max(end, partner)})
			latencies, bandwidths = append(latencies, r.Latency), append(bandwidths, min(r.Bandwidth[0], r.Bandwidth[1]))
		}
	}
	if len(latencies) == 0 {
		return nil
	}
	// The end itself counts as its best partner. Else, where half of the hosts are slow, most links of a
	// healthy one would be too.
	middle := func(figure Figure, values []float64) float64 {
		return figure.typical(append(values, figure.best(values)))
	}
	return map[Figure]float64{LinkLatency: middle(LinkLatency, latencies), LinkBandwidth: middle(LinkBandwidth, bandwidths)}
}
