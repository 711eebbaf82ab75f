package verdict

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gobench/internal/bench"
)

// Node is what one host's kernels gave.
type Node struct {
	Name, Kind string
	// OwnMachine says that the host is known to share its hardware with no other.
	OwnMachine bool
	// Attempts are the values of each figure, in the order taken.
	Attempts map[Figure][]float64
	// Parts are the hardware behind some figures, and OtherWork is what else used it during the later attempts.
	Parts     map[Figure]Part
	OtherWork map[Figure]string
	// Lacks are the metrics for which the node has no hardware.
	Lacks []bench.Metric
	// InCache are the metrics whose arrays were too small to measure memory.
	InCache []bench.Metric
	// WhyNoPeers is the reason to give if the node has too few peers, with what would help.
	WhyNoPeers string
	// Wrong says what a data check found, and Failed why a kernel could not run. Held is other work that kept one from running.
	Wrong, Failed, Held string
}

// Figures returns the node's figures in the order of their names.
func (n *Node) Figures() []Figure {
	return slices.SortedFunc(maps.Keys(n.Attempts), byName)
}

func (n *Node) measurable() bool { return n.Wrong == "" && n.Failed == "" && n.Held == "" }

func (n *Node) key(figure Figure) Key { return Key{KindWith(n.Kind, n.Parts[figure].Model), figure} }

// limitOf goes by the host's own parts only where peers and baseline say nothing, since what all hosts of a kind
// have is their design. outside says that the limit rests on more than the host itself.
func (r Rule) limitOf(n *Node, figure Figure, ofPeers map[Key]limit) (l limit, outside bool) {
	l, p := ofPeers[n.key(figure)], n.Parts[figure]
	outside = l.worst > 0 || r.Expected[figure.Metric] > 0
	if l.worst == 0 || p.Varies {
		if own := r.ownLimit(n, figure); l.worst == 0 || own.worst < l.worst {
			l = own
		}
	}
	l.part, l.relative = p, l.relative && !p.Varies
	return r.withExpected(l), outside
}

// Nodes judges hosts that have been measured once. It calls again for suspects and their controls. That must add an attempt
// at those figures to each of those nodes that has them, or else set Wrong, Failed or Held.
func (r Rule) Nodes(nodes []Node, again func(nodes []int, figures []Figure)) []Finding {
	j := &nodeJudge{Rule: r, nodes: nodes, again: again, trials: map[nodeFigure]*nodeTrial{}}
	j.settle()
	repeated := false
	findings, doubts := make([]Finding, len(nodes)), r.doubtNodes(nodes, func(node int, figure Figure) {
		again([]int{node}, []Figure{figure})
		repeated = true
	})
	if repeated { // which may have raised a median
		j.settle()
	}
	for i := range nodes {
		switch n, f := &nodes[i], &findings[i]; {
		case n.Wrong != "":
			f.Add(Wrong, n.Wrong)
		case n.Failed != "":
			f.Add(Failed, n.Failed)
		case n.Held != "":
			f.Blame(Failed, n.Held)
		default:
			*f = r.coverage(n, j.ofPeers, len(nodes) == 1)
			f.Merge(doubts[i])
			j.addOutcomes(f, i)
			r.noteWeakBaseline(f, n, j.ofPeers)
		}
	}
	return findings
}

// addOutcomes adds what the trials of a node's figures have shown.
func (j *nodeJudge) addOutcomes(f *Finding, node int) {
	n := &j.nodes[node]
	var otherWork string
	var doubtful, noisy []string
	for _, figure := range n.Figures() {
		t := j.trials[nodeFigure{node, figure}]
		if t == nil || t.outcome == passes {
			continue
		}
		switch reason := t.missed.explain(figure.best(n.Attempts[figure])); {
		case t.outcome == likePeers:
			f.Add(OK, figure.Label(n.Parts[figure])+" was low, but so was that of its peers at the time")
		case t.outcome == unsettled && n.OtherWork[figure] == "":
			noisy = append(noisy, reason)
		case n.OtherWork[figure] == "":
			f.Merge(Finding{State: Slow, Reasons: []string{reason}, Short: []Figure{figure}})
		default:
			otherWork, doubtful = cmp.Or(otherWork, n.OtherWork[figure]), append(doubtful, reason)
		}
	}
	if noisy != nil {
		f.Add(Unjudged, inNoise(strings.Join(noisy, " and ")))
	}
	if doubtful != nil {
		f.Blame(Slow, otherWork, doubtful...)
	}
}

// noteWeakBaseline tells of figures that are far better than a baseline that is their only reference. That would pass a slow host.
func (r Rule) noteWeakBaseline(f *Finding, n *Node, ofPeers map[Key]limit) {
	var better []string
	for _, figure := range n.Figures() {
		if l := ofPeers[n.key(figure)]; l.source == sourceBaseline && !n.Parts[figure].Varies && r.farBelow(figure, l.reference, figure.best(n.Attempts[figure])) {
			better = append(better, figure.Name)
		}
	}
	if better != nil {
		f.Add(OK, "far better than the baseline in "+strings.Join(slices.Compact(better), ", ")+" (take a new baseline)")
	}
}

// coverage is the finding on a node of which no figure falls short. Only a node that is checked alone can be OK
// by its own parts.
func (r Rule) coverage(n *Node, ofPeers map[Key]limit, alone bool) (f Finding) {
	var judged, cached, missing []string
	all, anyOutside := true, false
	for _, figure := range n.Figures() {
		l, outside := r.limitOf(n, figure, ofPeers)
		if l.worst == 0 {
			all = false
			continue
		}
		judged, anyOutside = append(judged, figure.Name), anyOutside || outside
		if r.Expected[figure.Metric] > 0 && slices.Contains(n.InCache, figure.Metric) {
			cached = append(cached, figure.Name)
		}
	}
	for _, m := range n.Lacks {
		if r.Expected[m] > 0 {
			missing = append(missing, m.Name)
		}
	}
	switch names := strings.Join(slices.Compact(judged), ", "); {
	case missing != nil:
		f.Add(Unjudged, fmt.Sprintf("--expect names %s, which this host does not have", strings.Join(missing, " and ")))
	case judged == nil || !anyOutside && !alone:
		f.Add(Unjudged, n.WhyNoPeers)
	case cached != nil:
		f.Add(Unjudged, fmt.Sprintf("%s in cache cannot satisfy --expect (raise --per-node)", strings.Join(slices.Compact(cached), " and ")))
	case !anyOutside:
		f.Add(OK, fmt.Sprintf("compared only with itself, in %s (the rest needs %d nodes of its kind, --baseline or --expect)", names, LeastPeers))
	case !all:
		f.Add(OK, "of its kernels, judged only "+names)
	default:
		f.Add(OK)
	}
	return f
}

func peersOf(nodes []Node) Peers {
	peers := Peers{}
	for _, n := range nodes {
		for figure, attempts := range n.Attempts {
			if n.Wrong == "" {
				peers.Add(n.key(figure).Kind, figure, figure.best(attempts))
			}
		}
	}
	return peers
}
