// Package verdict decides which hosts and links of a cluster are slow or differ. It measures nothing itself.
package verdict

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

const (
	// mostAttempts is how often a figure must fall short before it counts as slow.
	mostAttempts = 3
	// LeastPeers is how many hosts of a kind it takes for their median to mean something.
	LeastPeers = 3
	// hopMargin widens the limit on a link's latency, which grows with every switch on a healthy route.
	hopMargin = 2
)

// The figures of a link. Any other name is a node's.
const (
	LinkLatency   = "link_latency"
	LinkBandwidth = "link_bandwidth"
)

// Class strips the number from a figure that a node has several of: "numa_bandwidth_1".
func Class(figure string) string { return strings.TrimRight(figure, "_0123456789") }

// speed orders the values of a figure from worst to best. Latencies are the only costs.
func speed(figure string, value float64) float64 {
	if strings.HasSuffix(figure, "latency") {
		return 1 / value
	}
	return value
}

// bestOf returns the best of one or more attempts.
func bestOf(figure string, attempts []float64) float64 {
	return slices.MaxFunc(attempts, func(a, b float64) int { return cmp.Compare(speed(figure, a), speed(figure, b)) })
}

// typicalOf returns the median of one or more values, and of two in the middle the better. So it stays
// that of the healthy ones while up to half are slow.
func typicalOf(figure string, values []float64) float64 {
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	return bestOf(figure, sorted[(len(sorted)-1)/2:len(sorted)/2+1])
}

// Key names a figure on one kind of host.
type Key struct{ Kind, Figure string }

// Peers are the figures of hosts that can be compared.
type Peers map[Key][]float64

// Add notes one host's figure.
func (p Peers) Add(kind, figure string, value float64) {
	p[Key{kind, figure}] = append(p[Key{kind, figure}], value)
}

// Rule says what figures are held against.
type Rule struct {
	Tolerance float64 // a fraction
	// Baseline takes the place of a host's peers, where it has their kind.
	Baseline Peers
	// Earlier are the baseline's hosts.
	Earlier []Inventory
	// Allowed names the Facts in which hosts may differ.
	Allowed []string
	// Expected are the worst values allowed, by Class. No tolerance applies to them.
	Expected map[string]float64
}

// limit is the worst value of a figure that passes. The zero limit passes all.
type limit struct {
	worst, reference float64
	source           string
}

func (l limit) misses(figure string, value float64) bool {
	return l.worst > 0 && speed(figure, value) < speed(figure, l.worst)
}

func (r Rule) limits(peers Peers) map[Key]limit {
	limits := map[Key]limit{}
	for key, values := range peers {
		var l limit
		if earlier := r.Baseline[key]; len(earlier) > 0 {
			l = limit{reference: typicalOf(key.Figure, earlier), source: "baseline"}
		} else if len(values) >= LeastPeers {
			l = limit{reference: typicalOf(key.Figure, values), source: "median"}
		}
		switch l.worst = l.reference * (1 - r.Tolerance); {
		case key.Figure == LinkLatency:
			l.worst = l.reference * (1 + r.Tolerance) * hopMargin
		case strings.HasSuffix(key.Figure, "latency"):
			l.worst = l.reference * (1 + r.Tolerance)
		}
		if floor := r.Expected[Class(key.Figure)]; floor > 0 && (l.worst == 0 || speed(key.Figure, floor) > speed(key.Figure, l.worst)) {
			l = limit{floor, floor, "expected value"}
		}
		limits[key] = l
	}
	return limits
}

// explain says how a value misses its limit: "flops 21% below the median".
func (l limit) explain(figure string, value float64) string {
	side, percent := "below", 100*math.Abs(value/l.reference-1)
	if value > l.reference {
		side = "above"
	}
	return fmt.Sprintf("%s %.1f%% %s the %s", figure, percent, side, l.source)
}

// State is what became of a host. Of two, the greater counts.
type State int

// The states. From BadLink on they are faults, and from Slow on the host itself is to blame.
const (
	unseen State = iota // nothing has been found yet
	OK
	Unjudged // some part of the host could not be judged, whatever the other parts showed
	BadLink
	Slow
	Differs
	Failed
	Wrong
)

func (s State) String() string {
	return [...]string{"no verdict", "ok", "no verdict", "bad link", "slow", "differs", "not measured", "wrong data"}[s]
}

// Finding is the verdict on a host.
type Finding struct {
	State State
	// Reasons begin with those for State. The reasons for lesser faults follow.
	Reasons []string
}

// Add takes in a further finding.
func (f *Finding) Add(s State, reasons ...string) {
	switch {
	case s > f.State && f.State < BadLink:
		f.State, f.Reasons = s, slices.Clone(reasons)
	case s > f.State:
		f.State, f.Reasons = s, slices.Concat(reasons, f.Reasons)
	case s == f.State || s >= BadLink:
		f.Reasons = append(f.Reasons, reasons...)
	}
}
