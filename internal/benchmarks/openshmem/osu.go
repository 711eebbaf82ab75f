package openshmem

import (
	"errors"
	"fmt"

	"gobench/internal/bench"
	"gobench/internal/benchmarks/commsweep"
	"gobench/internal/benchmarks/osu"
	"gobench/internal/measure"
	"gobench/internal/results/record"
	"gobench/shmem"
)

// OSU's flags. Its programs for pairs take none, but -m, -i and -x work there too.
var (
	iterations = ntimes.With(func(p *bench.Param) { p.Name, p.Short = "iterations", "i" })
	memLimit   = bench.Size(bench.Param{Name: "mem_limit", Short: "M", Min: 1, Help: "skip message sizes that need a larger destination buffer than this"})
)

func aliases() (all []*measure.Benchmark) {
	for alias, name := range map[string]string{
		"put": "putmem", "get": "getmem", "put_nb": "putmem_nbi", "get_nb": "getmem_nbi",
		"put_mr": "put_mr", "put_mr_nb": "put_nbi_mr", "get_mr_nb": "get_nbi_mr", "put_overlap": "put_overlap", "atomics": "atomics",
		"barrier": "barrier_all", "broadcast": "broadcast", "collect": "collect", "fcollect": "fcollect", "reduce": "reduce",
	} {
		t := tests["shmem_"+name]
		b := t.benchmark(t.readOSU)
		b.Name, b.AliasOf, b.Layouts = "osu_oshm_"+alias, t.name, []string{osu.Layout, "table"}
		b.Usage, b.Words = "[heap]", heapOnly
		switch t.kind {
		case transfer, messageRate, overlap:
			b.Params = bench.List(osu.MessageSize)
		case collective:
			b.Params = bench.List(osu.MessageSize, full, memLimit)
		case barrier:
			b.Params = bench.List(full)
		}
		b.Params = append(b.Params, iterations.Param, warmup.Param, measure.Pin.Param)
		all = append(all, b)
	}
	return all
}

func heapOnly(words []string) ([]bench.Setting, error) {
	switch {
	case len(words) == 0, len(words) == 1 && words[0] == "heap":
		return nil, nil
	case len(words) == 1 && words[0] == "global":
		return nil, errors.New("global is not supported, as all buffers are in the symmetric heap; give heap")
	}
	return nil, fmt.Errorf("unexpected argument %q; the only one is heap", words[len(words)-1])
}

// readOSU turns OSU's flags into a plan, with OSU's sizes, elements and type of test.
func (t *test) readOSU(a bench.Args, pes int) (plan, error) {
	p := t.plan(pes)
	p.readWarmup(a)
	p.count, p.benchtype = iterations.Get(a), latency
	switch t.kind {
	case transfer, overlap:
		p.Range = osu.Range{Min: 1, Max: 1 << 20}
	case messageRate:
		p.Range, p.benchtype, p.window = osu.Range{Min: 1, Max: 4 << 20}, bw, 500
	case collective:
		p.Range, p.element = osu.Range{Min: 4, Max: 1 << 20}, 4
	}
	if a.Given(osu.MessageSize) {
		p.Range = osu.MessageSize.Get(a).Or(p.Range)
		if p.Min < 1 || p.Max > largest {
			return p, fmt.Errorf("-m: sizes go from 1 to the limit of %d", largest)
		}
	}
	if a.Given(memLimit) {
		_, blocks := p.blocksAt(p.Max)
		if most := memLimit.Get(a) / blocks; most < p.Min {
			return p, fmt.Errorf("-M %d has no room for the least size, %d", memLimit.Get(a), p.Min)
		} else if most < p.Max {
			p.Max, p.notes = most, []string{fmt.Sprintf("-M leaves out sizes above %d", most)}
		}
	}
	return p, nil
}

func (t *test) osuTitle(first *record.Result) string {
	var what string
	switch asked := first.Params[benchtype.Name].String(); {
	case t.kind >= atomic:
		return "OpenSHMEM Atomic Operation Rate Test"
	case t.kind == messageRate:
		what = " Message Rate"
	case t.kind == overlap:
	case t.kind != transfer:
		what = " Latency"
	case asked == bw:
		what = " Bandwidth"
	case asked == bibw:
		what = " Bi-Directional Bandwidth"
	case t.routine == shmem.GetNBI: // OSU has one title for both
		return "OpenSHMEM Get Test"
	}
	return "OpenSHMEM " + t.title + what + " Test"
}

// osuAtomicNames are by a result's case. OSU keeps the names of OpenSHMEM 1.3.
var osuAtomicNames = map[string]string{
	"atomic_fetch_add": "fadd", "atomic_fetch_inc": "finc", "atomic_add": "add", "atomic_inc": "inc", "atomic_compare_swap": "cswap",
	"atomic_swap": "swap", "atomic_set": "set", "atomic_fetch": "fetch", "atomic_fetch_nbi": "fetch_nbi",
	"atomic_and": "and", "atomic_or": "or", "atomic_xor": "xor", "atomic_fetch_and": "fand", "atomic_fetch_or": "for", "atomic_fetch_xor": "fxor",
}

func (t *test) osuColumns(row *record.Result) []osu.Column {
	time, size := row.Metrics[bench.Time.Name], osu.Size(row.Params["size"].Int())
	switch {
	case t.kind >= atomic:
		prefix := map[string]string{"4": "shmem_int_", "8": "shmem_longlong_"}[row.Params[element.Name].String()]
		return []osu.Column{
			{Heading: "Operation", Text: prefix + osuAtomicNames[row.Case], Width: -20},
			osu.Figure("Million ops/s", row.Metrics[bench.MessageRate.Name].Value/1e6), osu.Microseconds("Latency (us)", time.Value),
		}
	case t.kind == messageRate:
		return []osu.Column{size, osu.Figure("Messages/s", row.Metrics[bench.MessageRate.Name].Value)}
	case t.kind == overlap:
		return []osu.Column{
			size, osu.TimeOf(row, "Compute(us)", osu.ComputeTime), osu.TimeOf(row, "Coll. Init(us)", osu.InitTime), osu.TimeOf(row, "MPI_Wait(us)", osu.WaitTime),
			osu.TimeOf(row, "Pure Comm.(us)", bench.Time), osu.Figure("Overlap(%)", row.Metrics[osu.Overlap.Name].Value),
		}
	case t.kind == transfer && row.Params[benchtype.Name].String() == latency:
		return []osu.Column{size, osu.Microseconds("Latency (us)", time.Value)}
	case t.kind == transfer:
		return []osu.Column{size, osu.Megabytes("Bandwidth (MB/s)", row.Metrics[bench.Bandwidth.Name].Value)}
	}
	columns := []osu.Column{size, osu.Microseconds("Avg Latency(us)", time.Value)}
	if row.Params[full.Name].Bool() {
		columns = append(columns, osu.Microseconds("Min Latency(us)", time.Ranks.Min), osu.Microseconds("Max Latency(us)", time.Ranks.Max),
			osu.Iterations(row.Info[commsweep.InfoIterations].Int()))
	}
	if t.kind == barrier {
		return columns[1:]
	}
	return columns
}
