// Package gather measures the gather instruction, as the three programs of gather-bench do: on strided
// indices into an array or into three-dimensional items, and on the neighbour lists of a simulation.
package gather

import (
	"errors"
	"fmt"
	"slices"

	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/measure/gpu"
	"gobench/internal/measure/timed"
	"gobench/kernels"
)

// mostItems keeps the position of a padded item within a 32-bit index.
const mostItems = 1 << 29

// like returns a shared parameter with gather-bench's letter or another default.
func like(p *bench.Param, short, preset string) *bench.Param {
	own := *p
	own.Short, own.Default = short, preset
	return &own
}

var (
	stride = &bench.Param{
		Name: "stride", Short: "s", Kind: bench.Count, Default: "1", Max: 1<<31 - 1,
		Help: "items from one index to the next",
	}
	freq = like(bench.Freq, "f", "")
	line = &bench.Param{
		Name: "line", Short: "l", Kind: bench.Size, Min: 8, Max: 1 << 16,
		Help: "bytes in a cache line (default: the processor's)",
	}
	minElems = &bench.Param{Name: "min_elems", Kind: bench.Count, Min: 1, Max: mostItems, Help: "the first N of the sweep"}
	maxElems = &bench.Param{Name: "max_elems", Kind: bench.Count, Min: 1, Max: mostItems, Help: "the sweep stops before an N above this"}
	arrange  = &bench.Param{
		Name: "layout", Kind: bench.Choice, Default: "aos", Choices: []string{"aos", "soa"},
		Help: "an array of structures, or an array for each dimension",
	}
	padding      = &bench.Param{Name: "padding", Kind: bench.Switch, Help: "pad each structure from 3 elements to 4"}
	firstDimOnly = &bench.Param{Name: "first_dim_only", Kind: bench.Switch, Help: "gather x alone, not x, y and z"}
	access       = &bench.Param{
		Name: "variant", Kind: bench.Choice, Default: "auto", Choices: []string{"auto", "hw", "scalar"},
		Help: "the gather instruction, which auto takes where there is one, or scalar loads",
	}
	memTrace = &bench.Param{
		Name: "mem_trace", Kind: bench.Text,
		Help: "write the addresses that a pass reads to this file; {n} in its name gives a file for each N or list",
	}

	// onCore are the parameters that every benchmark has on the CPU.
	onCore = []*bench.Param{line, bench.ISA, access, memTrace, bench.Serial.Param(), bench.Pin, bench.MemNode}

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
	run              func(*bench.Run, layout) error
	table            bench.Table
}

var cpu = &backend{
	name:     gpu.Backend.Default,
	params:   append([]*bench.Param{like(timed.NTest, "", "20"), like(timed.TWarm, "", "20")}, onCore...),
	mdParams: []*bench.Param{padding, firstDimOnly},
	metrics:  []bench.Metric{cyclesPerElement, cyclesPerGather, bench.Time, bench.Bandwidth},
	check:    checkCore, run: runSweep, table: bench.Table{Head: printSweepHead, Row: printSweepRow},
}

// backends have the default first.
var backends = []*backend{cpu, onGPU}

// backendOf returns the default for a name that this build does not know, as in another's record.
func backendOf(name string) *backend {
	return backends[max(0, slices.IndexFunc(backends, func(b *backend) bool { return b.name == name }))]
}

var alone = bench.OneProcess("start it by itself, with --threads to load several cores")

const sweepHelp = `A pass loads item (i*stride) mod N for each i below N, and N grows by half from row
to row. The figures are means. All that the timed code loads is summed and checked.`

func init() {
	plain := sweepBenchmark("gather", "Cycles of the gather instruction on an array, by stride and size", 1)
	plain.Usage, plain.Words = "[STRIDE [GHZ [LINE]]]", positional
	bench.Register(plain, sweepBenchmark("gather_md", "Cycles to gather x, y and z of strided items, by layout and size", 3))
}

func sweepBenchmark(name, summary string, dims int) *bench.Benchmark {
	out := &bench.Benchmark{
		Name: name, Summary: summary, Help: sweepHelp, Join: alone, Check: checkSweep,
		Params: []*bench.Param{stride, freq, minElems, maxElems},
		Run:    func(r *bench.Run) error { return backendOf(r.Text(gpu.Backend)).run(r, layoutOf(r.Args, dims)) },
		Table:  byBackend,
	}
	if dims > 1 {
		out.Params = append(out.Params, arrange)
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
	out.Params = append(out.Params, gpu.Backend)
	return out
}

// positional reads the arguments of gather-bench's plain program.
func positional(words []string) ([]bench.Setting, error) {
	order := []*bench.Param{stride, freq, line}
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
	if a.Given(maxElems) && a.Int(minElems) > a.Int(maxElems) {
		return fmt.Errorf("--min-elems %d is above --max-elems %d", a.Int(minElems), a.Int(maxElems))
	}
	chosen := backendOf(a.Text(gpu.Backend))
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
	isa := kernels.ISA(a.Text(bench.ISA))
	switch bytes := a.Int(line); {
	case bytes&(bytes-1) != 0:
		return fmt.Errorf("--line %d is not a power of two", bytes)
	case a.On(padding) && a.Text(arrange) == "soa":
		return errors.New("--padding is for --layout aos; soa has no structures to pad")
	case a.Text(access) == "hw" && (isa == kernels.Go || isa == kernels.NEON):
		return fmt.Errorf("--isa %s has no gather instruction; use --variant scalar", isa)
	case a.Given(memTrace) && a.Text(memTrace) == "":
		return errors.New("--mem-trace needs the name of a file")
	}
	return nil
}
