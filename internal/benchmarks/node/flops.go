package node

import (
	"fmt"
	"slices"

	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/memory"
	"gobench/internal/results/record"
	"gobench/kernels"
	"gobench/kernels/compute"
)

var operation = bench.Choice(bench.Param{
	Name: "op", Default: "all", Choices: []string{"all", "fma", "add", "mul"}, Help: "the operation",
})

func flopsBenchmark() *measure.Benchmark {
	return onThreads(bench.Declaration{
		Name: "flops", Group: bench.Cores, Summary: "Peak rate of add, multiply and fused multiply-add, for each type and instruction set",
		Help: `Each thread works on independent chains in registers. With --isa auto there is a row for
every instruction set that all ranks have; go is scalar code. Every lane is checked.`,
		Params: bench.List(operation, dtype, measure.ISA, settle), Metrics: []bench.Metric{bench.Flops, bench.Time},
	}, measure.PerCore, runFlops)
}

func runFlops(s *setup) error {
	for _, isa := range []kernels.ISA{kernels.AVX512, kernels.AVX2, kernels.NEON, kernels.Go} {
		if s.run.All.Any(!slices.Contains(s.isas, isa)) {
			continue
		}
		for _, typeName := range chosen(s.run, dtype) {
			peak := measurePeak[float64]
			if typeName == "float32" {
				peak = measurePeak[float32]
			}
			for _, op := range chosen(s.run, operation) {
				res, err := peak(s, isa, op, op+"_"+typeName)
				if err != nil {
					return err
				}
				res.Params = record.Values{operation.Name: record.Text(op), dtype.Name: record.Text(typeName), measure.ISA.Name: record.Text(string(isa))}
				s.run.Emit(res)
			}
		}
	}
	return nil
}

// measurePeak times one operation. Every round changes every value, by a step that is a power of two: its
// products are exact, so that a fused multiply-add can be replayed without one.
func measurePeak[T compute.Float](s *setup, isa kernels.ISA, op, name string) (record.Result, error) {
	const rounds, step = 8192, 1. / 1024
	operand, flops, next := T(step), 1, func(v T) T { return v + step }
	switch op {
	case "mul":
		operand, next = 1+step, func(v T) T { return v * (1 + step) }
	case "fma":
		flops, next = 2, func(v T) T { return v + v*step }
	}
	loop, lanes := compute.Peak(isa, op, operand)
	block, stride, err := allocPerThread(s.run.All, s.team, int64(lanes*sizeOf[T]()), "use fewer threads")
	if err != nil {
		return record.Result{}, err
	}
	defer block.Free()
	first := make([]T, lanes)
	noise(first, s.run.Rank, 0, 0, 1)
	results := func(worker int) []T { return memory.View[T](block, worker*stride, lanes) }

	res := measureSeries(s.run.All, s.team, measure.Series{
		Name: name, Flops: float64(flops * lanes * rounds * s.team.Size()),
		Run: s.team.Each(func(worker, passes int) {
			for range passes {
				loop(results(worker), first, rounds)
			}
		}),
		Reset: func() { s.team.Do(func(worker int) { clear(results(worker)) }) },
		Check: func(int64) error {
			want := replay(first, rounds, next)
			return s.team.Try(func(worker int) error {
				for i, got := range results(worker) {
					if got != want[i] {
						return fmt.Errorf("lane %d of thread %d is %v, not %v", i, worker, got, want[i])
					}
				}
				return nil
			})
		},
	})
	res.Variant = s.run.All.ByType(string(isa))
	return res, nil
}

// replay returns the lanes after some rounds, without the kernel.
func replay[T compute.Float](first []T, rounds int, next func(T) T) []T {
	want := slices.Clone(first)
	for range rounds {
		for i, v := range want {
			want[i] = next(v)
		}
	}
	return want
}
