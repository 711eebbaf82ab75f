package node

import (
	"fmt"
	"math"

	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/memory"
	"gobench/kernels"
	"gobench/kernels/compute"
)

var (
	rowCount  = bench.Count(bench.Param{Name: "rows", Default: "4096", Min: 1, Max: 1 << 30, Help: "rows on each rank"})
	rowLength = bench.Count(bench.Param{Name: "cols", Default: "4096", Min: 1, Max: longestSide, Help: "float32 elements in a row"})
)

// rowOperator maps each row of a matrix to one of another.
type rowOperator struct {
	name, summary string
	flops         int // for an element
	// loop makes one that does some rows. own is a row for each thread, which begins as the weights.
	loop func(isa kernels.ISA, nonTemporal bool, cols, pitch int) func(dst, x, own []float32, rows int)
	// exact sets want from the formula, in float64.
	exact func(want []float64, x, weight []float32)
}

const (
	rmsEpsilon   = 1e-5
	rowTolerance = 1e-5 // relative, for every element
)

var rowOperators = []rowOperator{{
	name: "softmax", summary: "exp(x) over the sum of exp(x)", flops: 5,
	loop: compute.Softmax,
	exact: func(want []float64, x, _ []float32) {
		sum := 0.0
		for i, v := range x {
			want[i] = math.Exp(float64(v))
			sum += want[i]
		}
		for i := range want {
			want[i] /= sum
		}
	},
}, {
	name: "rmsnorm", summary: "x times a weight, over the root mean square of x", flops: 4,
	loop: func(isa kernels.ISA, nonTemporal bool, cols, pitch int) func(dst, x, weight []float32, rows int) {
		return compute.RMSNorm(isa, nonTemporal, cols, pitch, rmsEpsilon)
	},
	exact: func(want []float64, x, weight []float32) {
		for i, v := range x {
			want[i] = float64(v)
		}
		root := math.Sqrt(dot(x, want)/float64(len(x)) + rmsEpsilon)
		for i := range want {
			want[i] *= float64(weight[i]) / root
		}
	},
}}

func rowBenchmarks() (all []*measure.Benchmark) {
	for _, op := range rowOperators {
		all = append(all, onThreads(bench.Declaration{
			Name: op.name, Group: bench.Cores, Summary: "Rate of " + op.summary + ", row by row in float32",
			Help:    fmt.Sprintf("Each rank has a matrix of its own, whose rows its threads share out. An element counts\n8 bytes and %d flops. Every element is checked against the formula in float64.", op.flops),
			Params:  bench.List(rowCount, rowLength, measure.Stores, measure.ISA, settle),
			Check:   measure.CheckVariant,
			Metrics: []bench.Metric{bench.Bandwidth, bench.Flops, bench.Time},
		}, measure.PerCore, op.run))
	}
	return all
}

func (op rowOperator) run(s *setup) error {
	s.run.Phase("filling the rows")
	rows, cols := int(rowCount.Get(s.run)), int(rowLength.Get(s.run))
	const perLine = lineBytes / 4
	pitch := roundUp(cols, perLine)
	apart := memory.Apart(4 * rows * pitch)
	ownBytes := roundUp(4*cols, 4096) // so that no thread's prefetcher takes another's lines
	block, err := alloc(s.run.All, int64(2*apart+s.team.Size()*ownBytes), "lower --rows or --cols")
	if err != nil {
		return err
	}
	defer block.Free()
	s.run.All.PlacePages(s.team, block, func(worker int) []int {
		from, _ := s.team.Part(worker, rows, 1)
		return []int{4 * from * pitch, apart + 4*from*pitch, 2*apart + worker*ownBytes}
	})
	dst, x := memory.View[float32](block, 0, rows*pitch), memory.View[float32](block, apart, rows*pitch)
	own := func(worker int) []float32 { return memory.View[float32](block, 2*apart+worker*ownBytes, cols) }
	s.team.Do(func(worker int) {
		noise(own(worker), s.run.Rank, 0, 0, 2)
		from, to := s.team.Part(worker, rows, 1)
		noise(x[from*pitch:to*pitch], s.run.Rank, 1, from*pitch, 4)
	})
	fillWithNaN(s, dst)
	s.run.All.CountHugePages()

	count := float64(rows * cols)
	run := func(v kernels.Variant) func(passes int) {
		loop := op.loop(v.ISA, v.NonTemporal, cols, pitch)
		return s.team.Each(func(worker, passes int) {
			from, to := s.team.Part(worker, rows, 1)
			for range passes {
				loop(dst[from*pitch:], x[from*pitch:], own(worker), to-from)
			}
		})
	}
	v := kernels.Variant{ISA: kernels.Go}
	if cols < perLine {
		s.run.Notef("rows of under %d elements run as scalar code with ordinary stores", perLine)
	} else {
		v, err = s.agreeOnVariant(int64(8*count), run)
		if err != nil {
			return err
		}
	}
	res := measureSeries(s.run.All, s.team, measure.Series{
		Name: op.name, Bytes: 8 * count, Flops: float64(op.flops) * count,
		Run:   run(v),
		Reset: func() { fillWithNaN(s, dst) },
		Check: func(int64) error {
			return s.team.Try(func(worker int) error {
				want := make([]float64, cols)
				for row, to := s.team.Part(worker, rows, 1); row < to; row++ {
					op.exact(want, x[row*pitch:][:cols], own(worker))
					for i, got := range dst[row*pitch:][:cols] {
						if !(math.Abs(float64(got)-want[i]) <= rowTolerance*math.Abs(want[i])) {
							return fmt.Errorf("element %d of row %d is %v, not %v", i, row, got, float32(want[i]))
						}
					}
				}
				return nil
			})
		},
	})
	res.Variant = s.run.All.ByType(v.String())
	s.describe(&res, 8*count)
	s.run.Emit(res)
	return nil
}
