// Package gather measures the gather instruction, as the three programs of gather-bench do: on strided
// indices into an array or into three-dimensional items, and on the neighbour lists of a simulation.
package gather

import (
	"errors"
	"fmt"
	"slices"

	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/measure/gpu"
	"gobench/kernels"
)

// mostItems keeps the position of a padded item within a 32-bit index.
const mostItems = 1 << 29

// like returns a shared parameter with gather-bench's letter or another default.
func like[T int64 | float64](p bench.Typed[T], short, preset string) bench.Typed[T] {
	return p.With(func(p *bench.Param) { p.Short, p.Default = short, preset })
}

var (
	stride = bench.Count(bench.Param{
		Name: "stride", Short: "s", Default: "1", Max: 1<<31 - 1,
		Help: "items from one index to the next",
	})
	freq = like(measure.Freq, "f", "")
	line = bench.Size(bench.Param{
		Name: "line", Short: "l", Min: 8, Max: 1 << 16,
		Help: "bytes in a cache line (default: the processor's)",
	})
	minElems = bench.Count(bench.Param{Name: "min_elems", Min: 1, Max: mostItems, Help: "the first N of the sweep"})
	maxElems = bench.Count(bench.Param{Name: "max_elems", Min: 1, Max: mostItems, Help: "the sweep stops before an N above this"})
	arrange  = bench.Choice(bench.Param{
		Name: "layout", Default: "aos", Choices: []string{"aos", "soa"},
		Help: "an array of structures, or an array for each dimension",
	})
	padding      = bench.Switch(bench.Param{Name: "padding", Help: "pad each structure from 3 elements to 4"})
	firstDimOnly = bench.Switch(bench.Param{Name: "first_dim_only", Help: "gather x alone, not x, y and z"})
	access       = bench.Choice(bench.Param{
		Name: "variant", Default: "auto", Choices: []string{"auto", "hw", "scalar"},
		Help: "the gather instruction, which auto takes where there is one, or scalar loads",
	})
	memTrace = bench.Text(bench.Param{
		Name: "mem_trace",
		Help: "write the addresses that a pass reads to this file; {n} in its name gives a file for each N or list",
	})

	// onCore are the parameters that every benchmark has on the CPU.
	onCore = bench.List(line, measure.ISA, access, memTrace, measure.Serial.Param(), measure.Pin, measure.MemNode)

	cyclesPerGather  = bench.Metric{Name: "cycles_per_gather", Unit: "cycle", Better: bench.Lower}
	cyclesPerElement = bench.Metric{Name: "cycles_per_element", Unit: "cycle", Better: bench.Lower}
)

// backend is a kind of processor that gather and gather_md run on.
type backend struct {
	name string
	// params are refused with any other back end. mdParams are those that only gather_md has.
	params, mdParams []*bench.Param
	metrics          []bench.Metric
	check            func(bench.Args) error // may be nil
	run              func(*measure.Run, layout) error
	table            bench.Table
}

var cpu = &backend{
	name:     gpu.Backend.Default,
	params:   append(bench.List(like(measure.NTest, "", "20"), like(measure.TWarm, "", "20")), onCore...),
	mdParams: bench.List(padding, firstDimOnly),
	metrics:  []bench.Metric{cyclesPerElement, cyclesPerGather, bench.Time, bench.Bandwidth},
	check:    checkCore, run: runSweep, table: bench.Table{Head: printSweepHead, Row: printSweepRow},
}

// backends have the default first.
var backends = []*backend{cpu, onGPU}

// backendOf returns the default for a name that this build does not know, as in another's record.
func backendOf(name string) *backend {
	return backends[max(0, slices.IndexFunc(backends, func(b *backend) bool { return b.name == name }))]
}

var alone = measure.OneProcess("start it by itself, with --threads to load several cores")

const sweepHelp = `A pass loads item (i*stride) mod N for each i below N, and N grows by half from row
to row. The figures are means. All that the timed code loads is summed and checked.`

// Benchmarks returns the gathers.
func Benchmarks() []*measure.Benchmark {
	plain := sweepBenchmark("gather", "Cycles of the gather instruction on an array, by stride and size", 1)
	plain.Usage, plain.Words = "[STRIDE [GHZ [LINE]]]", positional
	return []*measure.Benchmark{plain, sweepBenchmark("gather_md", "Cycles to gather x, y and z of strided items, by layout and size", 3), traceBenchmark()}
}

func sweepBenchmark(name, summary string, dims int) *measure.Benchmark {
	out := &measure.Benchmark{
		Declaration: bench.Declaration{
			Name: name, Summary: summary, Help: sweepHelp, Check: checkSweep,
			Params: bench.List(stride, freq, minElems, maxElems),
			Axes:   []string{"elements"},
			Table:  byBackend,
		},
		Join: alone,
		Run:  func(r *measure.Run) error { return backendOf(gpu.Backend.Get(r)).run(r, layoutOf(r.Args, dims)) },
	}
	if dims > 1 {
		out.Params = append(out.Params, arrange.Param)
	}
	for _, b := range backends {
		if dims > 1 {
			out.Params = append(out.Params, b.mdParams...)
		}
		out.Params = append(out.Params, b.params...)
		for _, m := range b.metrics {
			if !slices.Contains(out.Metrics, m) {
				out.Metrics = append(out.Metrics, m)
			}
		}
	}
	out.Params = append(out.Params, gpu.Backend.Param)
	return out
}

// positional reads the arguments of gather-bench's plain program.
func positional(words []string) ([]bench.Setting, error) {
	order := bench.List(stride, freq, line)
	if len(words) > len(order) {
		return nil, fault.Usagef("unexpected argument %q after the stride, the frequency and the line size", words[len(order)])
	}
	var settings []bench.Setting
	for i, word := range words {
		settings = append(settings, bench.Setting{Name: order[i].Name, Text: word})
	}
	return settings, nil
}

func checkSweep(a bench.Args) error {
	if a.Given(maxElems) && minElems.Get(a) > maxElems.Get(a) {
		return fmt.Errorf("--min-elems %d is above --max-elems %d", minElems.Get(a), maxElems.Get(a))
	}
	chosen := backendOf(gpu.Backend.Get(a))
	for _, b := range backends {
		for _, p := range slices.Concat(b.params, b.mdParams) {
			if b != chosen && a.Given(p) {
				return fmt.Errorf("--%s is for --backend %s", bench.Flag(p.Name), b.name)
			}
		}
	}
	if chosen.check == nil {
		return nil
	}
	return chosen.check(a)
}

func checkCore(a bench.Args) error {
	isa := kernels.ISA(measure.ISA.Get(a))
	switch bytes := line.Get(a); {
	case bytes&(bytes-1) != 0:
		return fmt.Errorf("--line %d is not a power of two", bytes)
	case padding.Get(a) && arrange.Get(a) == "soa":
		return errors.New("--padding is for --layout aos; soa has no structures to pad")
	case access.Get(a) == "hw" && (isa == kernels.Go || isa == kernels.NEON):
		return fmt.Errorf("--isa %s has no gather instruction; use --variant scalar", isa)
	case a.Given(memTrace) && memTrace.Get(a) == "":
		return errors.New("--mem-trace needs the name of a file")
	}
	return nil
}
