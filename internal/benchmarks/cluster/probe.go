package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/platform/machine"
	"gobench/internal/results/record"
	"gobench/kernels"
)

// The figures of a node.
var (
	memoryBandwidth = bench.Metric{Name: "memory_bandwidth", Unit: "B/s", Better: bench.Higher}
	numaBandwidth   = bench.Metric{Name: "numa_bandwidth", Unit: "B/s", Better: bench.Higher}
	memoryLatency   = bench.Metric{Name: "memory_latency", Unit: "s", Better: bench.Lower}
	gatherBandwidth = bench.Metric{Name: "gather_bandwidth", Unit: "B/s", Better: bench.Higher}
)

// probe takes one figure of a node with a registered benchmark.
type probe struct {
	bench.Metric
	benchmark, metric string
	// tuned names the figure whose variant this one uses, if it has any.
	tuned string
	// kargs returns the settings, given the bytes of an array and the number of threads.
	kargs func(bytes int64, threads int) string
}

func triadKargs(bytes int64, _ int) string { return fmt.Sprintf("per_rank=%d", bytes/8*8) }

var probes = []probe{
	{memoryBandwidth, "triad", bench.Bandwidth.Name, memoryBandwidth.Name, triadKargs},
	{numaBandwidth, "triad", bench.Bandwidth.Name, memoryBandwidth.Name, triadKargs},
	{memoryLatency, "memory_latency", bench.Time.Name, "", func(bytes int64, threads int) string {
		return fmt.Sprintf("size=%d,ntest=50", max(bytes/int64(threads), 1<<10))
	}},
	{bench.Flops, "flops", bench.Flops.Name, bench.Flops.Name, func(int64, int) string {
		return "op=fma,dtype=float64,ntest=50,isa=" + string(kernels.Supported()[0])
	}},
	// One element of each cache line, so an iteration passes over 512 bytes.
	{gatherBandwidth, "spatter", bench.Bandwidth.Name, gatherBandwidth.Name, func(bytes int64, _ int) string {
		return fmt.Sprintf("pattern=UNIFORM:8:8:NR,count=%d", bytes/512)
	}},
}

// task is a probe on some of a node's CPUs.
type task struct {
	figure string
	cpus   []int
	bytes  int64
	kargs  string
}

// tasks returns one task, or one for each NUMA node that has memory and some of the CPUs.
func (p probe) tasks(m *machine.Machine, cpus []int, bytes int64) (tasks []task) {
	if p.Metric != numaBandwidth {
		return []task{{p.Name, cpus, bytes, ""}}
	}
	for _, id := range m.MemoryDomains() {
		if own := slices.DeleteFunc(slices.Clone(cpus), func(cpu int) bool { return m.CPU(cpu).Domain != id }); len(own) > 0 {
			tasks = append(tasks, task{figure: fmt.Sprint(p.Name, "_", id), cpus: own})
		}
	}
	for i := range tasks {
		// A thread's first touch places its pages. Several NUMA nodes may lie under one cache.
		tasks[i].bytes = min(bytes, max(bytes/int64(len(tasks)), measure.CacheMultiple*m.CacheBytesOf(tasks[i].cpus)))
	}
	return tasks
}

// collector keeps the result of a benchmark that runs inside check.
type collector struct {
	outer  *measure.Run
	result record.Result
}

func (c *collector) Progress(string)        { c.outer.Progress() }
func (c *collector) Note(string)            {} // the result repeats the warnings
func (c *collector) Emit(res record.Result) { c.result = res }

// runTask is a variable so that tests can have nodes that are slow or wrong.
var runTask = probe.run

// run has this process alone run the benchmark, with a thread on each core of the task. That makes a
// node's figure its own: no barrier ties it to the pace of another.
func (p probe) run(outer *measure.Run, t task) (record.Result, error) {
	b, threads := measure.Lookup(p.benchmark), machine.Here().CoresIn(t.cpus)
	// The list of CPUs outranks OMP_PLACES and OMP_PROC_BIND, which could leave cores unchecked.
	var pin []string
	for _, cpu := range machine.Here().Spread(t.cpus, threads) {
		pin = append(pin, strconv.Itoa(cpu))
	}
	settings := []bench.Setting{{Name: measure.Threads.Name, Text: strconv.Itoa(threads)}, {Name: measure.Pin.Name, Text: strings.Join(pin, ",")}}
	for pair := range strings.SplitSeq(strings.Trim(p.kargs(t.bytes, threads)+","+t.kargs, ","), ",") {
		name, text, _ := strings.Cut(pair, "=")
		settings = append(settings, bench.Setting{Name: name, Text: text})
	}
	args, err := b.Resolve(settings)
	if err != nil {
		return record.Result{}, err
	}
	c, lone := &collector{outer: outer}, job.NewGroup(job.Lone{}, outer.All.Fatal)
	r := measure.NewRun(lone, job.CollectHosts(lone, t.cpus), job.Site{}, args, c)
	defer r.Phase("")
	if err := b.Run(r); err != nil {
		// What follows the cause is advice on the benchmark's own flags, and this process is its rank 0.
		if cause, _, _ := strings.Cut(err.Error(), "; "); strings.Contains(cause, "not enough memory") {
			return record.Result{}, errors.New(strings.Replace(cause, "rank 0 on ", "", 1) + "; lower --per-node")
		}
		return record.Result{}, err
	}
	if c.result.Skipped != "" {
		return record.Result{}, errors.New(c.result.Skipped)
	}
	return c.result, nil
}

// variantOf returns the settings with which a benchmark repeats the variant of a result.
func variantOf(res record.Result) string {
	isa, variant, _ := strings.Cut(res.Variant, "-")
	kargs := "isa=" + isa
	if variant != "" {
		kargs += ",variant=" + variant
	}
	for _, trait := range []string{"streams", "prefetch"} {
		if value := res.Info[trait].String(); value != "" {
			kargs += "," + trait + "=" + value
		}
	}
	return kargs
}

// reach returns those of the CPUs that this process can put threads on, and the number of cores that
// the job has been given on this node, whatever the ranks' masks are.
func reach(cpus []int) (usable []int, allocated int, err error) {
	m := machine.Here()
	mask, err := machine.Affinity()
	if err != nil {
		return nil, 0, err
	}
	every := make([]int, machine.MaxCPUs)
	for i := range every {
		every[i] = i
	}
	// The kernel cuts a mask down to the cgroup's.
	if err := machine.SetAffinity(every); err != nil {
		return nil, 0, err
	}
	permitted, err := machine.Affinity()
	if err := cmp.Or(err, machine.SetAffinity(mask)); err != nil {
		return nil, 0, err
	}
	allocated = m.CoresIn(permitted)
	if n, err := strconv.Atoi(os.Getenv("SLURM_CPUS_ON_NODE")); err == nil && m.CPUs > 0 {
		allocated = min(allocated, n*m.Cores/m.CPUs)
	}
	return slices.DeleteFunc(cpus, func(cpu int) bool { return !slices.Contains(permitted, cpu) }), allocated, nil
}
