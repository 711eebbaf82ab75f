package verdict

import (
	"cmp"
	"fmt"
)

// Part is the hardware behind one of a host's figures. With it the figure can be judged where it has no peers.
type Part struct {
	// Name is for people, where the figure's own name does not say enough: "GPU 2".
	Name string `json:",omitempty"`
	// Model must also be the same for the figure to be compared with another host's.
	Model string `json:",omitempty"`
	// Group, if set, is the same for the parts of a host that should be equally fast, given as many Cores.
	Group string `json:",omitempty"`
	Cores int    `json:",omitempty"`
	// Peak is what the hardware allows, and Source says what that is: "peak of its memory".
	// Every healthy part reaches the share Least of it.
	Peak, Least float64 `json:",omitempty"`
	Source      string  `json:",omitempty"`
	// Shared says that another guest of a hypervisor may take half of the part unseen.
	Shared bool `json:",omitempty"`
	// Varies says that healthy hosts differ too much in the figure for peers alone to fail it.
	Varies bool `json:",omitempty"`
}

// KindWith is the kind of host under which the figures of a part are compared.
func KindWith(kind, model string) string {
	if model == "" {
		return kind
	}
	return kind + "; " + model
}

// isSibling reports whether a figure should keep up with another of its host. A part with more cores may be faster, but
// a core or two that the site keeps for itself make no difference.
func (n *Node) isSibling(figure, other Figure) bool {
	own, p := n.Parts[figure], n.Parts[other]
	return own.Group != "" && other.Metric == figure.Metric && p.Group == own.Group && p.Cores <= own.Cores+own.Cores/16
}

// siblings returns the values of a figure's siblings, its own included.
func (n *Node) siblings(figure Figure) (values []float64) {
	for other := range n.Parts {
		if n.isSibling(figure, other) {
			values = append(values, figure.best(n.Attempts[other]))
		}
	}
	return values
}

// ownLimit compares a figure with the host's other parts, and with its peak. Parts differ by design more often
// than hosts do, so the tolerance counts twice, and is never less than its default.
func (r Rule) ownLimit(n *Node, figure Figure) limit {
	const leastTolerance, sharedCore = 0.1, 0.4
	p, share := n.Parts[figure], 1-max(r.Tolerance, leastTolerance)
	share *= share
	if p.Shared {
		share = min(share, sharedCore)
	}
	l := limit{figure: figure, worst: p.Peak * min(share, cmp.Or(p.Least, 1)), reference: p.Peak, source: p.Source}
	if values := n.siblings(figure); len(values) > 1 {
		if typical := figure.typical(values); typical*share > l.worst {
			l.worst, l.reference, l.source, l.relative = typical*share, typical, sourceSiblings, true
		}
	}
	return l
}

// Shares says in words how a part's figure stands within its host: "98% of the best of 2 alike".
func (n *Node) Shares(figure Figure) (words []string) {
	value, p := figure.best(n.Attempts[figure]), n.Parts[figure]
	if values := n.siblings(figure); len(values) > 1 {
		words = append(words, fmt.Sprintf("%.0f%% of the best of %d alike", 100*value/figure.best(values), len(values)))
	}
	if p.Peak > 0 {
		words = append(words, fmt.Sprintf("%.0f%% of the %s", 100*value/p.Peak, p.Source))
	}
	return words
}
