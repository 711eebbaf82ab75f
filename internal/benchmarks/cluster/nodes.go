package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/benchmarks/cluster/probe"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/platform/machine"
	"gobench/internal/results/record"
	"gobench/internal/results/verdict"
)

// nodeStep has the first rank of some hosts run tests.
type nodeStep struct {
	Hosts   []int            // nil for all
	Figures []verdict.Figure // nil for all
	// Variants are by kind of host. Where there is none, the kernel chooses.
	Variants map[string]variants
	// Bytes are the sizes of the baseline's arrays, by kind. They take the place of the default.
	Bytes map[string]int64
}

// sleepAll is a barrier that does not spin, since a host's first rank needs the others' cores.
func (c *checker) sleepAll() {
	const nap = 5 * time.Millisecond
	if library, ok := c.r.All.Job.(job.MPI); ok {
		var unused [3]float64
		c.r.Must(library.PollBarriers(0, nap, unused[:1], unused[1:2], unused[2:]))
	}
}

// measureAll takes a step, and returns the reports on rank 0, by host.
func (c *checker) measureAll(s nodeStep) []*nodeReport {
	var mine *nodeReport
	if c.r.LocalRank == 0 && (s.Hosts == nil || slices.Contains(s.Hosts, c.r.Host)) {
		mine = &nodeReport{Figures: map[string]float64{}, Variants: variants{}}
	}
	for _, test := range nodeTests {
		if s.Figures != nil && !slices.ContainsFunc(s.Figures, func(f verdict.Figure) bool { return f.Metric == test.Metric }) {
			continue
		}
		c.r.Phase("measuring " + test.Name + " on the nodes")
		if mine != nil {
			kind := c.self.kind()
			whole := probe.Request{Caller: c.r, CPUs: c.cpus, Bytes: cmp.Or(s.Bytes[kind], c.self.Bytes), Variant: s.Variants[kind][test.variantOf]}
			for _, t := range test.tasks(machine.Here(), whole) {
				if s.Figures == nil || slices.Contains(s.Figures, t.figure) {
					mine.run(test, t)
				}
			}
		}
		c.sleepAll()
	}
	return gatherByHostAll(c.r, mine)
}

// gatherByHostAll gathers a value from the first rank of each host.
func gatherByHostAll[T any](r *measure.Run, mine *T) (all []*T) {
	for rank, theirs := range job.Gather(r.All.Group, mine) {
		if r.Positions[rank].LocalRank == 0 {
			all = append(all, theirs)
		}
	}
	return all
}

// chooseVariants takes the baseline's variants, and has the first host of every other kind try them out.
// Hosts that each chose for themselves would not run the same instructions. Wrong data in such a trial
// counts against its node.
func (c *checker) chooseVariants(nodes []verdict.Node) map[string]variants {
	chosen, trial := map[string]variants{}, nodeStep{}
	maps.Copy(chosen, c.baseline.variants)
	for i, h := range c.hosts {
		if _, known := chosen[h.kind()]; !known {
			chosen[h.kind()], trial.Hosts = nil, append(trial.Hosts, i)
		}
	}
	for _, test := range nodeTests {
		if test.variantOf == test.Name {
			trial.Figures = append(trial.Figures, verdict.Figure{Metric: test.Metric})
		}
	}
	if trial.Hosts != nil {
		c.broadcastAll(step{Nodes: &trial})
		reports := c.measureAll(trial)
		for _, i := range trial.Hosts {
			chosen[c.hosts[i].kind()], nodes[i].Wrong = reports[i].Variants, reports[i].Wrong
		}
	}
	return chosen
}

// prepareNodes returns the nodes before they are measured, and notes those that the baseline does not cover.
func (c *checker) prepareNodes() []verdict.Node {
	// mostCores gives the most cores on which a kind of hardware is checked.
	nodes, mostCores := make([]verdict.Node, len(c.hosts)), map[string]int{}
	for _, h := range c.hosts {
		mostCores[h.Kind()] = max(mostCores[h.Kind()], h.Reached)
	}
	if c.r.Given(baselineRun) && len(c.baseline.bytes) == 0 {
		c.r.Warnf("the baseline has no kernels, so the nodes are compared with each other")
	}
	for i, h := range c.hosts {
		n := &nodes[i]
		n.Kind, n.Attempts = h.kind(), map[verdict.Figure][]float64{}
		n.WhyNoPeers = fmt.Sprintf("nothing to compare its kernels with (that needs %d nodes of its kind, --baseline or --expect)", verdict.LeastPeers)
		if most := mostCores[h.Kind()]; h.Reached < most {
			n.WhyNoPeers = fmt.Sprintf("its ranks reach %s, and a peer's %d (bind the ranks alike on all hosts)", number.Plural(h.Reached, "core"), most)
		}
		if bytes, known := c.baseline.bytes[n.Kind]; known {
			h.Bytes = cmp.Or(bytes, h.Bytes)
		} else if len(c.baseline.bytes) > 0 {
			c.findings[i].Add(verdict.Unjudged, "the baseline has no node with "+n.Kind+" (bind the ranks as they were, or take a new baseline)")
		}
		if h.inCache() {
			n.InCache = []bench.Metric{memoryBandwidth, numaBandwidth, memoryLatency, gatherBandwidth}
		}
	}
	return nodes
}

// judgeNodes is rank 0's part in the first half of the check.
func (c *checker) judgeNodes() {
	nodes, warnings := c.prepareNodes(), make([][]string, len(c.hosts))
	c.warnOfMasks()
	c.warnOfCaches()
	chosen := c.chooseVariants(nodes)
	measure := func(hosts []int, figures []verdict.Figure) {
		s := nodeStep{hosts, figures, chosen, c.baseline.bytes}
		c.broadcastAll(step{Nodes: &s})
		for i, report := range c.measureAll(s) {
			if report == nil {
				continue
			}
			for name, value := range report.Figures {
				figure := figureNamed(name)
				nodes[i].Attempts[figure] = append(nodes[i].Attempts[figure], value)
			}
			nodes[i].Wrong, nodes[i].Failed, warnings[i] = cmp.Or(nodes[i].Wrong, report.Wrong), report.Failed, append(warnings[i], report.Warnings...)
		}
	}
	measure(nil, nil)
	findings := c.rule.Nodes(nodes, func(i int, figures []verdict.Figure) { measure([]int{i}, figures) })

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
			res.Metrics[figure.String()] = ofAttempts(figure.Metric, attempts)
		}
		for name, variant := range chosen[n.Kind] {
			res.Info[name+variantSuffix] = record.Text(variant.String())
		}
		c.r.Emit(res)
	}
}

// variantSuffix makes the key under which a node's result keeps the variant of a figure.
const variantSuffix = "_variant"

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
	if !c.r.Given(perNode) {
		advice = "they have the baseline's size, so take a new baseline"
	}
	c.r.Warnf("the arrays may fit in the caches of %s, so Triad, latency and gather are not figures of memory; %s", hostList(names), advice)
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
		c.r.Warnf("the ranks' masks leave cores of %s unchecked: on %s they reach %s of %d; start a rank on every core, or leave the ranks unbound",
			hostList(names), first.Name, number.Plural(first.Reached, "core"), first.Allocated)
	}
}
