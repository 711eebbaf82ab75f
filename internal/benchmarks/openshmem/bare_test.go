package openshmem

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"gobench/internal/bench"
	"gobench/internal/benchmarks/commsweep"
	"gobench/internal/benchmarks/osu"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/testkit/bareloop"
	"gobench/shmem"
)

// The benchmark "beside_bare" is for scripts/peers/shmem.sh. It takes each type of each test through its
// least size, where a cost shows most, and a large one. What the library cannot run is left out.
func besideBare() []*measure.Benchmark {
	only := bench.Text(bench.Param{Name: "only", Help: "a regular expression for the rows"})
	return []*measure.Benchmark{{
		Declaration: bench.Declaration{
			Name: "beside_bare", Params: bench.List(bareloop.Pairs, only),
		},
		Join: func(s job.Site, _ []bench.Args) (job.Job, error) { return job.JoinSHMEM(s, 32<<20, askLess) },
		Run: func(r *measure.Run) error {
			wanted, err := regexp.Compile(only.Get(r))
			if err != nil {
				return err
			}
			for _, name := range slices.Sorted(maps.Keys(tests)) {
				for _, p := range tests[name].barePlans() {
					row := fmt.Sprint(strings.TrimPrefix(name, "shmem_"), ":", p.benchtype, ":", p.Max)
					if p.contended {
						row += ":contended"
					} else if p.kind == collective && p.element == 4 {
						row += ":by4"
					}
					function, err := r.All.Job.(job.SHMEM).Function(p.routine, p.widthAt(p.Max))
					if err == nil && wanted.MatchString(row) {
						r.Must(p.runAll(r, func(e *pe) error { return e.besideBare(row, function) }))
					}
				}
			}
			return nil
		},
	}}
}

// barePlans each have one size, which for an atomic is its element.
func (t *test) barePlans() (plans []plan) {
	p, types := t.plan(2), t.types()
	sizes := []int64{int64(p.element), 64 << 10}
	switch {
	case t.kind == allAtomics: // its loops are those of the others
		return nil
	case t.kind == atomic:
		sizes = []int64{4, 8}
	case t.kind == barrier:
		sizes = sizes[:1]
	case t.strided():
		p.stride, sizes = 10, slices.Compact([]int64{1, sizes[0], 1 << 10})
	}
	if t.kind == collective { // its types share one loop
		types = []string{latency}
	}
	for _, p.benchtype = range types {
		for _, size := range sizes {
			p.Range = osu.Range{Min: size, Max: size}
			if t.kind == atomic {
				p.element = int(size)
			}
			plans = append(plans, p)
			switch other := p; {
			case t.kind == atomic:
				other.contended = true
				plans = append(plans, other)
			case t.kind == collective && !t.bytewise && size > 1:
				other.element = 4
				plans = append(plans, other)
			}
		}
	}
	return plans
}

func (e *pe) besideBare(row, function string) error {
	var op *shmem.Operation
	switch e.kind {
	case atomic:
		op = e.atomicOperation(e.routine, e.element)
		if e.contended {
			function += "_contended"
		}
	case barrier:
		op = e.barrierOperation()
	default:
		e.source.Fill(commsweep.Payload(e.Rank))
		op = e.sizedOperation(e.Max)
		if e.kind != collective {
			function += "_" + e.benchtype
		}
	}
	op.LeadIn = 0 // the bare loops have none, and a cold start on their side alone would hide a cost
	alternate := func(row, function string) {
		bareloop.Alternate(e.Run, row, e.loop(op), e.sampling().Batched, bareloop.Find(e.Run, function, e.source.ForLibrary(), e.dest.ForLibrary(), int(e.Max)))
	}
	alternate(row, function)
	if e.kind == overlap {
		op.Compute = time.Nanosecond
		alternate(row+":overlapped", "shmem_putmem_nbi_overlapped")
	}
	return nil
}
