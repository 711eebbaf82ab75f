package cluster

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/results/record"
	"gobench/internal/results/verdict"
)

var (
	only      = bench.Choice(bench.Param{Name: "only", Choices: []string{"nodes", "links"}, Help: "run one half"})
	tolerance = bench.Checked(bench.Param{
		Name: "tolerance", Default: "10%", Help: "the percentage by which a figure may be worse than the median or the baseline",
	}, func(text string) error { _, err := parseTolerance(text); return err })
	baselineRun = bench.Text(bench.Param{Name: "baseline", Help: "the id or file of an earlier check, to hold the figures against"})
	expect      = bench.Checked(bench.Param{
		Name: "expect", Repeats: true, Help: "the worst figures allowed, as memory_bandwidth=200GB/s,link_latency=2us (repeatable)",
	}, func(text string) error { _, err := parseExpected(text); return err })
	allow = bench.Checked(bench.Param{
		Name: "allow", Repeats: true, Help: "the facts in which hosts may differ: " + strings.Join(verdict.Facts(), ", ") + " (repeatable)",
	}, func(text string) error { _, err := parseAllowed(text); return err })
	perNode = bench.Size(bench.Param{
		Name: "per_node", Min: 1 << 20, Max: 1 << 44,
		Help: "bytes in each array of a node's memory kernels (default: 4 times its L2 and L3 together)",
	})

	linkLatency   = bench.Metric{Name: verdict.LinkLatency, Unit: "s", Better: bench.Lower}
	linkBandwidth = bench.Metric{Name: verdict.LinkBandwidth, Unit: "B/s", Better: bench.Higher}

	figures = []bench.Metric{memoryBandwidth, numaBandwidth, memoryLatency, bench.Flops, gatherBandwidth, linkBandwidth, linkLatency}
)

// metricOf returns the figure of that name, or the zero Metric.
func metricOf(name string) bench.Metric {
	if i := slices.IndexFunc(figures, func(m bench.Metric) bool { return m.Name == name }); i >= 0 {
		return figures[i]
	}
	return bench.Metric{}
}

// Benchmarks returns check and mpi_links.
func Benchmarks() []*measure.Benchmark {
	return []*measure.Benchmark{{
		Declaration: bench.Declaration{
			Name: "check", Summary: "Acceptance and health of a cluster: names the slow nodes and links",
			Help: `Every node measures its memory, arithmetic and gathers on all cores that its ranks may use,
and then every link between nodes is timed. A figure is held against the median of the
nodes of its kind, of which there must be 3, or against --baseline; and against --expect.
It is slow only if it falls short twice more, measured alone. A host differs if it has less
hardware, or another SMT or NUMA layout, than most with its processor, or than in --baseline.

The exit code is 4 if something is slow or differs, 3 for wrong data, and 1 if a host could
not be measured or judged. The hosts to avoid are printed as --exclude=LIST, for sbatch and srun.`,
			Params: bench.List(only, tolerance, baselineRun, expect, allow, perNode, messageSize, serial, sample),
			Axes:   []string{"host", "from", "to"}, Metrics: figures, Check: checkFlags,
			Table: bench.Table{Foot: printCheck},
		},
		Join: measure.MPIIfLaunched,
		Run:  runCheck,
	}, linksBenchmark()}
}

func isLinks(figure string) bool { return strings.HasPrefix(figure, "link_") }

func checkFlags(a bench.Args) error {
	expected, _ := parseExpected(expect.Get(a)) // checked by itself
	for _, m := range figures {
		if expected[m.Name] > 0 && a.Given(only) && isLinks(m.Name) != (only.Get(a) == "links") {
			return fmt.Errorf("--expect names %s, which --only %s does not measure", m.Name, only.Get(a))
		}
	}
	return nil
}

// checker is one rank's part in a check. Rank 0 decides each step and orders the others to join in.
type checker struct {
	*measure.Run
	self  *host // on a host's first rank
	cpus  []int // of all the host's ranks, on its first
	gauge *gauge
	links verdict.Tournament

	// The rest is on rank 0 only.
	rule     verdict.Rule
	baseline baseline
	hosts    []*host
	findings []verdict.Finding
}

// order is a collective step. The zero order ends a half of the check.
type order struct {
	Nodes *nodeOrder
	Link  *verdict.Pair
}

// command has the other ranks take a step, which rank 0 must then take too.
func (c *checker) command(o order) order { return job.FromRankZero(c.All.Group, o) }

// lead runs one half of the check: judge on rank 0, and its orders elsewhere.
func (c *checker) lead(judge func()) {
	if c.Rank == 0 {
		judge()
		c.command(order{})
		return
	}
	for {
		switch o := c.command(order{}); {
		case o.Nodes != nil:
			c.probe(*o.Nodes)
		case o.Link != nil:
			c.Timing("timing a suspect link again")
			alone(c.gauge, *o.Link)
		default:
			return
		}
	}
}

func runCheck(r *measure.Run) (err error) {
	c := &checker{Run: r}
	c.rule.Tolerance, _ = parseTolerance(tolerance.Get(r)) // these were checked with the arguments
	c.rule.Expected, _ = parseExpected(expect.Get(r))
	c.rule.Allowed, _ = parseAllowed(allow.Get(r))
	// A lone host has no links, which is an error only if they were asked for.
	withLinks := only.Get(r) != "nodes" && r.Hosts > 1 ||
		only.Get(r) == "links" || c.rule.Expected[linkLatency.Name]+c.rule.Expected[linkBandwidth.Name] > 0
	if withLinks {
		if c.links, err = tournament(r, false); err != nil {
			return err
		}
	}
	if r.Rank == 0 && r.Given(baselineRun) {
		r.Phase("reading the baseline")
		c.baseline, err = readBaseline(r)
		c.rule.Baseline, c.rule.Earlier = c.baseline.figures, c.baseline.hosts
	}
	if err := r.All.Agree(err); err != nil {
		return err
	}
	if err := c.introduce(); err != nil {
		return err
	}

	if only.Get(r) != "links" {
		c.lead(c.judgeNodes)
	}
	var fabric verdict.Fabric
	if withLinks {
		if c.gauge, err = openGauge(r, false); err != nil {
			return err
		}
		defer c.gauge.close()
		s := c.gauge.survey(c.links)
		c.lead(func() { fabric = c.judgeLinks(s) })
	}
	if r.Rank != 0 {
		return nil
	}
	defer shedGarbage()
	return c.conclude(fabric)
}

// shedGarbage frees memory now, and eagerly until something is timed again. Collecting the links'
// figures, and encoding them for the journal and the record, each leave several times the matrices' size.
func shedGarbage() {
	debug.SetGCPercent(10)
	debug.FreeOSMemory()
}

// judgeLinks is rank 0's part in the second half of the check, once every link has been timed.
func (c *checker) judgeLinks(s *verdict.Survey) verdict.Fabric {
	links := c.gauge.result(s, linkLatency, linkBandwidth)
	shedGarbage()
	c.Emit(links)
	shedGarbage()
	var ends []verdict.End
	for i, h := range c.hosts {
		ends = append(ends, verdict.End{Name: h.Name, Kind: h.Processor})
		if c.baseline.hasLinks && c.baseline.figures[verdict.Key{Kind: h.Processor, Figure: linkBandwidth.Name}] == nil {
			c.findings[i].Add(verdict.Unjudged, "the baseline has no links of a host with its processor (take a new baseline)")
		}
	}
	if c.Given(baselineRun) && !c.baseline.hasLinks {
		c.Warnf("the baseline has no links, so they are compared with each other")
	}
	fabric := c.rule.Links(ends, s, func(p verdict.Pair) verdict.Reading {
		c.Timing(fmt.Sprintf("timing the link between %s and %s again", ends[p[0]].Name, ends[p[1]].Name))
		return alone(c.gauge, *c.command(order{Link: &p}).Link)
	})
	if fabric.Unconfirmed > 0 {
		c.Warnf("%d more links seemed slow than were measured again, and get no verdict; if pairs compete for the fabric, give --serial", fabric.Unconfirmed)
	}
	for i, f := range fabric.Findings {
		c.findings[i].Add(f.State, f.Reasons...)
	}
	for _, t := range fabric.Retrials {
		for side, from := range t.Pair {
			var latencies, bandwidths []float64
			res := record.Result{
				Case: "link", Valid: true, Info: record.Values{"reason": record.Text(t.Reason)},
				Params: record.Values{"from": record.Text(ends[from].Name), "to": record.Text(ends[t.Pair[1-side]].Name)},
			}
			for _, r := range t.Attempts {
				latencies, bandwidths = append(latencies, r.Latency), append(bandwidths, r.Bandwidth[side])
			}
			// What the survey found wrong has been told.
			if last := t.Attempts[len(t.Attempts)-1]; last.Wrong && len(t.Attempts) == 1 && s.Wrong[t.Pair] {
				continue
			} else if last.Wrong {
				res.Valid, res.Error = false, fmt.Sprintf("messages arrived changed between %s and %s", ends[t.Pair[0]].Name, ends[t.Pair[1]].Name)
			}
			res.Metrics = map[string]record.Metric{
				linkLatency.Name: ofAttempts(linkLatency.Name, latencies), linkBandwidth.Name: ofAttempts(linkBandwidth.Name, bandwidths),
			}
			c.Emit(res)
		}
	}
	return fabric
}

// conclude emits the verdicts, and returns the error that gives the exit code. Wrong data has set its own.
func (c *checker) conclude(fabric verdict.Fabric) error {
	named := map[verdict.State][]string{}
	var failure error
	var doubt string
	// What no host can run is the fault of the request.
	someMeasured := slices.ContainsFunc(c.findings, func(f verdict.Finding) bool { return f.State != verdict.Failed })
	for i, f := range c.findings {
		h := c.hosts[i]
		res := record.Result{
			Case: "verdict", Params: record.Values{"host": record.Text(h.Name)}, Valid: true, Metrics: map[string]record.Metric{},
			Info: record.Values{
				"verdict": record.Text(f.State.String()), "reason": record.Text(strings.Join(f.Reasons, "; ")),
				"exclude": record.Bool(someMeasured && f.State >= verdict.Slow), "slurm_name": record.Text(h.Slurm), "kind": record.Text(h.Kind()),
			},
		}
		if fabric.Typical != nil {
			for figure, value := range fabric.Typical[i] {
				m := metricOf(figure).Exactly(value)
				m.Stat = string(bench.Median)
				res.Metrics[figure] = m
			}
		}
		c.Emit(res)
		named[f.State] = append(named[f.State], h.Name)
		switch {
		case f.State == verdict.Failed && failure == nil:
			failure = errors.New(f.Reasons[0])
		case f.State == verdict.Unjudged && doubt == "":
			doubt = h.Name + ": " + f.Reasons[0]
		}
	}
	var short []string
	if names := named[verdict.Slow]; names != nil {
		short = append(short, "slow: "+hostList(names))
	}
	if names := named[verdict.Differs]; names != nil {
		short = append(short, "differs: "+hostList(names))
	}
	if names := named[verdict.BadLink]; names != nil {
		short = append(short, "bad links among "+hostList(names))
	}
	switch {
	case failure != nil:
		return fmt.Errorf("could not measure %s: %w", hostList(named[verdict.Failed]), failure)
	case short != nil:
		return fault.With(fault.Short, errors.New(strings.Join(short, "; ")))
	// One host with no reference is only being measured, as for a baseline.
	case doubt != "" && (len(c.hosts) > 1 || c.Given(baselineRun) || c.Given(expect)):
		return fmt.Errorf("no verdict on %s; %s", hostList(named[verdict.Unjudged]), doubt)
	}
	return nil
}
