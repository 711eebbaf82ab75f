package mpisweep

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/benchmarks/commsweep"
	"gobench/internal/benchmarks/osu"
	"gobench/internal/measure"
	"gobench/internal/measure/gpu"
	"gobench/mpi"
)

var (
	messageSize = osu.MessageSize.With(func(p *bench.Param) {
		p.Help = "sizes in bytes, doubling: MAX, MIN:MAX or MIN: (default 1:4M, for collectives 1:1M)"
	})
	iterations = bench.Count(bench.Param{
		Name: "iterations", Short: "i", Min: 1, Max: measure.MostOperations,
		Help: "timed iterations for each size (default: the sizes are sampled in short turns, within --budget)",
	})
	warmup = bench.Count(bench.Param{
		Name: "warmup", Short: "x", Max: measure.MostOperations,
		Help: "untimed warm-up iterations (default: a tenth of --budget, but at least 10 if they fit in --budget; 40 for a latency between 1 and 16 MiB)",
	})
	budget = bench.Real(bench.Param{
		Name: "budget", Min: 0.001, Max: 3600,
		Help: "without -i, the time limit for each size, in seconds (default 0.1; 0.03 for a ping-pong of sends and receives)",
	})
	validation = bench.Switch(bench.Param{Name: "validation", Short: "c", Help: "check the data of every iteration, and add the Validation column (default: check only some iterations)"})
	full       = bench.Switch(bench.Param{Name: "full", Short: "f", Help: "add columns: the minimum and maximum time over the ranks, and the iteration count or the times of the phases"})
	datatype   = bench.Choice(bench.Param{
		Name: "type", Short: "T", Default: "mpi_char", Choices: []string{"mpi_char", "mpi_int", "mpi_float", "all"},
		Help: "datatype",
	})
	offCache = bench.Parsed(bench.Param{
		Name: "off_cache",
		Help: "keep messages out of a cache of this size, by rotating through buffers twice as large; auto takes the rank's share of L2 and L3",
	}, parseCache)
	hugePages = bench.Switch(bench.Param{Name: "huge_pages", Help: "put the buffers in huge pages (default: the same pages that malloc would get)"})

	windowSize = bench.Count(bench.Param{
		Name: "window_size", Short: "W", Default: "64", Min: 1, Max: 1 << 16,
		Help: "messages in flight in one iteration",
	})
	bufferNum = bench.Choice(bench.Param{
		Name: "buffer_num", Short: "b", Default: "single", Choices: []string{"single", "multiple"},
		Help: "whether the messages of a window share one buffer or each has its own",
	})
	numPairs  = bench.Count(bench.Param{Name: "num_pairs", Short: "p", Min: 1, Max: math.MaxInt32, Help: "pairs that take part (default: half the ranks)"})
	printRate = bench.Choice(bench.Param{Name: "print_rate", Short: "R", Choices: []string{"0", "1"}, Help: "whether to print the message rate (default 1)"})

	winOptions = bench.Choice(bench.Param{
		Name: "win_options", Short: "w", Default: "allocate", Choices: []string{"create", "allocate", "dynamic"},
		Help: "how the MPI window is created",
	})
	syncOption = bench.Choice(bench.Param{
		Name: "sync_option", Short: "s", Default: "flush", Choices: []string{"lock", "lock_all", "flush", "flush_local", "fence", "pscw"},
		Help: "how operations are completed",
	})
	// OSU's program for MPI_Get_accumulate has other defaults than the rest, and they can make it fifty times as slow.
	createdWindow = winOptions.With(func(p *bench.Param) { p.Default = "create" })
	lockedSync    = syncOption.With(func(p *bench.Param) { p.Default = "lock" })
	activeSync    = bench.Choice(bench.Param{
		Name: syncOption.Name, Short: "s", Default: "pscw", Choices: []string{"fence", "pscw"}, Help: syncOption.Help,
	})

	memLimit = bench.Size(bench.Param{
		Name: "mem_limit", Short: "M", Default: "512MiB", Min: 1,
		Help: "skip message sizes that need a larger buffer than this on any rank",
	})
	rootRank = bench.Parsed(bench.Param{
		Name: "root_rank", Short: "k", Default: "fixed:0", Help: "the root: fixed:RANK, or rotate to use the next rank in each iteration",
	}, parseRoot)
	testCalls = bench.Count(bench.Param{
		Name: "num_test_calls", Short: "t", Default: "0", Max: 1 << 20,
		Help: "calls of MPI_Test during the computation",
	})
	// OSU's bandwidth tests take -t and ignore it.
	idleTestCalls = bench.Text(bench.Param{Name: testCalls.Name, Short: "t", Help: "has no effect, as in OSU's program"})
	repeats       = bench.Count(bench.Param{
		Name: "validation_warmup", Short: "u", Max: 1000,
		Help: "with -c, untimed and unchecked iterations before each timed one, to warm the caches (default 0)",
	})
	partitions = bench.Count(bench.Param{Name: "partitions", Short: "q", Default: "8", Min: 1, Max: 1 << 20, Help: "partitions of a message"})
)

// Benchmarks returns each test under gobench's name and under OSU's.
func Benchmarks() (all []*measure.Benchmark) {
	declared := startup()
	for _, t := range tests {
		declared = append(declared, t.declare())
	}
	for _, b := range declared {
		alias := b
		b.Layouts = []string{"table", osu.Layout}
		alias.Name, alias.AliasOf, alias.Layouts = "osu_"+strings.TrimPrefix(b.Name, "mpi_"), b.Name, []string{osu.Layout, "table"}
		all = append(all, &b, &alias)
	}
	return all
}

func (t *test) declare() measure.Benchmark {
	b := measure.Benchmark{
		Declaration: bench.Declaration{
			Name: "mpi_" + t.name, Summary: t.describe(), Needs: t.needs(), Params: t.params(), Metrics: t.metrics(),
			Axes: []string{"size", datatype.Name}, Usage: "[H H | D D]", Words: readBuffers,
			Check: t.check, Table: bench.Table{Head: t.printHead, Row: t.printRow},
		},
		Join: selectingGPU(measure.MPI),
		Run:  func(r *measure.Run) error { return t.runAll(r, (*sweep).measureSizesAll) },
	}
	switch t.class {
	case collective:
		b.Group, b.Table.Foot = bench.MPICollectives, commsweep.PrintSlowest
	case oneSided:
		b.Group = bench.MPIOneSided
	default:
		b.Group = bench.MPIPointToPoint
	}
	if t.form != "" {
		b.FormOf, b.Form = "mpi_"+t.formOf, t.form
	}
	if t.threaded {
		b.Join = joinForThreads
	}
	if t.inStep() {
		b.Axes, b.Table.Foot = append(b.Axes, windowSize.Name), printWindows
	}
	if !t.hasInPlace() {
		advice := "MPI does not allow MPI_IN_PLACE in " + t.call
		b.FlagAdvice = map[string]string{"-l": advice, "--in-place": advice}
	}
	return b
}

func (t *test) describe() string {
	switch {
	case t.streams:
		return cmp.Or(t.summary, "Bandwidth of "+t.call)
	case t.overlaps():
		return "Latency of " + t.call + ", and its overlap with computation"
	case t.class == collective && t.keepsRequests():
		return "Latency of a request from " + t.call
	}
	return cmp.Or(t.summary, "Latency of "+t.call)
}

func (t *test) needs() string {
	library := "MPI"
	if t.partitioned() || t.class == collective && t.keepsRequests() {
		library = "MPI 4"
	}
	switch {
	case t.class == twoSided || t.class == oneSided:
		return library + "; exactly 2 ranks"
	case t.class == fanned:
		return library + "; 2 hosts or more, with as many ranks on each"
	case t.onGraph():
		return library + "; 3 ranks or more, or a graph file"
	}
	return library + "; 2 ranks or more"
}

func (t *test) params() []*bench.Param {
	params := bench.List(messageSize, iterations, warmup, budget, validation, osu.Tail)
	add := func(when bool, more ...bench.Declared) {
		if when {
			params = append(params, bench.List(more...)...)
		}
	}
	add(t.class == collective || t.class == manyPairs && !t.streams, full)
	add(!t.isBarrier(), datatype)
	add(t.streams, windowSize)
	add(t.class != oneSided && t.class != collective && !t.threaded, bufferNum)
	add(t.class == manyPairs, numPairs)
	add(t.inStep(), printRate, varyWindow)
	add(t.getsAndAdds(), createdWindow, lockedSync)
	add(t.class == oneSided && !t.getsAndAdds(), winOptions)
	add(t.class == oneSided && !t.getsAndAdds() && t.flow != mpi.BothWays, syncOption)
	add(t.class == oneSided && t.flow == mpi.BothWays, activeSync)
	add(t.class == collective && t.sweeps(), memLimit)
	add(t.rooted() && !t.keepsRequests(), rootRank)
	add(t.overlaps(), testCalls)
	add(t.class == twoSided && t.streams, idleTestCalls)
	add(t.threaded, threadCounts)
	add(t.forks, forkCounts)
	add(t.partitioned(), partitions)
	add(t.onGraph(), topology)
	add(t.hasInPlace(), inPlace)
	add(t.class != oneSided && t.sweeps() && !t.sums && !t.partitioned(), derivedType)
	add(t.class != oneSided, repeats)
	add(t.sweeps() && !t.keepsRequests() && !t.threaded, offCache)
	add(t.sweeps(), hugePages)
	add(true, accelerator, buffers, gpu.Ordinals)
	return append(params, measure.Pin.Param)
}

func (t *test) metrics() []bench.Metric {
	switch {
	case t.streams:
		return []bench.Metric{bench.Bandwidth, bench.MessageRate}
	case t.overlaps():
		return []bench.Metric{bench.Time, measure.SlowestTime, osu.OverallTime, osu.InitTime, osu.ComputeTime, osu.TestTime, osu.WaitTime, osu.Overlap}
	case t.class == collective || t.class == manyPairs:
		return []bench.Metric{bench.Time, measure.SlowestTime}
	}
	return []bench.Metric{bench.Time}
}

// check refuses what is wrong on any number of ranks.
func (t *test) check(a bench.Args) error {
	switch {
	case varyWindow.Get(a) && a.Given(windowSize):
		return errors.New("-V chooses the windows; leave out -W")
	case repeats.Get(a) > 0 && validation.Get(a) && rootRank.Get(a).rotates:
		return errors.New("with -u, -k rotate would time only some of the roots; leave out one of them")
	}
	_, err := t.series(a)
	return cmp.Or(err, checkBuffers(a))
}

// autoCache is the value of --off-cache that stands for the rank's share of the caches.
const autoCache = -1

func parseCache(text string) (int64, error) {
	const most = 1 << 40
	if text == "auto" {
		return autoCache, nil
	}
	size, err := number.Size(text)
	if err != nil || size < 1 || size > most {
		return 0, fmt.Errorf("%q is neither auto nor a size from 1 B to 1 TiB, such as 32MiB", text)
	}
	return size, nil
}

// rootChoice is a value of -k.
type rootChoice struct {
	rank    int
	rotates bool
}

func parseRoot(text string) (rootChoice, error) {
	lower := strings.ToLower(strings.TrimSpace(text))
	if lower == "rotate" {
		return rootChoice{rotates: true}, nil
	}
	digits, fixed := strings.CutPrefix(lower, "fixed:")
	rank, err := strconv.Atoi(digits)
	if !fixed || err != nil || rank < 0 {
		return rootChoice{}, fmt.Errorf("%q is neither fixed:RANK nor rotate", text)
	}
	return rootChoice{rank: rank}, nil
}
