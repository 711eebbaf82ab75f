package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/platform/machine"
	"gobench/internal/results/record"
	"gobench/internal/results/verdict"
)

// nodeOrder has the first rank of some hosts run probes.
type nodeOrder struct {
	Hosts   []int    // nil for all
	Figures []string // nil for all
	// Variants are settings by Kind of host and by figure. Where there are none, the benchmark chooses.
	Variants map[string]map[string]string
	// Bytes are the sizes of the baseline's arrays, by kind. They take the place of the default.
	Bytes map[string]int64
}

// nodeReport is one host's answer to a nodeOrder.
type nodeReport struct {
	Figures       map[string]float64
	Variants      map[string]string
	Warnings      []string
	Wrong, Failed string
}

// rest waits for all ranks without spinning, since a host's first rank needs the others' cores.
func (c *checker) rest() {
	const nap = 5 * time.Millisecond
	if library, ok := c.All.Job.(job.MPI); ok {
		var unused [3]float64
		c.Must(library.PollBarriers(0, nap, unused[:1], unused[1:2], unused[2:]))
	}
}

// probe carries out an order, and returns the reports on rank 0, by host. It is collective.
func (c *checker) probe(o nodeOrder) []*nodeReport {
	var mine *nodeReport
	if c.LocalRank == 0 && (o.Hosts == nil || slices.Contains(o.Hosts, c.Host)) {
		mine = &nodeReport{Figures: map[string]float64{}, Variants: map[string]string{}}
	}
	for _, p := range probes {
		if o.Figures != nil && !slices.ContainsFunc(o.Figures, func(figure string) bool { return verdict.Class(figure) == p.Name }) {
			continue
		}
		c.Phase("measuring " + p.Name + " on the nodes")
		if mine != nil {
			for _, t := range p.tasks(machine.Here(), c.cpus, cmp.Or(o.Bytes[c.self.kind()], c.self.Bytes)) {
				if t.kargs = o.Variants[c.self.kind()][p.tuned]; o.Figures == nil || slices.Contains(o.Figures, t.figure) {
					mine.take(c.Run, p, t)
				}
			}
		}
		c.rest()
	}
	return byHost(c.Run, mine)
}

func (n *nodeReport) take(r *measure.Run, p probe, t task) {
	res, err := runTask(p, r, t)
	if err != nil {
		n.Failed = cmp.Or(n.Failed, t.figure+": "+err.Error())
		return
	}
	if !res.Valid {
		n.Wrong = cmp.Or(n.Wrong, t.figure+": "+res.Error)
	}
	if n.Figures[t.figure] = res.Metrics[p.metric].Value; p.tuned == t.figure {
		n.Variants[t.figure] = variantOf(res)
	}
	for _, w := range res.Warnings {
		// warnOfCaches speaks for all probes, and names check's own flag.
		if cause, _, _ := strings.Cut(w, "; "); !strings.Contains(cause, "in cache") {
			n.Warnings = append(n.Warnings, fmt.Sprintf("gobench %s, inside check: %s", p.benchmark, w))
		}
	}
}

// byHost gathers what the first rank of each host has to say.
func byHost[T any](r *measure.Run, mine *T) (all []*T) {
	for rank, theirs := range job.Gather(r.All.Group, mine) {
		if r.Positions[rank].LocalRank == 0 {
			all = append(all, theirs)
		}
	}
	return all
}

// chooseVariants takes the baseline's, and has the first host of every other kind try them out. Hosts
// that each chose for themselves would not run the same instructions.
// What a trial finds wrong counts against its node.
func (c *checker) chooseVariants(nodes []verdict.Node) map[string]map[string]string {
	variants, trial := map[string]map[string]string{}, nodeOrder{}
	maps.Copy(variants, c.baseline.variants)
	for i, h := range c.hosts {
		if _, known := variants[h.kind()]; !known {
			variants[h.kind()], trial.Hosts = nil, append(trial.Hosts, i)
		}
	}
	for _, p := range probes {
		if p.tuned == p.Name {
			trial.Figures = append(trial.Figures, p.Name)
		}
	}
	if trial.Hosts != nil {
		reports := c.probe(*c.command(order{Nodes: &trial}).Nodes)
		for _, i := range trial.Hosts {
			variants[c.hosts[i].kind()], nodes[i].Wrong = reports[i].Variants, reports[i].Wrong
		}
	}
	return variants
}

// prepareNodes returns the nodes before they are measured, and notes those that the baseline does not cover.
func (c *checker) prepareNodes() []verdict.Node {
	// mostCores gives the most cores on which a kind of hardware is checked.
	nodes, mostCores := make([]verdict.Node, len(c.hosts)), map[string]int{}
	for _, h := range c.hosts {
		mostCores[h.Kind()] = max(mostCores[h.Kind()], h.Reached)
	}
	if c.Given(baselineRun) && len(c.baseline.bytes) == 0 {
		c.Warnf("the baseline has no kernels, so the nodes are compared with each other")
	}
	for i, h := range c.hosts {
		n := &nodes[i]
		n.Kind, n.Attempts = h.kind(), map[string][]float64{}
		n.Alone = fmt.Sprintf("nothing to compare its kernels with (that needs %d nodes of its kind, --baseline or --expect)", verdict.LeastPeers)
		if most := mostCores[h.Kind()]; h.Reached < most {
			n.Alone = fmt.Sprintf("its ranks reach %s, and a peer's %d (bind the ranks alike on all hosts)", number.Plural(h.Reached, "core"), most)
		}
		if bytes, known := c.baseline.bytes[n.Kind]; known {
			h.Bytes = cmp.Or(bytes, h.Bytes)
		} else if len(c.baseline.bytes) > 0 {
			c.findings[i].Add(verdict.Unjudged, "the baseline has no node with "+n.Kind+" (bind the ranks as they were, or take a new baseline)")
		}
		if h.inCache() {
			n.InCache = []string{memoryBandwidth.Name, numaBandwidth.Name, memoryLatency.Name, gatherBandwidth.Name}
		}
	}
	return nodes
}

// judgeNodes is rank 0's part in the first half of the check.
func (c *checker) judgeNodes() {
	nodes, warnings := c.prepareNodes(), make([][]string, len(c.hosts))
	c.warnOfMasks()
	c.warnOfCaches()
	variants := c.chooseVariants(nodes)
	measure := func(hosts []int, figures []string) {
		for i, report := range c.probe(*c.command(order{Nodes: &nodeOrder{hosts, figures, variants, c.baseline.bytes}}).Nodes) {
			if report == nil {
				continue
			}
			for figure, value := range report.Figures {
				nodes[i].Attempts[figure] = append(nodes[i].Attempts[figure], value)
			}
			nodes[i].Wrong, nodes[i].Failed, warnings[i] = cmp.Or(nodes[i].Wrong, report.Wrong), report.Failed, append(warnings[i], report.Warnings...)
		}
	}
	measure(nil, nil)
	findings := c.rule.Nodes(nodes, func(i int, figures []string) { measure([]int{i}, figures) })

	for i, n := range nodes {
		h := c.hosts[i]
		c.findings[i].Add(findings[i].State, findings[i].Reasons...)
		res := record.Result{
			Case: "node", Params: record.Values{"host": record.Text(h.Name)}, Valid: n.Wrong == "",
			Warnings: slices.Compact(slices.Sorted(slices.Values(warnings[i]))), Metrics: map[string]record.Metric{},
			Info: record.Values{
				"kind": record.Text(n.Kind), "cores": record.Int(h.Reached), "array_bytes": record.Int(h.Bytes),
				"in_cache": record.Bool(h.inCache()),
			},
		}
		if n.Wrong != "" {
			res.Error = h.Name + ": " + n.Wrong
		}
		for figure, attempts := range n.Attempts {
			res.Metrics[figure] = ofAttempts(figure, attempts)
		}
		for figure, kargs := range variants[n.Kind] {
			res.Info[figure+variantSuffix] = record.Text(kargs)
		}
		c.Emit(res)
	}
}

// variantSuffix makes the key under which a node's result keeps the variant of a figure.
const variantSuffix = "_variant"

// ofAttempts returns the metric whose samples are the attempts at a figure, and whose value the best.
func ofAttempts(figure string, attempts []float64) record.Metric {
	m := metricOf(verdict.Class(figure))
	if m.Better == bench.Lower {
		return m.Of(attempts, bench.Best)
	}
	var times []float64
	for _, rate := range attempts {
		times = append(times, 1/rate)
	}
	return m.Rate(1, times, bench.Best)
}

func (c *checker) warnOfCaches() {
	var names []string
	var enough int64
	for _, h := range c.hosts {
		if h.inCache() {
			names, enough = append(names, h.Name), max(enough, h.BeyondCache)
		}
	}
	if names == nil {
		return
	}
	advice := fmt.Sprintf("give --per-node %dMiB or more", (enough-1)>>20+1)
	if !c.Given(perNode) {
		advice = "they have the baseline's size, so take a new baseline"
	}
	c.Warnf("the arrays may fit in the caches of %s, so Triad, latency and gather are not figures of memory; %s", hostList(names), advice)
}

func (c *checker) warnOfMasks() {
	var names []string
	var first *host
	for _, h := range c.hosts {
		if h.Reached < h.Allocated {
			first, names = cmp.Or(first, h), append(names, h.Name)
		}
	}
	if first != nil {
		c.Warnf("the ranks' masks leave cores of %s unchecked: on %s they reach %s of %d; start a rank on every core, or leave the ranks unbound",
			hostList(names), first.Name, number.Plural(first.Reached, "core"), first.Allocated)
	}
}
