package cluster

import (
	"cmp"
	"errors"
	"slices"

	"gobench/internal/bench"
	"gobench/internal/benchmarks/cluster/probe"
	"gobench/internal/benchmarks/cudacopy"
	"gobench/internal/benchmarks/node"
	"gobench/internal/benchmarks/spatter"
	"gobench/internal/benchmarks/stream"
	"gobench/internal/measure"
	"gobench/internal/results/verdict"
)

// nodeTest takes one metric of a node.
type nodeTest struct {
	bench.Metric
	measure probe.Func
	split   func(h hardware, whole probe.Request) []task
	// variantOf names the metric whose variant this test runs, if its kernel has variants.
	variantOf string
}

var nodeTests = []nodeTest{
	{memoryBandwidth, node.ProbeTriad, wholeNode, memoryBandwidth.Name},
	{numaBandwidth, node.ProbeTriad, eachDomain, memoryBandwidth.Name},
	{cpulessBandwidth, node.ProbeTriad, eachCPUlessDomain, memoryBandwidth.Name},
	{memoryLatency, node.ProbeLatency, wholeNode, ""},
	{bench.Flops, node.ProbeFlops, wholeNode, bench.Flops.Name},
	{coreFlops, node.ProbeCores, allCores, ""},
	{coreClock, node.ProbeClock, firstCore, ""},
	{gatherBandwidth, spatter.ProbeGather, wholeNode, gatherBandwidth.Name},
	{gpuBandwidth, stream.ProbeGPU, eachGPUMemory, ""},
	{hostToDevice, cudacopy.ProbeToDevice, eachGPULink, ""},
	{deviceToHost, cudacopy.ProbeToHost, eachGPULink, ""},
}

// task is a test on a node, or on a part of it.
type task struct {
	probe.Request
	figure  verdict.Figure
	part    verdict.Part
	measure probe.Func
	// reduce, if set, makes the figure and the part from each thread's figure.
	reduce func(byThread []float64) (float64, verdict.Part)
	// skipped says why the task cannot run, where that is no fault of the node.
	skipped string
}

func (test nodeTest) tasks(h hardware, whole probe.Request) []task {
	tasks := test.split(h, whole)
	for i := range tasks {
		tasks[i].figure.Metric, tasks[i].measure = test.Metric, test.measure
	}
	return tasks
}

// runTask is a variable so that tests can have nodes that are slow or wrong.
var runTask = func(_ nodeTest, t task) (probe.Result, error) { return t.measure(t.Request) }

// variants are the kernels' variants on one kind of host, by the name of the metric.
type variants map[string]probe.Variant

// nodeReport is what one host measured in one step. The maps are by the name of the figure.
type nodeReport struct {
	Figures   map[string]float64
	Variants  variants
	Parts     map[string]verdict.Part `json:",omitempty"`
	OtherWork map[string]string       `json:",omitempty"`
	Warnings  map[string][]string     `json:",omitempty"`
	// Wrong is what a data check found. Failed and Held say why a task could not run: for a fault, or for other work.
	Wrong, Failed, Held string

	// last is the task before, with its result.
	last       task
	lastResult probe.Result
}

func newNodeReport() *nodeReport {
	return &nodeReport{
		Figures: map[string]float64{}, Variants: variants{}, Parts: map[string]verdict.Part{}, OtherWork: map[string]string{}, Warnings: map[string][]string{},
	}
}

// run runs a task, and adds its outcome to the report. otherWork, if set, says what else has held the cores.
func (n *nodeReport) run(test nodeTest, t task, otherWork func() string) {
	name, label := t.figure.String(), t.figure.Label(t.part)
	if t.skipped != "" {
		n.Warnings[name] = []string{"not measured: " + t.skipped}
		return
	}
	// The only NUMA node of a host is not measured again.
	if test.Metric == numaBandwidth && n.last.figure.Metric == memoryBandwidth && slices.Equal(t.CPUs, n.last.CPUs) && t.Bytes == n.last.Bytes {
		t.measure = func(probe.Request) (probe.Result, error) { return n.lastResult, nil }
	}
	res, err := runTask(test, t)
	if err != nil {
		n.noteFailure(t, res, err)
		return
	}
	if otherWork != nil && test.Metric != gpuBandwidth { // the device alone runs and times that
		res.OtherWork = cmp.Or(res.OtherWork, otherWork())
	}
	n.last, n.lastResult = t, res
	if res.Wrong != "" {
		n.Wrong = cmp.Or(n.Wrong, label+": "+res.Wrong)
	}
	if res.ByThread != nil {
		res.Value, t.part = t.reduce(res.ByThread)
	}
	if res.Remote { // it then says nothing of this part's memory
		t.part.Group = ""
	}
	n.Figures[name], n.Warnings[name] = res.Value, res.Warnings
	if t.part != (verdict.Part{}) {
		n.Parts[name] = t.part
	}
	if res.OtherWork != "" {
		n.OtherWork[name] = res.OtherWork
	}
	if test.variantOf == name {
		n.Variants[name] = res.Variant
	}
}

func (n *nodeReport) noteFailure(t task, res probe.Result, err error) {
	lack, short := errors.AsType[*measure.MemoryError](err)
	switch label := t.figure.Label(t.part); {
	case short && t.MemNode != nil: // it may be a GPU's, or too small for the arrays
		n.Warnings[t.figure.String()] = []string{"not measured: " + lack.Cause}
	case short: // the kernel knows neither the job's ranks nor the flags of check
		n.Failed = cmp.Or(n.Failed, label+": "+(&measure.MemoryError{Cause: lack.Cause, Advice: "lower --per-node"}).Error())
	case t.GPU != nil && res.OtherWork != "":
		n.Held = cmp.Or(n.Held, t.part.Name+": "+res.OtherWork)
	default:
		n.Failed = cmp.Or(n.Failed, label+": "+err.Error())
	}
}
