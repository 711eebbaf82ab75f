package fabric

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"gobench/internal/base/fault"
	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/benchmarks/commsweep"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/results/record"
	"gobench/mpi"
)

var (
	measuredNodes = bench.Count(bench.Param{
		Name: "measured_nodes", Min: 2, Max: 1e9, Help: "nodes to measure; the others put load on the network (default: a fifth, and at least 2)",
	})
	loadSize = messageSize("load_size", "4KiB", "bytes in a message of the load")
)

// The sizes are GPCNeT's.
const (
	probeBytes    = 128 << 10
	probeMessages = 8
	// ramp lets the queues of the switches fill before the first sample.
	ramp = 10 * time.Millisecond
)

var (
	impact        = bench.Metric{Name: "impact", Unit: "x", Better: bench.Lower}
	tailImpact    = bench.Metric{Name: "p99_impact", Unit: "x", Better: bench.Lower}
	loadBandwidth = bench.Metric{Name: "load_bandwidth", Unit: "B/s"}
)

// isolated names a metric of the measured nodes while the others are idle.
func isolated(m bench.Metric) bench.Metric {
	m.Name = "isolated_" + m.Name
	return m
}

var congestion = &measure.Benchmark{
	Declaration: bench.Declaration{
		Name: "mpi_congestion", Summary: "How much the traffic of other nodes slows latency, bandwidth and allreduce", Needs: "MPI; 4 nodes or more",
		Help:   "Some nodes are measured twice: while the others are idle, and while they run all-to-all\nand incast. The impact factor is the loaded time divided by the idle time, as in GPCNeT.",
		Params: params(measuredNodes, loadSize, rings),
		Metrics: []bench.Metric{
			impact, tailImpact, bench.Time, tailTime, bench.Bandwidth, tailBandwidth,
			isolated(bench.Time), isolated(tailTime), isolated(bench.Bandwidth), isolated(tailBandwidth), loadBandwidth,
		},
		MainCase: "latency",
		Table:    bench.Table{Head: printCongestionHead, Row: printCongestionRow, Foot: printCheck},
	},
	Join: measure.MPI,
	Run:  runCongestion,
}

// The tasks of a node.
const (
	measured = iota
	allToAll
	incast
	tasks
)

// divide returns the nodes of each task. One measured node is drawn from each of so many equal stretches, so
// that they lie all over the machine, and in no step with its switches. The others take turns at the two loads.
func divide(nodes [][]int, count int, random *rand.Rand) (byTask [tasks][][]int) {
	var rest [][]int
	for i := range count {
		stretch := nodes[i*len(nodes)/count : (i+1)*len(nodes)/count]
		drawn := random.IntN(len(stretch))
		byTask[measured], rest = append(byTask[measured], stretch[drawn]), append(append(rest, stretch[:drawn]...), stretch[drawn+1:]...)
	}
	for i, node := range rest {
		task := allToAll
		if i%2 == 1 && len(rest) >= 4 {
			task = incast
		}
		byTask[task] = append(byTask[task], node)
	}
	return byTask
}

// group has the ranks of one task that have the same place on their nodes, so all its messages cross the network.
type group struct {
	task, number int
	members      []int
}

// groupOf gives no members to a rank that would be alone.
func groupOf(byTask [tasks][][]int, rank int) (g group) {
	for task, nodes := range byTask {
		at := slices.IndexFunc(nodes, func(node []int) bool { return slices.Contains(node, rank) })
		if at < 0 {
			continue
		}
		local := slices.Index(nodes[at], rank)
		g = group{task: task, number: local*tasks + task}
		for _, node := range nodes {
			if local < len(node) {
				g.members = append(g.members, node[local])
			}
		}
	}
	if len(g.members) < 2 {
		g.members = nil
	}
	return g
}

// load is the rank's part while the load runs, if it makes any.
func (g group) load(rank, bytes int) part {
	switch {
	case g.members == nil || g.task == measured:
		return part{}
	case g.task == incast:
		return inIncast(g.members, rank, bytes)
	}
	return inAllToAll(g.members, rank, bytes)
}

// probe is one of the three measurements.
type probe struct {
	name string
	figure
	part func(order []int, rank int) part
	// shuffles says that the order of the ranks changes from ring to ring. That of a sum is the group's.
	shuffles bool
}

var probes = []probe{
	{"latency", figure{parts: 2}, func(order []int, rank int) part { return inRing(order, rank, 8, 1) }, true},
	{"bandwidth", figure{parts: 1, bytes: 2 * probeMessages * probeBytes}, func(order []int, rank int) part { return inRing(order, rank, probeBytes, probeMessages) }, true},
	{"allreduce", figure{parts: 1}, inSum, false},
}

func runCongestion(r *measure.Run) error {
	if err := requireRanks(r, "mpi_congestion", 4); err != nil {
		return err
	}
	nodes := nodesAll(r)
	count := cmp.Or(int(measuredNodes.Get(r)), max(2, len(nodes)/5))
	if len(nodes) < count+2 {
		return fault.Usagef("mpi_congestion needs %d nodes to measure and at least 2 for the load, and the job has %d", count, len(nodes))
	}
	byTask := divide(nodes, count, random(r, 0))
	if byTask[incast] == nil {
		r.Notef("the load is only all-to-all, as it needs 4 nodes to have an incast too")
	}
	g := groupOf(byTask, r.Rank)
	load := g.load(r.Rank, int(loadSize.Get(r)))
	var ring []int
	if g.task == measured {
		ring = g.members
	}
	parts := []part{load}
	for _, p := range probes {
		parts = append(parts, p.part(ring, r.Rank))
	}
	return runAll(r, parts, "lower --load-size or -i", func(n *network) {
		r.Must(n.library.OpenGroup(g.number, slices.Index(g.members, r.Rank)))
		for _, p := range probes {
			res := n.compareAll(p, ring, load)
			describeTasks(r, res.Info, byTask)
			r.Emit(res)
			if !res.Valid {
				break
			}
		}
		r.Must(n.library.CloseGroup())
	})
}

// compareAll measures each ring alone and then under load, so that a drift of the machine is in both figures.
func (n *network) compareAll(p probe, members []int, load part) record.Result {
	alone, loaded := &series{name: "the " + p.name + " alone"}, &series{name: "the " + p.name + " under load", ramp: ramp}
	for i := range int(rings.Get(n.r)) {
		if p.shuffles {
			members = shuffled(members, random(n.r, 1+i))
		}
		mine := p.part(members, n.r.Rank)
		n.visitAll(alone, mine)
		if load.role == mpi.Loads {
			mine = load
		}
		n.visitAll(loaded, mine)
	}
	res := n.resultAll(p.name, cmp.Or(alone.wrong, loaded.wrong))
	mean, tail := p.metrics()
	m := res.Metrics
	m[isolated(mean).Name], m[isolated(tail).Name] = n.metricsAll(alone, p.figure)
	m[mean.Name], m[tail.Name] = n.metricsAll(loaded, p.figure)
	for factor, of := range map[bench.Metric]bench.Metric{impact: mean, tailImpact: tail} {
		ratio := m[of.Name].Value / m[isolated(of).Name].Value
		if of.Better == bench.Higher {
			ratio = 1 / ratio
		}
		m[factor.Name] = factor.Exactly(ratio)
	}
	m[loadBandwidth.Name] = loadBandwidth.Exactly(n.r.All.Combine(loaded.loadBytes/max(1, loaded.loadTime).Seconds(), job.Sum))
	res.Info[commsweep.InfoIterations], res.Info["isolated_iterations"] = record.Int(loaded.samples.Operations), record.Int(alone.samples.Operations)
	return res
}

func describeTasks(r *measure.Run, info record.Values, byTask [tasks][][]int) {
	if r.Rank != 0 {
		return
	}
	var hosts []string
	for _, node := range byTask[measured] {
		hosts = append(hosts, r.HostOf(node[0]))
	}
	info["measured_hosts"] = record.Text(strings.Join(slices.Compact(hosts), ","))
	for task, name := range [tasks]string{"measured_nodes", "alltoall_nodes", "incast_nodes"} {
		info[name] = record.Int(len(byTask[task]))
	}
}

func printCongestionHead(s *bench.Sheet, first *record.Result) {
	s.Printf("%s measured, while %d run all-to-all and %d incast\n",
		number.Plural(int(first.Info["measured_nodes"].Int()), "node"), first.Info["alltoall_nodes"].Int(), first.Info["incast_nodes"].Int())
	s.Printf("%-10s %-5s %12s %12s %12s %12s %8s %11s %12s\n", "Test", "Unit", "Isolated", "P99", "Loaded", "P99", "Impact", "P99 impact", "Load MB/s")
}

func printCongestionRow(s *bench.Sheet, row *record.Result) {
	mean, tail := bench.Time, tailTime
	if row.Case == "bandwidth" {
		mean, tail = bench.Bandwidth, tailBandwidth
	}
	unit, size := bench.TableUnit(mean.Unit)
	of := func(m bench.Metric) float64 { return row.Metrics[m.Name].Value }
	s.Printf("%-10s %-5s %12.2f %12.2f %12.2f %12.2f %8.2f %11.2f %12.1f\n", row.Case, unit,
		of(isolated(mean))/size, of(isolated(tail))/size, of(mean)/size, of(tail)/size, of(impact), of(tailImpact), of(loadBandwidth)/1e6)
}
