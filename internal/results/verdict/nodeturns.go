package verdict

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// fewHosts is the size of a job up to which the hosts of a turn are measured one after another, if they may be guests
// on one machine. Otherwise they are measured at once, so that a turn takes one step however many they are.
const fewHosts = 8

// nodeFigure is a figure of one node.
type nodeFigure struct {
	node int
	Figure
}

// nodeTrial is a suspect's readings so far, and what they showed.
type nodeTrial struct {
	own      []float64
	controls []controlReading
	outcome  outcome
	missed   limit
	trails   bool // see trailsControls
}

type controlReading struct {
	of    nodeFigure
	value float64
}

// nodeJudge measures suspects again until each has an outcome.
type nodeJudge struct {
	Rule
	nodes  []Node
	again  func(nodes []int, figures []Figure)
	trials map[nodeFigure]*nodeTrial

	// These are taken anew for each turn: if many nodes were disturbed at first, a slow one would pass.
	ofPeers map[Key]limit
	meets   map[nodeFigure]bool // its best attempt meets its limit
	healthy map[Key][]nodeFigure
}

func (j *nodeJudge) attempts(f nodeFigure) []float64 { return j.nodes[f.node].Attempts[f.Figure] }

// settle takes turns until no suspect needs another. Each has one attempt in a turn, so that a passing disturbance is
// less likely to meet two.
func (j *nodeJudge) settle() {
	for {
		open, controls := j.weighAll()
		if open == nil {
			return
		}
		var before, after []nodeFigure
		taken := map[nodeFigure]int{}
		for _, s := range open {
			if len(j.trials[s].own) < earlyTurns {
				controls[s] = controls[s][:min(1, len(controls[s]))]
			} else if n := len(controls[s]); n > 0 {
				after = append(after, controls[s][n-1])
			}
			before = append(before, controls[s][:min(1, len(controls[s]))]...)
		}
		for _, f := range slices.Concat(before, open, after) {
			taken[f] = len(j.attempts(f))
		}
		j.measure(before, open, after)
		for _, s := range open {
			t := j.trials[s]
			t.own = append(t.own, j.attempts(s)[taken[s]:]...)
			for _, c := range controls[s] {
				for _, value := range j.attempts(c)[taken[c]:] {
					t.controls = append(t.controls, controlReading{c, value})
				}
			}
		}
	}
}

// measure takes an attempt at each figure, one group after another.
func (j *nodeJudge) measure(groups ...[]nodeFigure) {
	byNode := func(group []nodeFigure) map[int][]Figure {
		figures := map[int][]Figure{}
		for _, f := range group {
			if j.nodes[f.node].measurable() && !slices.Contains(figures[f.node], f.Figure) {
				figures[f.node] = append(figures[f.node], f.Figure)
			}
		}
		return figures
	}
	if len(j.nodes) > fewHosts || !slices.ContainsFunc(j.nodes, func(n Node) bool { return !n.OwnMachine }) {
		all := byNode(slices.Concat(groups...))
		figures := slices.SortedFunc(slices.Values(slices.Concat(slices.Collect(maps.Values(all))...)), byName)
		j.again(slices.Sorted(maps.Keys(all)), slices.Compact(figures))
		return
	}
	for _, group := range groups {
		figures := byNode(group)
		for _, node := range slices.Sorted(maps.Keys(figures)) {
			j.again([]int{node}, figures[node])
		}
	}
}

// screen compares every figure's best attempt with its limit, and begins a trial for those that miss it. It returns all
// that have a trial.
func (j *nodeJudge) screen() (suspects []nodeFigure) {
	j.ofPeers, j.meets, j.healthy = j.peerLimits(peersOf(j.nodes)), map[nodeFigure]bool{}, map[Key][]nodeFigure{}
	for i := range j.nodes {
		n := &j.nodes[i]
		if !n.measurable() {
			continue
		}
		for _, figure := range n.Figures() {
			f := nodeFigure{i, figure}
			l, _ := j.limitOf(n, figure, j.ofPeers)
			if l.misses(figure.best(j.attempts(f))) {
				j.trials[f] = cmp.Or(j.trials[f], &nodeTrial{})
			} else if n.OtherWork[figure] == "" {
				j.meets[f], j.healthy[n.key(figure)] = true, append(j.healthy[n.key(figure)], f)
			}
			if j.trials[f] != nil {
				suspects = append(suspects, f)
			}
		}
	}
	return suspects
}

// nearestFirst sorts figures by their distance from a reference.
func (j *nodeJudge) nearestFirst(figures []nodeFigure, reference float64) []nodeFigure {
	distance := func(f nodeFigure) float64 { return math.Abs(f.best(j.attempts(f)) - reference) }
	return slices.SortedStableFunc(slices.Values(figures), func(a, b nodeFigure) int { return cmp.Compare(distance(a), distance(b)) })
}

// controlsOf returns up to two typical figures of those from which a suspect's limit comes, or would come.
// ofKind holds those found so far.
func (j *nodeJudge) controlsOf(s nodeFigure, ofKind map[Key][]nodeFigure) []nodeFigure {
	n := &j.nodes[s.node]
	l, _ := j.limitOf(n, s.Figure, j.ofPeers)
	choose := func(healthy []nodeFigure) []nodeFigure {
		healthy = slices.DeleteFunc(j.nearestFirst(healthy, l.reference), func(f nodeFigure) bool { return j.trials[f] != nil && j.trials[f].outcome != passes })
		return healthy[:min(2, len(healthy))]
	}
	switch key := n.key(s.Figure); l.source {
	case sourceMedian, sourceBaseline, sourceExpected:
		if _, known := ofKind[key]; !known {
			ofKind[key] = choose(j.healthy[key])
		}
		return ofKind[key]
	case sourceSiblings:
		var parts []nodeFigure
		for _, figure := range n.Figures() {
			if f := (nodeFigure{s.node, figure}); j.meets[f] && n.isSibling(s.Figure, figure) {
				parts = append(parts, f)
			}
		}
		return choose(parts)
	}
	return nil
}

// pursueWorst returns the suspects that need another turn, but of each node only the worst beyond leastAttempts. Once that
// stands, the node has its verdict, and its other open figures stand with it if they trail their controls. A node that
// is slow in everything would otherwise outlast the time that a health check has.
func (j *nodeJudge) pursueWorst(suspects []nodeFigure) (open []nodeFigure) {
	busy := func(f nodeFigure) bool { return j.nodes[f.node].OtherWork[f.Figure] != "" }
	shortfall := func(f nodeFigure) float64 {
		return math.Abs(math.Log(f.best(j.attempts(f)) / j.trials[f].missed.worst))
	}
	waiting := make([][]nodeFigure, len(j.nodes))
	for _, s := range suspects {
		// A figure that other work excuses cannot speak for one that it does not.
		speaksFor := func(f nodeFigure) bool {
			return f.node == s.node && j.trials[f].outcome == stands && (busy(s) || !busy(f))
		}
		switch t := j.trials[s]; {
		case t.outcome != needsAgain:
		case 1+len(t.own) < leastAttempts:
			open = append(open, s)
		case slices.ContainsFunc(suspects, speaksFor):
			t.outcome = passes
			if t.trails {
				t.outcome = stands
			}
		default:
			waiting[s.node] = append(waiting[s.node], s)
		}
	}
	for _, figures := range waiting {
		if figures != nil {
			open = append(open, slices.MaxFunc(figures, func(a, b nodeFigure) int { return cmp.Compare(shortfall(a), shortfall(b)) }))
		}
	}
	return open
}

// weighAll updates the outcomes. It returns the suspects that need another turn, with their controls.
func (j *nodeJudge) weighAll() (open []nodeFigure, controls map[nodeFigure][]nodeFigure) {
	suspects := j.screen()
	for _, s := range suspects {
		n, nt := &j.nodes[s.node], j.trials[s]
		t := trial{best: s.best(j.attempts(s)), own: nt.own, suspects: len(suspects), least: leastUncontrolled, most: mostAttempts}
		t.limit, _ = j.limitOf(n, s.Figure, j.ofPeers)
		for _, c := range nt.controls {
			if j.meets[c.of] { // it may have turned out to be slow or busy itself
				t.controls = append(t.controls, c.value)
			}
		}
		nt.trails = t.trailsControls()
		if nt.outcome, nt.missed = j.weigh(t); nt.outcome == needsAgain {
			open = append(open, s)
		}
	}
	if len(j.nodes) <= fewHosts {
		open = j.pursueWorst(suspects)
	}
	controls, ofKind := map[nodeFigure][]nodeFigure{}, map[Key][]nodeFigure{}
	for _, s := range open {
		controls[s] = j.controlsOf(s, ofKind)
	}
	return open, controls
}
