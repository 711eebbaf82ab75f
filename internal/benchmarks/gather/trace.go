package gather

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/benchmarks/gather/mdtrace"
	"gobench/internal/measure"
)

var (
	tracePrefix = bench.Text(bench.Param{
		Name: "trace", Short: "t",
		Help: "replay MD-Bench's files PREFIX_0.out, PREFIX_20.out and so on",
	})
	generate = bench.Count(bench.Param{
		Name: "generate", Min: 1, Max: mdtrace.MostLatticeAtoms,
		Help: "in place of a trace, the lists of a crystal of this many atoms, with 78 neighbours each",
	})
	timesteps = bench.Count(bench.Param{
		Name: "timesteps", Short: "n", Default: "200", Max: 1e7,
		Help: "the last step; step 0 runs too",
	})
	reneigh = bench.Count(bench.Param{
		Name: "reneigh", Short: "r", Default: "20", Min: 1, Max: 1 << 31,
		Help: "steps from one file to the next",
	})

	// The counts are over all steps.
	neighbours       = bench.Metric{Name: "neighbours", Unit: "count"}
	vectorIterations = bench.Metric{Name: "vector_iterations", Unit: "count"}
)

func traceBenchmark() *measure.Benchmark {
	return &measure.Benchmark{
		Declaration: bench.Declaration{
			Name: "gather_trace", Summary: "Cycles to gather the neighbours of atoms, from MD-Bench's lists or a lattice",
			Help: `For each local atom a step loads its position, gathers those of its neighbours and
adds to its force. The figures are means over all steps, each of which is checked.`,
			Params:  slices.Concat(bench.List(tracePrefix, generate, timesteps, reneigh, freq, arrange, padding, firstDimOnly), onCore),
			Metrics: []bench.Metric{cyclesPerElement, cyclesPerGather, bench.Time, neighbours, vectorIterations},
			Check:   checkTrace, Table: bench.Table{Head: printTraceHead, Row: printTraceRow},
		},
		Join: alone,
		Run:  runTrace,
	}
}

func checkTrace(a bench.Args) error {
	switch {
	case a.Given(tracePrefix) && a.Given(generate):
		return errors.New("give either --trace or --generate, not both")
	case a.Given(reneigh) && a.Given(generate):
		return errors.New("--reneigh is for --trace; the list of --generate never changes")
	case tracePrefix.Get(a) == "" && !a.Given(generate):
		return errors.New("give --trace PREFIX to replay files, or --generate ATOMS to run without any")
	}
	return checkCore(a)
}

func runTrace(r *measure.Run) error {
	last, every := int(timesteps.Get(r)), int(reneigh.Get(r))
	addresses := &addressFile{pattern: memTrace.Get(r)}
	defer addresses.discard()
	var lists []mdtrace.List
	var err error
	if r.Given(generate) {
		lists, every = []mdtrace.List{mdtrace.Lattice(int(generate.Get(r)))}, last+1
	} else {
		r.Phase("reading the trace")
		lists, err = mdtrace.Open(tracePrefix.Get(r), last, every, r.Progress)
		if err != nil {
			return err
		}
	}
	if err := refuseOverwrite(lists, every, addresses); err != nil {
		return err
	}
	c, err := onCPU(r, layoutOf(r.Args, 3))
	if err != nil {
		return err
	}
	defer c.threads.Stop()
	p, err := newReplay(c, lists)
	if err != nil {
		return err
	}
	defer p.block.Free()
	for i, l := range lists {
		if err := p.load(l); err != nil {
			return err
		}
		if i == 0 {
			if err := p.tryStep(); err != nil {
				return fault.With(fault.Invalid, fmt.Errorf("data check failed before timing: %w", err))
			}
		}
		if err := addresses.write(c, i*every, p.trace); err != nil {
			return err
		}
		p.take(min(every, last+1-i*every))
	}
	r.Emit(p.result())
	return addresses.commit()
}

// refuseOverwrite refuses a --mem-trace that would write over the trace.
func refuseOverwrite(lists []mdtrace.List, every int, addresses *addressFile) error {
	for i, l := range lists {
		// Either is nil where there is no such file, and then equals nothing.
		in, _ := os.Stat(l.Path)
		out, _ := os.Stat(addresses.name(i * every))
		if os.SameFile(in, out) {
			return fault.Usagef("--mem-trace would write over %s, which is part of the trace", l.Path)
		}
	}
	return nil
}
