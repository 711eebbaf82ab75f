package node

import (
	"errors"
	"fmt"
	"slices"

	"gobench/internal/base/fault"
	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/results/record"
	"gobench/kernels"
)

// mostElements keeps every count of bytes far from overflow.
const mostElements = 1 << 48

var (
	totalMemsize = bench.Parsed(bench.Param{
		Name: "total_memsize",
		Help: "all arrays of all ranks together: a bare number is KiB, or give a size such as 2GiB (default: 32 for each rank)",
	}, memsize)
	arraySize = bench.Count(bench.Param{
		Name: "array_size", Max: mostElements,
		Help: "elements in each array, over all ranks; unless 0, it overrides total_memsize",
	})
	repeat = bench.Count(bench.Param{Name: "repeat", Default: "0", Max: 1e9, Help: "passes in a sample; 0 takes 8e8 over the array size"})
	stride = bench.Count(bench.Param{Name: "stride", Default: "8", Min: 1, Max: 1e6, Help: "elements in a stanza"})
	jump   = bench.Count(bench.Param{Name: "jump", Default: "8", Max: 1e6, Help: "elements skipped after each stanza"})
)

// memsize returns the bytes that total_memsize means.
func memsize(text string) (int64, error) {
	kibibytes, err := number.Real(text)
	bytes := kibibytes * 1024
	if err != nil {
		exact, err := number.Size(text)
		if err != nil {
			return 0, err
		}
		bytes = float64(exact)
	}
	if bytes < 1 || bytes > 8*mostElements {
		return 0, fmt.Errorf("%q is not from 1 byte to %s", text, number.FormatSize(8*mostElements))
	}
	return int64(bytes), nil
}

// formula is what a memory kernel does to each element of arrays a, b and c.
type formula struct {
	arrays, words, flops int // words are loaded or stored
	kernel               kernels.Kernel
	x, y                 int // the arrays that the kernel reads; it writes a
	// after returns a, given the start values. It is nil for a sum.
	after func(a, b, c, passes float64) float64
}

var (
	triad = formula{3, 3, 2, kernels.Triad, 1, 2, func(_, b, c, _ float64) float64 { return b + scalar*c }}
	scale = formula{2, 2, 1, kernels.Scale, 1, 1, func(_, b, _, _ float64) float64 { return scalar * b }}
	axpy  = formula{2, 3, 2, kernels.Triad, 0, 1, func(a, b, _, passes float64) float64 { return a + passes*scalar*b }}
	sum   = formula{arrays: 1, words: 1, flops: 1}
)

const memoryHelp = `Threads and ranks share the arrays out. A pass that is too short to time is repeated
within the sample. Bytes are those loaded and stored; the read that an ordinary store
may cause is not counted. Every element is checked.`

func memoryBenchmarks() (all []*measure.Benchmark) {
	variants := bench.List(measure.Stores, measure.Streams, measure.Prefetch, measure.PrefetchDistance)
	for _, k := range []struct {
		name, summary string
		formula
		params []*bench.Param
	}{
		{"triad", "a = b + s*c", triad, variants},
		{"scale", "a = s*b", scale, variants},
		{"axpy", "a = a + s*b", axpy, variants},
		{"sum", "the total of an array", sum, variants[1:]},
		{"rtriad", "a = b + s*c, with a set number of passes in a sample", triad, append(bench.List(repeat), variants...)},
		{"striad", "a = b + s*c on stanzas with gaps between them", triad, bench.List(stride, jump)},
		{"staxpy", "a = a + s*b on stanzas with gaps between them", axpy, bench.List(stride, jump)},
	} {
		all = append(all, onThreads(bench.Declaration{
			Name: k.name, Summary: "Cache or memory bandwidth of " + k.summary, Help: memoryHelp,
			Params:  slices.Concat(bench.List(totalMemsize, arraySize, measure.PerRank), k.params, bench.List(measure.ISA, measure.TWarm)),
			Metrics: []bench.Metric{bench.Bandwidth, bench.Flops, bench.Time}, Check: checkMemory,
		}, measure.Serial, func(s *setup) error { return runMemory(s, k.name, k.formula, slices.Contains(k.params, repeat.Param)) }))
	}
	return all
}

func checkMemory(a bench.Args) error {
	if a.Given(measure.PerRank) && (a.Given(totalMemsize) || arraySize.Get(a) > 0) {
		return errors.New("give either --per-rank, or a total with --total-memsize or --array-size")
	}
	return measure.CheckKernelVariant(a)
}

// elements returns the length of each array over all ranks.
func elements(s *setup, f formula) int64 {
	switch {
	case s.run.Given(measure.PerRank):
		return measure.PerRank.Get(s.run) / 8 * int64(s.run.Size)
	case arraySize.Get(s.run) > 0:
		return arraySize.Get(s.run)
	case s.run.Given(totalMemsize):
		return totalMemsize.Get(s.run) / 8 / int64(f.arrays)
	}
	return 32 << 10 / 8 / int64(f.arrays) * int64(s.run.Size)
}

func runMemory(s *setup, name string, f formula, setRepeat bool) error {
	l := layout{formula: f, total: elements(s, f), stride: int(stride.Get(s.run)), jump: int(jump.Get(s.run))}
	if l.total/int64(l.period()) < int64(s.run.Size) {
		need := "an element"
		if l.stride > 0 {
			need = fmt.Sprintf("a stanza and its jump, %d elements", l.period())
		}
		return fault.Usagef("arrays of %s in all are too short for %s: each needs %s; raise --total-memsize or --array-size, or give --per-rank",
			number.Plural(int(l.total), "element"), number.Plural(s.run.Size, "rank"), need)
	}
	a, err := newArrays(s, l, "lower --total-memsize, --array-size or --per-rank")
	if err != nil {
		return err
	}
	defer a.block.Free()
	if each, cache := l.footprint()/int64(s.run.Size), s.team.CacheShare; each > cache && each < measure.CacheMultiple*cache {
		s.run.Warnf("%s", s.run.CacheWarningf("the %s that a rank touches may lie partly in cache; for memory bandwidth, make that %s or more",
			number.FormatSize(each), number.FormatSize(measure.CacheMultiple*cache)))
	}
	passes := int(repeat.Get(s.run))
	if setRepeat && passes == 0 {
		passes = int(max(1, 8e8/l.total))
	}
	res, err := a.measureBandwidth(name, passes)
	if err != nil {
		return err
	}
	res.Params = record.Values{arraySize.Name: record.Int(l.total)}
	s.run.Emit(res)
	return nil
}
