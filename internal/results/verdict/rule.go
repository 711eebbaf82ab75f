// Package verdict decides which hosts and links of a cluster are slow or differ. It measures nothing itself.
package verdict

import (
	"fmt"
	"math"
	"slices"

	"gobench/internal/bench"
)

const (
	// LeastPeers is how many hosts of a kind it takes for their median to mean something.
	LeastPeers = 3
	// hopMargin widens the limit on a link's latency, which grows with every switch on a healthy route.
	hopMargin = 2
)

// Where a limit comes from, unless that is a Part's own Source.
const (
	sourceMedian   = "median"
	sourceBaseline = "baseline"
	sourceExpected = "expected value"
	sourceSiblings = "others in this host"
)

// Key names a figure on one kind of host.
type Key struct {
	Kind   string
	Figure Figure
}

// Peers are the figures of hosts that can be compared.
type Peers map[Key][]float64

// Add notes one host's figure.
func (p Peers) Add(kind string, figure Figure, value float64) {
	p[Key{kind, figure}] = append(p[Key{kind, figure}], value)
}

// Rule says what figures are compared with.
type Rule struct {
	Tolerance float64 // a fraction
	// Baseline takes the place of a host's peers, where it has their kind and they are not clearly better.
	Baseline Peers
	// Earlier are the baseline's hosts.
	Earlier []Inventory
	// Allowed names the Facts in which hosts may differ.
	Allowed []string
	// Expected are the worst values allowed. No tolerance applies to them.
	Expected map[bench.Metric]float64
}

// limit is the worst value of a figure that passes. The zero limit passes all.
type limit struct {
	figure           Figure
	worst, reference float64
	source           string
	part             Part
	// relative says that the reference is from this run, and so may be measured again.
	relative bool
}

func (l limit) misses(value float64) bool { return l.worst > 0 && l.figure.compare(value, l.worst) < 0 }

// limits come from the baseline or the peers, and from the expected values.
func (r Rule) limits(peers Peers) map[Key]limit {
	limits := r.peerLimits(peers)
	for key, l := range limits {
		limits[key] = r.withExpected(l)
	}
	return limits
}

func (r Rule) withExpected(l limit) limit {
	if expected := r.Expected[l.figure.Metric]; expected > 0 && !l.misses(expected) {
		l.worst, l.reference, l.source, l.relative = expected, expected, sourceExpected, false
	}
	return l
}

func (r Rule) peerLimits(peers Peers) map[Key]limit {
	limits := map[Key]limit{}
	for key, values := range peers {
		l := limit{figure: key.Figure}
		if len(values) >= LeastPeers {
			l.reference, l.source, l.relative = key.Figure.typical(values), sourceMedian, true
		}
		// A baseline that the peers have left behind would pass a host that is far slower than they are.
		if earlier := r.Baseline[key]; len(earlier) > 0 && (!l.relative || !r.behind(key.Figure, key.Figure.typical(earlier), l.reference)) {
			l.reference, l.source, l.relative = key.Figure.typical(earlier), sourceBaseline, false
		}
		l.worst = l.reference * (1 - r.Tolerance)
		if key.Figure.Better == bench.Lower {
			l.worst = l.reference * (1 + r.Tolerance)
		}
		if key.Figure == LinkLatency {
			l.worst *= hopMargin
		}
		limits[key] = l
	}
	return limits
}

// behind reports whether a value is worse than another by more than the tolerance.
func (r Rule) behind(figure Figure, value, other float64) bool {
	return figure.compare(value, other) < 0 && math.Abs(value-other) > r.Tolerance*other
}

// explain says how a value misses its limit: "link_bandwidth 21.0% below the median".
func (l limit) explain(value float64) string {
	side, percent := "below", 100*math.Abs(value/l.reference-1)
	if value > l.reference {
		side = "above"
	}
	return fmt.Sprintf("%s %.1f%% %s the %s", l.figure.Label(l.part), percent, side, l.source)
}

// State is the kind of verdict on a host. Of two states, the greater counts.
type State int

// The states. From BadLink on they are faults, and from Slow on the host itself is to blame.
const (
	unseen State = iota // nothing has been found yet
	OK
	Unjudged // some part of the host could not be judged, whatever the other parts showed
	Busy     // a figure fell short while other work held the cores
	BadLink
	Slow
	Failed // a kernel could not run, which the next two may explain
	Differs
	Errors // its error counters rose, or a GPU reports a fault
	Wrong
)

func (s State) String() string {
	return [...]string{"no verdict", "ok", "no verdict", "not measured", "bad link", "slow", "not measured", "differs", "errors", "wrong data"}[s]
}

// Finding is the verdict on a host.
type Finding struct {
	State State
	// Reasons begin with those for State. The reasons for lesser faults follow.
	Reasons []string
	// Short are the figures that fell short, for which Causes looks for a cause.
	Short []Figure
}

// Merge is Add for a whole finding.
func (f *Finding) Merge(other Finding) {
	f.Add(other.State, other.Reasons...)
	if other.State == f.State || other.State >= BadLink { // its reasons were kept
		f.Short = append(f.Short, other.Short...)
	}
}

// Add merges another finding into this one.
func (f *Finding) Add(s State, reasons ...string) {
	switch {
	case s > f.State && f.State < BadLink:
		*f = Finding{State: s, Reasons: slices.Clone(reasons)}
	case s > f.State:
		f.State, f.Reasons = s, slices.Concat(reasons, f.Reasons)
	case s == f.State || s >= BadLink:
		f.Reasons = append(f.Reasons, reasons...)
	}
}

// Blame adds the reasons why the host is at fault. If other work held its cores meanwhile, as busy.Watch
// describes it, the host is Busy instead.
func (f *Finding) Blame(s State, otherWork string, reasons ...string) {
	if otherWork != "" {
		s, reasons = Busy, append([]string{"busy: " + otherWork}, reasons...)
	}
	f.Add(s, reasons...)
}
