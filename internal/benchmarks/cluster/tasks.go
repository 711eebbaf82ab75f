package cluster

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"gobench/internal/bench"
	"gobench/internal/benchmarks/cluster/probe"
	"gobench/internal/benchmarks/node"
	"gobench/internal/benchmarks/spatter"
	"gobench/internal/measure"
	"gobench/internal/platform/machine"
	"gobench/internal/results/verdict"
)

// nodeTest takes one metric of a node.
type nodeTest struct {
	bench.Metric
	measure probe.Func
	// variantOf names the metric whose variant this test runs, if its kernel has variants.
	variantOf string
}

var nodeTests = []nodeTest{
	{memoryBandwidth, node.ProbeTriad, memoryBandwidth.Name},
	{numaBandwidth, node.ProbeTriad, memoryBandwidth.Name},
	{memoryLatency, node.ProbeLatency, ""},
	{bench.Flops, node.ProbeFlops, bench.Flops.Name},
	{gatherBandwidth, spatter.ProbeGather, gatherBandwidth.Name},
}

// task is a test on some of a node's CPUs.
type task struct {
	figure verdict.Figure
	probe.Request
}

// tasks returns one task, or one for each NUMA node that has memory and some of the CPUs.
func (test nodeTest) tasks(m *machine.Machine, whole probe.Request) (tasks []task) {
	if test.Metric != numaBandwidth {
		return []task{{verdict.Figure{Metric: test.Metric}, whole}}
	}
	for _, id := range m.MemoryDomains() {
		part := whole
		part.CPUs = slices.DeleteFunc(slices.Clone(whole.CPUs), func(cpu int) bool { return m.CPU(cpu).Domain != id })
		if len(part.CPUs) > 0 {
			tasks = append(tasks, task{verdict.Figure{Metric: test.Metric, Part: strconv.Itoa(id)}, part})
		}
	}
	for i, t := range tasks {
		// A thread's first touch places its pages. Several NUMA nodes may lie under one cache.
		tasks[i].Bytes = min(whole.Bytes, max(whole.Bytes/int64(len(tasks)), measure.CacheMultiple*m.CacheBytesOf(t.CPUs)))
	}
	return tasks
}

// runTask is a variable so that tests can have nodes that are slow or wrong.
var runTask = func(test nodeTest, t task) (probe.Result, error) { return test.measure(t.Request) }

// variants are the kernels' variants on one kind of host, by the name of the metric.
type variants map[string]probe.Variant

// nodeReport is what one host measured in one step.
type nodeReport struct {
	Figures       map[string]float64 // by name
	Variants      variants
	Warnings      []string
	Wrong, Failed string
}

// run runs a task, and adds its outcome to the report.
func (n *nodeReport) run(test nodeTest, t task) {
	name := t.figure.String()
	res, err := runTask(test, t)
	if lack, ok := errors.AsType[*measure.MemoryError](err); ok {
		// The kernel knows neither the job's ranks nor the flags of check.
		err = &measure.MemoryError{Cause: lack.Cause, Advice: "lower --per-node"}
	}
	if err != nil {
		n.Failed = cmp.Or(n.Failed, name+": "+err.Error())
		return
	}
	if res.Wrong != "" {
		n.Wrong = cmp.Or(n.Wrong, name+": "+res.Wrong)
	}
	n.Figures[name], n.Warnings = res.Value, append(n.Warnings, res.Warnings...)
	if test.variantOf == name {
		n.Variants[name] = res.Variant
	}
}
