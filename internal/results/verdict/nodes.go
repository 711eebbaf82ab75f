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
	Kind string
	// Attempts are the values of each figure, in the order taken.
	Attempts map[Figure][]float64
	// InCache are the metrics whose arrays were too small to measure memory.
	InCache []bench.Metric
	// WhyNoPeers is the reason to give if the node has too few peers, with what would help.
	WhyNoPeers string
	// Wrong says what a data check found, and Failed why a kernel could not run.
	Wrong, Failed string
}

// figures returns the node's figures in the order of their names.
func (n *Node) figures() []Figure {
	return slices.SortedFunc(maps.Keys(n.Attempts), func(a, b Figure) int { return cmp.Compare(a.String(), b.String()) })
}

// Nodes judges hosts that have been measured once. It calls again for each suspect, which must add an
// attempt at those figures to that node, or else set Wrong or Failed.
func (r Rule) Nodes(nodes []Node, again func(node int, figures []Figure)) []Finding {
	var limits map[Key]limit
	short := func(n *Node) []Figure {
		return slices.DeleteFunc(n.figures(), func(figure Figure) bool {
			return !limits[Key{n.Kind, figure}].misses(figure.best(n.Attempts[figure]))
		})
	}
	// Each suspect has one attempt in a turn, so that a passing disturbance is less likely to meet two.
	// The medians are taken anew in each turn: if many nodes were disturbed at first, a slow one would pass.
	for more := true; more; {
		more, limits = false, r.limits(peersOf(nodes))
		for i := range nodes {
			n := &nodes[i]
			open := slices.DeleteFunc(short(n), func(figure Figure) bool { return len(n.Attempts[figure]) >= mostAttempts })
			if n.Wrong == "" && n.Failed == "" && len(open) > 0 {
				again(i, open)
				more = true
			}
		}
	}

	findings := make([]Finding, len(nodes))
	for i := range nodes {
		switch n, f := &nodes[i], &findings[i]; {
		case n.Wrong != "":
			f.Add(Wrong, n.Wrong)
		case n.Failed != "":
			f.Add(Failed, n.Failed)
		default:
			*f = r.coverage(n, limits)
			for _, figure := range short(n) {
				f.Add(Slow, limits[Key{n.Kind, figure}].explain(figure.best(n.Attempts[figure])))
			}
		}
	}
	return findings
}

// coverage is the finding on a node of which no figure falls short.
func (r Rule) coverage(n *Node, limits map[Key]limit) (f Finding) {
	var judged, cached []string
	all := true
	for _, figure := range n.figures() {
		if limits[Key{n.Kind, figure}].worst == 0 {
			all = false
			continue
		}
		judged = append(judged, figure.String())
		if r.Expected[figure.Metric] > 0 && slices.Contains(n.InCache, figure.Metric) {
			cached = append(cached, figure.Name)
		}
	}
	switch {
	case judged == nil:
		f.Add(Unjudged, n.WhyNoPeers)
	case cached != nil:
		f.Add(Unjudged, fmt.Sprintf("%s in cache cannot satisfy --expect (raise --per-node)", strings.Join(slices.Compact(cached), " and ")))
	case !all:
		f.Add(OK, "of its kernels, judged only "+strings.Join(judged, ", "))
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
				peers.Add(n.Kind, figure, figure.best(attempts))
			}
		}
	}
	return peers
}
