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
	"gobench/internal/measure/gpu"
	"gobench/internal/platform/job"
	"gobench/internal/platform/machine"
	"gobench/internal/results/record"
	"gobench/internal/results/verdict"
)

// nodeStep has the first rank of some hosts run tests.
type nodeStep struct {
	Hosts   []int
	Figures []verdict.Figure // nil for all
	// Variants are by kind of host. Where there is none, the kernel chooses.
	Variants map[string]variants
	// Bytes are the sizes of the baseline's arrays, by kind. They take the place of the default.
	Bytes map[string]int64
	// Again says that the hosts are suspects or their controls. They watch for other work, and take all samples under --quick too.
	Again bool
}

// sleepAll is a barrier that does not spin, since a host's first rank needs the others' cores.
func (c *checker) sleepAll() {
	const nap = 5 * time.Millisecond
	if library, ok := c.r.All.Job.(job.MPI); ok {
		var unused [3]float64
		c.r.Must(library.PollBarriers(0, nap, unused[:1], unused[1:2], unused[2:]))
	}
}

// preparation is what a host found before its figures are taken.
type preparation struct {
	Wrong, Failed, Warning string `json:",omitempty"`
	BurntIn                int64  `json:",omitempty"` // bytes of memory
	Fitted, Usable         int    `json:",omitempty"` // GPUs
}

// prepareHostsAll finds each host's GPUs, and runs any burn-in. It returns the outcomes on rank 0, by host.
func (c *checker) prepareHostsAll() []*preparation {
	c.r.Phase("looking for GPUs")
	var mine *preparation
	if c.r.LocalRank == 0 {
		usable, whyNone := gpu.Usable()
		cards, warning, err := findCards(c.r.Inventory, usable, whyNone)
		mine, c.hardware = &preparation{Warning: warning, Fitted: len(c.r.Inventory.GPUs), Usable: len(cards)}, hardware{machine.Here(), cards, machine.Virtual()}
		if err != nil {
			mine.Failed = err.Error()
		}
	}
	if c.burnIn.nodes > 0 {
		c.burnInAll(mine)
	}
	return gatherByHostAll(c.r, mine)
}

// request is for the whole of this host.
func (c *checker) request(bytes map[string]int64) probe.Request {
	return probe.Request{Caller: c.r, CPUs: c.cpus, Bytes: cmp.Or(bytes[c.self.kind()], c.self.Bytes), Quick: quick.Get(c.r)}
}

// watched returns the CPUs on which other work would excuse a task. Where the job has only a part of the node,
// work on the rest takes memory bandwidth and power from it.
func (c *checker) watched() []int {
	cpus := slices.Clone(c.cpus)
	if m := machine.Here(); 4*c.self.Reached < 3*m.Cores {
		for _, domain := range m.NUMA {
			more, _ := machine.ParseList(domain.CPUs) // empty if it has none
			cpus = append(cpus, more...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(cpus)))
}

// withEarlierCores has a task go by each core's best attempt. Among many cores, another may be disturbed in each.
func (c *checker) withEarlierCores(t task) task {
	if reduce := t.reduce; reduce != nil {
		t.reduce = func(rates []float64) (float64, verdict.Part) {
			for i, earlier := range c.coreRates {
				rates[i] = max(rates[i], earlier)
			}
			c.coreRates = rates
			return reduce(rates)
		}
	}
	return t
}

// measureAll takes a step, and returns the reports on rank 0, by host.
func (c *checker) measureAll(s nodeStep) []*nodeReport {
	var mine *nodeReport
	if c.r.LocalRank == 0 && slices.Contains(s.Hosts, c.r.Host) {
		mine = newNodeReport()
		if s.Again && c.otherWork == nil {
			c.otherWork = watchCores(c.watched(), c.r.Size)
		}
	}
	for _, test := range nodeTests {
		if s.Figures != nil && !slices.ContainsFunc(s.Figures, func(f verdict.Figure) bool { return f.Metric == test.Metric }) {
			continue
		}
		c.r.Phase("measuring " + test.Name + " on the nodes")
		if mine != nil {
			whole := c.request(s.Bytes)
			whole.Quick = whole.Quick && !s.Again
			if whole.Variant = s.Variants[c.self.kind()][test.variantOf]; whole.Variant == nil {
				whole.Variant = mine.Variants[test.variantOf]
			}
			for _, t := range test.tasks(c.hardware, whole) {
				if s.Figures == nil || slices.Contains(s.Figures, t.figure) {
					mine.run(test, c.withEarlierCores(t), c.otherWork)
					c.observer.ran(t)
				}
			}
		}
		c.sleepAll()
	}
	return gatherByHostAll(c.r, mine)
}

// takeStep is rank 0's call of measureAll. It passes each report to use.
func (c *checker) takeStep(s nodeStep, use func(host int, report *nodeReport)) {
	for _, s.Hosts = range waves(c.hosts, s.Hosts) {
		c.broadcastAll(step{Nodes: &s})
		reports := c.measureAll(s)
		for _, i := range s.Hosts {
			use(i, reports[i])
		}
	}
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
// counts against its node. The only host of a kind needs no trial, and chooses as it is measured.
func (c *checker) chooseVariants(nodes []verdict.Node) map[string]variants {
	chosen, trial := map[string]variants{}, nodeStep{}
	maps.Copy(chosen, c.baseline.variants)
	alike := map[string]int{}
	for _, h := range c.hosts {
		alike[h.kind()]++
	}
	for i, h := range c.hosts {
		if _, known := chosen[h.kind()]; !known && alike[h.kind()] > 1 {
			chosen[h.kind()], trial.Hosts = nil, append(trial.Hosts, i)
		}
	}
	for _, test := range nodeTests {
		if test.variantOf == test.Name {
			trial.Figures = append(trial.Figures, verdict.Figure{Metric: test.Metric})
		}
	}
	c.takeStep(trial, func(i int, report *nodeReport) {
		chosen[c.hosts[i].kind()], nodes[i].Wrong = report.Variants, cmp.Or(nodes[i].Wrong, report.Wrong)
	})
	return chosen
}

// prepareNodes returns the nodes before they are measured, and notes those that the baseline does not cover.
func (c *checker) prepareNodes() []verdict.Node {
	// mostCores gives the most cores on which a kind of hardware is checked.
	nodes, mostCores := make([]verdict.Node, len(c.hosts)), map[string]int{}
	onKernel := map[string]int{}
	for _, h := range c.hosts {
		mostCores[h.Kind()] = max(mostCores[h.Kind()], h.Reached)
		onKernel[h.BootID]++
	}
	for i, h := range c.hosts {
		n := &nodes[i]
		n.Name, n.Kind, n.Attempts = h.Name, h.kind(), map[verdict.Figure][]float64{}
		n.OwnMachine = !h.Virtual && onKernel[h.BootID] == 1
		n.Parts, n.OtherWork = map[verdict.Figure]verdict.Part{}, map[verdict.Figure]string{}
		n.WhyNoPeers = fmt.Sprintf("nothing to compare its kernels with (that needs %d nodes of its kind, --baseline or --expect)", verdict.LeastPeers)
		if most := mostCores[h.Kind()]; h.Reached < most {
			n.WhyNoPeers = fmt.Sprintf("its ranks reach %s, and a peer's %d (bind the ranks alike on all hosts)", number.Plural(h.Reached, "core"), most)
		}
		if bytes, known := c.baseline.bytes[n.Kind]; known {
			h.Bytes = cmp.Or(bytes, h.Bytes)
		} else if len(c.baseline.bytes) > 0 {
			c.findings[i].Add(verdict.Unjudged, "the baseline has no node with "+n.Kind+" (bind the ranks as they were, or take a new baseline)")
		} else if c.r.Given(baselineRun) {
			c.findings[i].Add(verdict.Unjudged, "the baseline has no kernels (give --only links, or take a new baseline)")
		}
		if h.inCache() {
			n.InCache = []bench.Metric{memoryBandwidth, numaBandwidth, cpulessBandwidth, memoryLatency, gatherBandwidth}
		}
	}
	return nodes
}

// addTo adds what a host reports to its node. Of a figure's warnings, those of the last attempt are kept.
func (n *nodeReport) addTo(node *verdict.Node, warnings map[string][]string) {
	for name, value := range n.Figures {
		figure := figureNamed(name)
		node.Attempts[figure], node.Parts[figure] = append(node.Attempts[figure], value), n.Parts[name]
		node.OtherWork[figure] = n.OtherWork[name]
		delete(warnings, name)
	}
	maps.Copy(warnings, n.Warnings)
	node.Wrong, node.Failed, node.Held = cmp.Or(node.Wrong, n.Wrong), cmp.Or(node.Failed, n.Failed), cmp.Or(node.Held, n.Held)
}

// judgeNodes is rank 0's part in the first half of the check. It gets the outcomes of prepareHostsAll.
func (c *checker) judgeNodes(first []*preparation) {
	nodes, names, warnings := c.prepareNodes(), make([]string, len(c.hosts)), make([]map[string][]string, len(c.hosts))
	c.warnOfMasks()
	c.warnOfCaches()
	var all []int
	for i, p := range first {
		all = append(all, i)
		names[i], warnings[i] = c.hosts[i].Name, map[string][]string{}
		nodes[i].Wrong, nodes[i].Failed = p.Wrong, p.Failed
		if p.Warning != "" {
			warnings[i][""] = []string{p.Warning}
		}
	}
	for i, f := range uncheckedGPUs(first, c.baseline.checkedGPUs) {
		c.findings[i].Merge(f)
	}
	chosen := c.chooseVariants(nodes)
	measure := func(hosts []int, figures []verdict.Figure) {
		s := nodeStep{Hosts: hosts, Figures: figures, Variants: chosen, Bytes: c.baseline.bytes, Again: figures != nil}
		c.takeStep(s, func(i int, report *nodeReport) {
			if chosen[nodes[i].Kind] == nil {
				chosen[nodes[i].Kind] = report.Variants
			}
			report.addTo(&nodes[i], warnings[i])
			for _, figure := range figures {
				if _, taken := report.Figures[figure.String()]; !taken && nodes[i].Attempts[figure] != nil {
					nodes[i].Held = cmp.Or(nodes[i].Held, figure.String()+" no longer had room")
				}
			}
		})
	}
	measure(all, nil)
	for i := range nodes {
		for _, test := range nodeTests {
			if !slices.ContainsFunc(nodes[i].Figures(), func(f verdict.Figure) bool { return f.Metric == test.Metric }) {
				nodes[i].Lacks = append(nodes[i].Lacks, test.Metric)
			}
		}
	}
	begin := time.Now()
	findings := c.rule.Nodes(nodes, func(hosts []int, figures []verdict.Figure) {
		if len(nodes) == 1 && c.r.Given(baselineRun) {
			for _, figure := range figures {
				waitOut(begin, patience(len(nodes[0].Attempts[figure])))
			}
		}
		measure(hosts, figures)
	})

	folded := foldWarnings(names, warnings)
	limits := c.rule.NodeLimits(nodes)
	for i, n := range nodes {
		c.findings[i].Merge(findings[i])
		for _, figure := range n.Figures() {
			c.baseline.noteIfLacking(c.hosts[i], verdict.KindWith(n.Kind, n.Parts[figure].Model), figure)
		}
		res := nodeResult(c.hosts[i], &n, chosen[n.Kind], limits[i])
		res.Warnings = folded[i]
		if first[i].BurntIn > 0 {
			res.Info["burn_in_bytes"] = record.Int(first[i].BurntIn)
		}
		if len(nodes) == 1 {
			res.Info["parts"] = record.Text(c.judgeAlone(&n))
		}
		c.r.Emit(res)
	}
}

func nodeResult(h *host, n *verdict.Node, chosen variants, limits verdict.Limits) record.Result {
	res := record.Result{
		Case: "node", Params: record.Values{"host": record.Text(h.Name)}, Valid: n.Wrong == "", Metrics: map[string]record.Metric{},
		Info: record.Values{
			"kind": record.Text(n.Kind), "cores": record.Int(h.Reached), "array_bytes": record.Int(h.Bytes),
			"in_cache": record.Bool(h.inCache()),
		},
	}
	if n.Wrong != "" {
		res.Error = h.Name + ": " + n.Wrong
	}
	for figure, attempts := range n.Attempts {
		m := ofAttempts(figure.Metric, attempts)
		m.Limit = limits[figure]
		res.Metrics[figure.String()] = m
		if model := n.Parts[figure].Model; model != "" {
			res.Info[figure.String()+modelSuffix] = record.Text(model)
		}
	}
	for name, variant := range chosen {
		res.Info[name+variantSuffix] = record.Text(variant.String())
	}
	return res
}

// These make the keys under which a node's result keeps the variant of a figure, and the model of its part.
const (
	variantSuffix = "_variant"
	modelSuffix   = "_model"
)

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
