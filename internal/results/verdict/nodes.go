package verdict

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Node is what one host's kernels gave.
type Node struct {
	Kind string
	// Attempts are the values of each figure, in the order taken.
	Attempts map[string][]float64
	// InCache are the classes of figure whose arrays were too small to measure memory.
	InCache []string
	// Alone says why the node may have too few peers, and what would help.
	Alone string
	// Wrong says what a data check found, and Failed why a kernel could not run.
	Wrong, Failed string
}

// Nodes judges hosts that have been measured once. It calls again for each suspect, which must add an
// attempt at those figures to that node, or else set Wrong or Failed.
func (r Rule) Nodes(nodes []Node, again func(node int, figures []string)) []Finding {
	var limits map[Key]limit
	short := func(n *Node) []string {
		return slices.DeleteFunc(slices.Sorted(maps.Keys(n.Attempts)), func(figure string) bool {
			return !limits[Key{n.Kind, figure}].misses(figure, bestOf(figure, n.Attempts[figure]))
		})
	}
	// Each suspect has one attempt in a turn, so that a passing disturbance is less likely to meet two.
	// The medians follow: where many were disturbed at first, they would let a slow node pass.
	for more := true; more; {
		more, limits = false, r.limits(peersOf(nodes))
		for i := range nodes {
			n := &nodes[i]
			open := slices.DeleteFunc(short(n), func(figure string) bool { return len(n.Attempts[figure]) >= mostAttempts })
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
				f.Add(Slow, limits[Key{n.Kind, figure}].explain(figure, bestOf(figure, n.Attempts[figure])))
			}
		}
	}
	return findings
}

// coverage is the finding on a node of which no figure falls short.
func (r Rule) coverage(n *Node, limits map[Key]limit) (f Finding) {
	var judged, cached []string
	all := true
	for _, figure := range slices.Sorted(maps.Keys(n.Attempts)) {
		if limits[Key{n.Kind, figure}].worst == 0 {
			all = false
			continue
		}
		judged = append(judged, figure)
		if class := Class(figure); r.Expected[class] > 0 && slices.Contains(n.InCache, class) {
			cached = append(cached, class)
		}
	}
	switch {
	case judged == nil:
		f.Add(Unjudged, n.Alone)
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
				peers.Add(n.Kind, figure, bestOf(figure, attempts))
			}
		}
	}
	return peers
}
