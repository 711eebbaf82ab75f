// Package openshmem is the OpenSHMEM suite: transfers, collectives and atomics, under shmembench's names
// and under OSU's.
package openshmem

import (
	"fmt"
	"slices"

	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/benchmarks/osu"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/platform/launch"
	"gobench/shmem"
)

// kind is a way of measuring.
type kind int

const (
	transfer    kind = iota // between the PEs of each pair
	messageRate             // the same, summed over the pairs
	overlap                 // a transfer, and then the same with a computation before its quiet
	collective
	barrier
	atomic
	allAtomics // every atomic that OSU times, at both widths
)

// test is one benchmark.
type test struct {
	name     string
	kind     kind
	routine  shmem.Routine
	bytewise bool   // it is the `mem` form
	title    string // in OSU's tables
}

// The values of --benchtype.
const (
	bw      = "bw"
	bibw    = "bibw"
	latency = "latency"
)

// largest keeps every count of elements within the int that OpenSHMEM 1.4's reductions take.
const largest = 2 << 30

var (
	benchtype = bench.Choice(bench.Param{Name: "benchtype", Help: "what to measure"})
	minSize   = bench.Size(bench.Param{Name: "min", Default: "1", Min: 1, Max: largest, Help: "first message size, in bytes"})
	maxSize   = bench.Size(bench.Param{Name: "max", Default: "1048576", Min: 1, Max: largest, Help: "largest message size; sizes double from --min up to this"})
	ntimes    = bench.Count(bench.Param{
		Name: "ntimes", Min: 1, Max: measure.MostOperations,
		Help: "timed operations, or windows in a bandwidth test of transfers (default: sample in short turns, within a time limit)",
	})
	warmup = bench.Count(bench.Param{
		Name: "warmup", Short: "x", Max: measure.MostOperations,
		Help: "untimed warm-up operations or windows (default: a tenth of the sampling time)",
	})
	stride = bench.Count(bench.Param{Name: "stride", Default: "10", Min: 1, Max: 1 << 20, Help: "distance between elements at the source, in elements"})
	window = bench.Count(bench.Param{
		Name: "window", Min: 1, Max: 1 << 20,
		Help: "transfers that are completed together (default 64; fewer for large messages)",
	})
	element   = bench.Choice(bench.Param{Name: "element", Default: "8", Choices: []string{"4", "8"}, Help: "bytes in an element"})
	contended = bench.Switch(bench.Param{Name: "contended", Help: "make all PEs operate on the same word"})
	full      = bench.Switch(bench.Param{Name: "full", Short: "f", Help: "add the minimum, maximum and count to OSU's table"})
)

// tests are by name.
var tests = listTests()

func listTests() map[string]*test {
	all := map[string]*test{}
	declare := func(t test) {
		t.name = "shmem_" + t.name
		all[t.name] = &t
	}
	both := func(k kind, routine shmem.Routine, title string) {
		declare(test{routine.String(), k, routine, false, title})
		declare(test{routine.Bytewise(), k, routine, true, title})
	}
	both(transfer, shmem.Put, "Put")
	both(transfer, shmem.Get, "Get")
	both(transfer, shmem.PutNBI, "Put_nbi")
	both(transfer, shmem.GetNBI, "Get_nbi")
	both(transfer, shmem.PutSignal, "Put_signal")
	both(transfer, shmem.PutSignalNBI, "Put_signal_nbi")
	declare(test{"iput", transfer, shmem.IPut, false, "Strided Put"})
	declare(test{"iget", transfer, shmem.IGet, false, "Strided Get"})
	declare(test{"put_mr", messageRate, shmem.Put, true, "Put"})
	declare(test{"put_nbi_mr", messageRate, shmem.PutNBI, true, "Put_nb"})
	declare(test{"get_nbi_mr", messageRate, shmem.GetNBI, true, "Get_nb"})
	declare(test{"put_overlap", overlap, shmem.PutNBI, true, "Put_nbi"})
	both(collective, shmem.AllToAll, "All-to-All")
	both(collective, shmem.AllToAllS, "Strided All-to-All")
	both(collective, shmem.Broadcast, "Broadcast")
	both(collective, shmem.Collect, "Collect")
	both(collective, shmem.FCollect, "FCollect")
	declare(test{"reduce", collective, shmem.SumReduce, false, "Reduce"})
	declare(test{"barrier_all", barrier, shmem.BarrierAll, false, "Barrier"})
	for _, routine := range slices.Concat(osuAtomics, bitwiseAtomics, []shmem.Routine{shmem.FetchNBI}) {
		declare(test{name: routine.String(), kind: atomic, routine: routine})
	}
	declare(test{name: "atomics", kind: allAtomics})
	return all
}

// Benchmarks returns each test under gobench's name and, where OSU has it, under OSU's.
func Benchmarks() (all []*measure.Benchmark) {
	for _, t := range tests {
		b := t.benchmark(t.read)
		b.Name, b.Params, b.Layouts = t.name, t.params(), []string{"table", osu.Layout}
		all = append(all, b)
	}
	return append(all, aliases()...)
}

func (t *test) group() bench.Group {
	switch t.kind {
	case collective, barrier:
		return bench.SHMEMCollectives
	case atomic, allAtomics:
		return bench.SHMEMAtomics
	default:
		return bench.SHMEMTransfers
	}
}

func (t *test) sized() bool { return t.kind <= collective }

func (t *test) strided() bool {
	return t.routine == shmem.IPut || t.routine == shmem.IGet || t.routine == shmem.AllToAllS
}

// types lists the values of --benchtype, the default first.
func (t *test) types() []string {
	switch t.kind {
	case transfer:
		return []string{bw, bibw, latency}
	case messageRate:
		return []string{bw}
	case collective:
		return []string{bw, latency}
	}
	return []string{latency}
}

func (t *test) describe() (summary, help string, metrics []bench.Metric) {
	metrics = []bench.Metric{bench.Bandwidth, bench.Time}
	const pairs = "Each PE of the first half targets one PE of the second half."
	switch t.kind {
	case transfer:
		return "OpenSHMEM bandwidth or latency of " + t.name + " between pairs of PEs",
			pairs + "\nlatency completes each transfer. bw issues a window of transfers to different\n" +
				"addresses, and then completes them all. bibw does that in both directions at once.", metrics
	case messageRate:
		return "OpenSHMEM message rate of shmem_" + t.routine.String() + ", summed over all pairs of PEs", pairs, append([]bench.Metric{bench.MessageRate}, metrics...)
	case overlap:
		return "OpenSHMEM latency of putmem_nbi, and its overlap with computation",
			pairs + "\nThe first pass measures the latency. In the second pass, the origin computes for\nthat long between each put and its quiet.",
			[]bench.Metric{bench.Time, osu.OverallTime, osu.InitTime, osu.ComputeTime, osu.WaitTime, osu.Overlap}
	case collective:
		return "OpenSHMEM time and bandwidth of " + t.name + " over all PEs",
			"Every PE times each call, with an untimed barrier between calls. The bandwidth\ncounts the bytes that a PE receives from the others.",
			append(metrics, measure.SlowestTime)
	case barrier:
		return "OpenSHMEM latency of " + t.name, "", []bench.Metric{bench.Time, measure.SlowestTime}
	case atomic:
		return "OpenSHMEM latency and rate of " + t.name + " on another PE", pairs + " Every operation is completed.", []bench.Metric{bench.Time, bench.MessageRate}
	}
	return "OpenSHMEM latency and rate of eight atomics, at 32 and 64 bits", pairs + " Every operation is completed.", []bench.Metric{bench.Time, bench.MessageRate}
}

// unused is a flag that shmembench takes with any routine, on one that has no use for it.
func unused(p bench.Typed[int64]) *bench.Param {
	return p.With(func(p *bench.Param) { p.Default, p.Help = "", "accepted, but has no effect on this routine" }).Param
}

func (t *test) params() []*bench.Param {
	types := benchtype.With(func(p *bench.Param) { p.Choices, p.Default = t.types(), t.types()[0] })
	params := bench.List(types, minSize, maxSize, ntimes, stride)
	if !t.sized() {
		params[1], params[2] = unused(minSize), unused(maxSize)
	}
	if !t.strided() {
		params[4] = unused(stride)
	}
	switch {
	case t.kind <= messageRate:
		params = append(params, window.Param)
	case t.kind == overlap:
	case t.kind == collective && !t.bytewise:
		params = append(params, element.Param, full.Param)
	case t.kind <= barrier:
		params = append(params, full.Param)
	case t.kind == atomic:
		params = append(params, element.Param, contended.Param)
	default:
		params = append(params, contended.Param)
	}
	return append(params, warmup.Param, measure.Pin.Param)
}

// benchmark declares the test, given how its arguments are read for a number of PEs.
func (t *test) benchmark(read func(a bench.Args, pes int) (plan, error)) *measure.Benchmark {
	b := &measure.Benchmark{
		Declaration: bench.Declaration{
			Group: t.group(),
			Axes:  []string{"size"},
			Needs: "OpenSHMEM; 2 PEs or more",
			// As in shmembench, a bandwidth is that of one pair or one PE.
			RateOfOne: t.kind == transfer || t.kind == overlap || t.kind == collective,
			Check: func(a bench.Args) error {
				_, err := read(a, 2)
				return err
			},
			Table: bench.Table{Head: t.printHead, Row: t.printRow, Foot: t.printFoot},
		},
		Join: func(s job.Site, points []bench.Args) (job.Job, error) {
			l := s.Launcher
			if l.Size == 1 || l.Kind == launch.None && !shmem.Linked {
				return nil, t.tooFew()
			}
			var bytes int64
			for _, a := range points {
				p, err := read(a, max(2, l.Size))
				if err != nil {
					return nil, err
				}
				bytes = max(bytes, p.memory().total())
			}
			return job.JoinSHMEM(s, bytes, askLess)
		},
		Run: func(r *measure.Run) error {
			if r.Size < 2 {
				return t.tooFew()
			}
			p, err := read(r.Args, r.Size)
			if err != nil {
				return err
			}
			return p.runAll(r, (*pe).measureAll)
		},
	}
	b.Summary, b.Help, b.Metrics = t.describe()
	return b
}

const askLess = "ask for smaller messages or fewer at a time"

func (t *test) tooFew() error {
	return fault.Usagef("%s needs at least 2 PEs, and has one; start it with oshrun -np 2", t.name)
}

// read turns shmembench's flags into a plan.
func (t *test) read(a bench.Args, pes int) (plan, error) {
	p := t.plan(pes)
	p.readWarmup(a)
	p.benchtype, p.count, p.contended = benchtype.Get(a), ntimes.Get(a), contended.Get(a)
	if element.Get(a) == "4" {
		p.element = 4
	}
	for _, flag := range bench.List(minSize, maxSize, stride, window) {
		used := map[*bench.Param]bool{minSize.Param: t.sized(), maxSize.Param: t.sized(), stride.Param: t.strided(), window.Param: p.windowed()}
		if a.Given(flag) && !used[flag] {
			p.notes = append(p.notes, fmt.Sprintf("--%s has no effect on the %s of %s", flag.Name, p.benchtype, t.name))
		}
	}
	if a.Given(window) {
		p.window, p.exactWindow = window.Get(a), true
	}
	if t.strided() {
		p.stride = stride.Get(a)
	}
	if t.sized() {
		p.Range = osu.Range{Min: minSize.Get(a), Max: maxSize.Get(a)}
	}
	if p.Min > p.Max {
		return p, fmt.Errorf("--min %d is above --max %d", p.Min, p.Max)
	}
	return p, nil
}
