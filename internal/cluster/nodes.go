package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"gobench/internal/bench"
	"gobench/internal/job"
	"gobench/internal/machine"
	"gobench/internal/number"
	"gobench/internal/record"
	"gobench/internal/verdict"
)

// nodeOrder has the first rank of some hosts run probes.
type nodeOrder struct {
	Hosts   []int    // nil for all
	Figures []string // nil for all
	// Variants are settings by Kind of host and by figure. Where there are none, the benchmark chooses.
	Variants map[string]map[string]string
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
	if library, ok := c.Job.(job.MPI); ok {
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
			for _, t := range p.tasks(machine.Here(), c.cpus, c.self.Bytes) {
				if t.kargs = o.Variants[c.self.kind()][p.tuned]; o.Figures == nil || slices.Contains(o.Figures, t.figure) {
					mine.take(c.Run, p, t)
				}
			}
		}
		c.rest()
	}
	return byHost(c.Run, mine)
}

func (n *nodeReport) take(r *bench.Run, p probe, t task) {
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
		// What follows the cause is advice on the benchmark's own flags.
		if cause, _, _ := strings.Cut(w, "; "); strings.Contains(cause, "cache") {
			w = cause + "; raise --per-node"
		}
		n.Warnings = append(n.Warnings, fmt.Sprintf("gobench %s, inside check: %s", p.benchmark, w))
	}
}

// byHost gathers what the first rank of each host has to say.
func byHost[T any](r *bench.Run, mine *T) (all []*T) {
	for rank, theirs := range job.Gather(r.Group, mine) {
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
			if c.Given(baselineRun) {
				c.Warnf("the baseline has no node like %s (%s), so those are held against each other", h.Name, h.kind())
			}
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

// judgeNodes is rank 0's part in the first half of the check.
func (c *checker) judgeNodes() {
	c.warnOfMasks()
	nodes, warnings := make([]verdict.Node, len(c.hosts)), make([][]string, len(c.hosts))
	for i, h := range c.hosts {
		nodes[i] = verdict.Node{Kind: h.kind(), Attempts: map[string][]float64{}}
	}
	variants := c.chooseVariants(nodes)
	measure := func(hosts []int, figures []string) {
		for i, report := range c.probe(*c.command(order{Nodes: &nodeOrder{hosts, figures, variants}}).Nodes) {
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
			Info: record.Values{"kind": record.Text(n.Kind), "cores": record.Int(h.Cores), "array_bytes": record.Int(h.Bytes)},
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

func (c *checker) warnOfMasks() {
	var names []string
	var first *host
	for _, h := range c.hosts {
		if h.Cores < h.Allocated {
			first, names = cmp.Or(first, h), append(names, h.Name)
		}
	}
	if first != nil {
		c.Warnf("the ranks' masks leave cores of %s unchecked: on %s they reach %s of %d; start a rank on every core, or leave the ranks unbound",
			hostList(names), first.Name, number.Plural(first.Cores, "core"), first.Allocated)
	}
}
