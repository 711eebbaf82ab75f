package cluster

import (
	"errors"
	"fmt"
	"strings"

	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/measure/gpu"
	"gobench/internal/platform/job"
	"gobench/internal/results/record"
	"gobench/internal/results/verdict"
)

// Benchmarks returns check and mpi_links.
func Benchmarks() []*measure.Benchmark {
	return []*measure.Benchmark{{
		Declaration: bench.Declaration{
			Name: "check", Summary: "Acceptance and health of a cluster: names the slow nodes and links",
			Help: `Every node measures its memory, arithmetic and gathers on all cores that its ranks may use,
and each GPU. Then every link between nodes is timed. A figure is compared with the median of the
nodes of its kind, of which there must be 3, or with --baseline; and with --expect.
Without those, a node's cores, NUMA nodes and GPUs are compared with each other and with their
peaks. A figure that falls short is measured again, in turns with healthy peers. It is slow only if
it falls short every time, undisturbed, and by more than the noise explains.
A host is also slow if its system takes much more time from a core than its peers' do, as in os_noise.
A host differs if it has less hardware, or another SMT or NUMA layout, than most with its
processor, or than in --baseline. A slow host's line says what sets it apart.

The exit code is 4 if something is slow, differs or counts errors, 3 for wrong data, and 1 if a host
could not be measured or judged. The hosts to avoid are printed as --exclude=LIST, for sbatch and srun.`,
			Params: bench.List(only, quick, duration, tolerance, baselineRun, expect, allow, perNode, messageSize, serial, sample),
			Axes:   []string{"host", "from", "to"}, Metrics: metrics, Check: checkFlags,
			Table: bench.Table{Foot: printCheck},
		},
		Join:           measure.MPIIfLaunched,
		Run:            runCheck,
		AddToInventory: gpu.AddToInventory,
	}, linksBenchmark()}
}

// checker is one rank's part in a check. Rank 0 decides each step and broadcasts it to the others.
// All ranks must call the methods whose names end in All.
type checker struct {
	r        *measure.Run
	hardware hardware // on a host's first rank
	self     *host    // on a host's first rank
	cpus     []int    // of all the host's ranks, on its first
	timer    *linkTimer
	burnIn   burnIn
	noise    noiseWatch

	// These are on a host's first rank.
	observer  *observer
	coreRates []float64 // each core's best so far
	// otherWork looks back to the host's second attempt. One alone is too short for the kernel's accounts, and only
	// work that lasts can spoil them all.
	otherWork func() string

	// The rest is on rank 0 only.
	rule     verdict.Rule
	baseline baseline
	hosts    []*host
	findings []verdict.Finding
	overall  verdict.Finding // on the collectives
	// someMeasured is false if no host could be measured. The flags are then at fault, and that excludes no host.
	someMeasured bool
}

// step is work for all ranks. The zero step ends a half of the check.
type step struct {
	Nodes *nodeStep
	Link  *linkStep
}

// broadcastAll gives all ranks the step of rank 0, which must then take it too.
func (c *checker) broadcastAll(s step) step { return job.FromRankZero(c.r.All.Group, s) }

// runHalfAll runs one half of the check. Rank 0 calls judge, and the others take the steps that it broadcasts.
func (c *checker) runHalfAll(judge func()) {
	if c.r.Rank == 0 {
		judge()
		c.broadcastAll(step{})
		return
	}
	for {
		switch s := c.broadcastAll(step{}); {
		case s.Nodes != nil:
			c.measureAll(*s.Nodes)
		case s.Link != nil:
			c.r.Timing("timing a suspect link again")
			retest(c.timer, *s.Link)
		default:
			return
		}
	}
}

func runCheck(r *measure.Run) (err error) {
	c := &checker{r: r, rule: verdict.Rule{Tolerance: tolerance.Get(r), Allowed: allow.Get(r)}}
	c.rule.Expected, err = readContractAll(r)
	if err != nil {
		return err
	}
	// A lone host has no links, which is an error only if they were asked for.
	withLinks := only.Get(r) != "nodes" && r.Hosts > 1 ||
		only.Get(r) == "links" || needsNetwork(c.rule.Expected)
	c.burnIn = shareDuration(duration.Get(r), only.Get(r) != "links", withLinks)
	var rounds verdict.RoundRobin
	if withLinks {
		rounds, err = planRounds(r, false)
		if err != nil {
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
	if err := c.describeHostsAll(); err != nil {
		return err
	}

	if only.Get(r) != "links" {
		c.beginNoiseAll()
		first := c.prepareHostsAll()
		c.runHalfAll(func() { c.judgeNodes(first) })
	}
	var fabric verdict.Fabric
	if withLinks {
		c.timer, err = openTimerAll(r, false, mostLanes)
		if err != nil {
			return err
		}
		defer c.timer.close()
		fabric = c.checkLinksAll(rounds)
		if err := c.judgeCollectivesAll(); err != nil {
			return err
		}
	}
	c.finishNoiseAll()
	c.explainAll()
	if r.Rank != 0 {
		return nil
	}
	return c.conclude(fabric)
}

// conclude emits the verdicts, and returns the error that gives the exit code. Wrong data has set its own.
func (c *checker) conclude(fabric verdict.Fabric) error {
	named := map[verdict.State][]string{}
	var failure error
	var unjudged string
	for i, f := range c.findings {
		h := c.hosts[i]
		res := record.Result{
			Case: "verdict", Params: record.Values{"host": record.Text(h.Name)}, Valid: true, Metrics: map[string]record.Metric{},
			Info: record.Values{
				"verdict": record.Text(f.State.String()), "reason": record.Text(strings.Join(f.Reasons, "; ")),
				"exclude": record.Bool(f.State >= verdict.Slow && (f.State != verdict.Failed || c.someMeasured)), "slurm_name": record.Text(h.Slurm), "kind": record.Text(h.Kind()),
			},
		}
		h.noteCounters(res.Info)
		c.noise.note(i, res.Info)
		if fabric.Typical != nil {
			links := fabric.Findings[i]
			res.Info[record.InfoLinksVerdict], res.Info[record.InfoLinksReason] = record.Text(links.State.String()), record.Text(strings.Join(links.Reasons, "; "))
			for figure, value := range fabric.Typical[i] {
				m := figure.Exactly(value)
				m.Stat, m.Limit = string(bench.Median), fabric.Limits[i][figure]
				res.Metrics[figure.String()] = m
			}
		}
		c.r.Emit(res)
		named[f.State] = append(named[f.State], h.Name)
		switch {
		case f.State == verdict.Failed && failure == nil:
			failure = errors.New(f.Reasons[0])
		case f.State == verdict.Unjudged && unjudged == "":
			unjudged = h.Name + ": " + f.Reasons[0]
		}
	}
	var short []string
	add := func(label string, state verdict.State) {
		if names := named[state]; names != nil {
			short = append(short, label+hostList(names))
		}
	}
	add("slow: ", verdict.Slow)
	add("differs: ", verdict.Differs)
	add("errors: ", verdict.Errors)
	add("bad links among ", verdict.BadLink)
	if c.overall.State == verdict.Slow {
		short = append(short, "over all ranks: "+strings.Join(c.overall.Reasons, "; "))
	}
	switch {
	case failure != nil:
		return fmt.Errorf("could not measure %s: %w", hostList(named[verdict.Failed]), failure)
	case short != nil:
		return fault.With(fault.Short, errors.New(strings.Join(short, "; ")))
	case named[verdict.Busy] != nil:
		return fmt.Errorf("could not measure %s: busy with other work; check again when that has ended", hostList(named[verdict.Busy]))
	case c.overall.State == verdict.Busy:
		return fmt.Errorf("could not measure the collectives: %s; check again when that has ended", c.overall.Reasons[0])
	// One host with no reference is only being measured, as for a baseline.
	case unjudged != "" && (len(c.hosts) > 1 || c.r.Given(baselineRun) || c.r.Given(expect)):
		return fmt.Errorf("no verdict on %s; %s", hostList(named[verdict.Unjudged]), unjudged)
	}
	return nil
}
