package memsys

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"gobench/internal/base/fault"
	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/platform/machine"
	"gobench/internal/platform/memory"
	"gobench/internal/results/record"
	"gobench/kernels"
)

// The axes of the matrices.
const cpuNode, memoryNode = "cpu_node", "memory_node"

var (
	rowList    = bench.Parsed(bench.Param{Name: "cpu_nodes", Help: "NUMA nodes whose cores to use, such as 0,2-3 (default: all that have a thread)"}, machine.ParseList)
	columnList = bench.Parsed(bench.Param{Name: "memory_nodes", Help: "NUMA nodes whose memory to use (default: all that have memory)"}, machine.ParseList)
)

// locate is a variable so that tests can put pages in the wrong place.
var locate = memory.Part.Locate

func numaMatrix() *measure.Benchmark {
	return onHosts(bench.Declaration{
		Name: "numa_matrix", Summary: "Latency and bandwidth from the cores of each NUMA node to the memory of each",
		Help: `One core of a node follows pointers for the latency, and all of its cores read for the bandwidth.
Memory without CPUs, such as HBM or CXL, has a column too. The kernel is asked where the pages
lie. With several hosts, each figure is the slowest's.`,
		Params: bench.List(rowList, columnList), Axes: []string{cpuNode, memoryNode}, Plot: record.MatrixPlot,
		Metrics: []bench.Metric{bench.Bandwidth, latency}, MainCase: bench.Bandwidth.Name,
		Table: bench.Table{Foot: printMatrices},
	}, runMatrix)
}

// chooseNodes returns the nodes that a flag lists, or else all that there are.
func chooseNodes(a bench.Args, list bench.Typed[[]int], have []int, what string) ([]int, error) {
	if !a.Given(list) {
		return have, nil
	}
	if slices.ContainsFunc(list.Get(a), func(node int) bool { return !slices.Contains(have, node) }) {
		return nil, fault.Usagef("--%s %s: the NUMA nodes with %s are %s", bench.Flag(list.Name), a.Value(list), what, machine.FormatList(have))
	}
	return slices.Compact(slices.Sorted(slices.Values(list.Get(a)))), nil
}

// memoryNodesOfAnyHost is collective. The hosts are alike, but one may have lost the memory of a node, which must show.
func (s *setup) memoryNodesOfAnyHost() []int {
	all := slices.Concat(job.Gather(s.run.All.Group, memoryNodes(machine.Here()))...)
	slices.Sort(all)
	return job.FromRankZero(s.run.All.Group, slices.Compact(all))
}

func runMatrix(s *setup) error {
	rows, noRow := chooseNodes(s.run.Args, rowList, cpuNodes(machine.Here(), s.hosts), "threads of this job")
	columns, noColumn := chooseNodes(s.run.Args, columnList, s.memoryNodesOfAnyHost(), "memory")
	open, err := s.run.All.Variants(readMix.variants())
	if err = s.run.All.Agree(cmp.Or(noRow, noColumn, err)); err != nil {
		return err
	}
	var failures []error
	for _, from := range rows {
		for _, to := range columns {
			for _, who := range []cast{{node: from, chaser: true}, {node: from, streams: true}} {
				res, err := s.measureCell(who, to, &open)
				if err != nil {
					res.Skipped, failures = fmt.Sprintf("the memory of NUMA node %d: %v", to, err), append(failures, err)
				}
				res.Params = record.Values{cpuNode: record.Int(from), memoryNode: record.Int(to)}
				s.run.Emit(res)
			}
		}
	}
	if len(failures) == 2*len(rows)*len(columns) {
		return fault.With(fault.Failed, fmt.Errorf("no pair of nodes could be measured: %w", failures[0]))
	}
	return nil
}

// measureCell measures the latency or the bandwidth of one node's memory. The first bandwidth narrows the open
// variants to one, so that all cells compare.
func (s *setup) measureCell(who cast, to int, open *[]kernels.Variant) (record.Result, error) {
	m, metric := machine.Here(), bench.Bandwidth
	if who.chaser {
		metric = latency
	}
	c, err := s.crewOn(who, to)
	if err != nil {
		return record.Result{Case: metric.Name}, err
	}
	defer c.block.Free()
	res := c.result(metric.Name)
	if who.streams {
		*open = []kernels.Variant{c.fill(readMix, *open)}
		s.run.All.NameVariant(&res, (*open)[0])
	}
	r := c.measure(metric.Name, 1)
	res.Metrics, res.Warnings = map[string]record.Metric{metric.Name: r.Bandwidth}, append(res.Warnings, r.Warnings...)
	if who.chaser {
		res.Metrics[metric.Name] = r.Latency
	}
	measure.SetVerdict(&res, cmp.Or(r.wrong(), c.checkStreams(), c.checkPlace(&res, to)))
	res.Info["distance"], res.Info["node_cores"] = record.Int(m.Distance(who.node, to)), record.Int(m.CoresIn(cpusOfNode(m, who.node)))
	return res, nil
}

// crewOn binds a crew's memory to a node, if a host has more than that one.
func (s *setup) crewOn(who cast, node int) (*crew, error) {
	m := machine.Here()
	var err error
	if !slices.Contains(memoryNodes(m), node) {
		err = fmt.Errorf("%s has none there, unlike other hosts", m.Host)
	} else if !m.MayAllocateOn(node) {
		err = errors.New("the job's cpuset leaves it out")
	}
	if err := s.run.All.Agree(err); err != nil {
		return nil, err
	}
	if s.run.All.Any(len(memoryNodes(m)) > 1) {
		defer func(args bench.Args) { s.run.Args = args }(s.run.Args)
		s.run.Args = s.run.WithGiven(measure.MemNode, strconv.Itoa(node))
	}
	return s.newCrew(who)
}

// checkPlace asks the kernel where each thread's pages lie, after the samples.
func (c *crew) checkPlace(res *record.Result, node int) error {
	var starts []memory.Start
	for _, w := range c.workers {
		if w.role != rests {
			starts = append(starts, memory.Start{Offset: w.offset, Owner: w.cpu})
		}
	}
	var wrong error
	unknown := false
	for _, part := range c.block.Divide(starts) {
		found := locate(part)
		unknown = unknown || len(found) == 0
		for other, bytes := range found {
			if other != node {
				wrong = fmt.Errorf("%s of the memory for CPU %d lie on NUMA node %d, not on %d", number.FormatSize(bytes), part.Owner, other, node)
			}
		}
	}
	unknown = c.run.All.Any(unknown)
	if unknown && len(memoryNodes(machine.Here())) > 1 {
		res.Warnings = append(res.Warnings, "the kernel bound the pages to their node, but does not tell where they lie; allow the system call move_pages")
	}
	res.Info["pages_located"] = record.Bool(!unknown)
	return c.run.All.Agree(wrong)
}
