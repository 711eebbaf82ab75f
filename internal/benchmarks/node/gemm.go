package node

import (
	"cmp"
	"fmt"
	"math"

	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/memory"
	"gobench/internal/results/record"
	"gobench/kernels/compute"
)

const longestSide = 1 << 24

var (
	gemmN = bench.Count(bench.Param{Name: "n", Default: "2048", Min: 1, Max: longestSide, Help: "columns of B and C"})
	gemmM = bench.Count(bench.Param{Name: "m", Min: 1, Max: longestSide, Help: "rows of A and C (default: n)"})
	gemmK = bench.Count(bench.Param{Name: "k", Min: 1, Max: longestSide, Help: "columns of A and rows of B (default: n)"})
)

func gemmBenchmark() *measure.Benchmark {
	return onThreads(bench.Declaration{
		Name: "gemm", Group: bench.Cores, Summary: "Rate of the dense matrix product C = A*B",
		Help: `Each rank multiplies random matrices of its own, and its threads share C out. A pass
includes the packing of A and B, and counts 2*m*n*k flops. Every row of C is checked.`,
		Params:  bench.List(gemmN, gemmM, gemmK, dtype, measure.ISA, settle),
		Metrics: []bench.Metric{bench.Flops, bench.Time},
	}, measure.PerCore, func(s *setup) (err error) {
		if dtype.Get(s.run) != "float32" {
			err = runGemm[float64](s, "float64")
		}
		if err == nil && dtype.Get(s.run) != "float64" {
			err = runGemm[float32](s, "float32")
		}
		return err
	})
}

// product is C = A*B, stored by rows.
type product[T compute.Float] struct {
	*setup
	m, n, k int
	c, a, b []T
}

// plan returns the multiplication for a piece of C, or nil if it is empty.
func (p *product[T]) plan(c piece) *compute.Gemm[T] {
	if c.rows == 0 || c.cols == 0 {
		return nil
	}
	return new(compute.NewGemm[T](p.isas[0], c.rows, c.cols, p.k, p.blockingCache()))
}

func runGemm[T compute.Float](s *setup, typeName string) error {
	s.run.Phase("filling the matrices")
	n := gemmN.Get(s.run)
	p := &product[T]{setup: s, m: int(cmp.Or(gemmM.Get(s.run), n)), n: int(n), k: int(cmp.Or(gemmK.Get(s.run), n))}
	pieces, scratchLength := divide(s.team.Size(), p.m, p.n, lineBytes/sizeOf[T]()), 0
	for _, mine := range pieces {
		if g := p.plan(mine); g != nil {
			scratchLength = max(scratchLength, g.Scratch())
		}
	}
	// One block holds C, A, B and each thread's scratch, so that all of it is compared with the limits.
	offsets := []int{0}
	for _, length := range []int{p.m * p.n, p.m * p.k, p.k * p.n} {
		offsets = append(offsets, offsets[len(offsets)-1]+roundUp(length*sizeOf[T](), memory.Alignment))
	}
	stride := roundUp(scratchLength*sizeOf[T](), memory.Alignment)
	block, err := alloc(s.run.All, int64(offsets[3]+stride*s.team.Size()), "lower --n, --m or --k")
	if err != nil {
		return err
	}
	defer block.Free()
	p.c, p.a, p.b = memory.View[T](block, 0, p.m*p.n), memory.View[T](block, offsets[1], p.m*p.k), memory.View[T](block, offsets[2], p.k*p.n)
	s.run.All.PlacePages(s.team, block, func(worker int) (starts []int) {
		for array, data := range [][]T{p.c, p.a, p.b} {
			from, _ := s.team.Part(worker, len(data), 1)
			starts = append(starts, offsets[array]+from*sizeOf[T]())
		}
		return append(starts, offsets[3]+worker*stride)
	})

	passes := make([]func(), s.team.Size())
	s.team.Do(func(worker int) {
		for array, data := range [][]T{p.c, p.a, p.b} {
			from, to := s.team.Part(worker, len(data), 1)
			noise(data[from:to], s.run.Rank, array, from, 1)
		}
		if g := p.plan(pieces[worker]); g != nil {
			top, left := pieces[worker].top, pieces[worker].left
			scratch := memory.View[T](block, offsets[3]+worker*stride, scratchLength)
			a, b := compute.Matrix[T]{Data: p.a[top*p.k:], Pitch: p.k}, compute.Matrix[T]{Data: p.b[left:], Pitch: p.n}
			c := compute.Matrix[T]{Data: p.c[top*p.n+left:], Pitch: p.n}
			passes[worker] = func() { g.Run(c, a, b, scratch) }
		}
	})
	s.run.All.CountHugePages()

	res := measureSeries(s.run.All, s.team, measure.Series{
		Name: "gemm_" + typeName, Flops: 2 * float64(p.m) * float64(p.n) * float64(p.k),
		Run: s.team.Each(func(worker, count int) {
			for i := 0; i < count && passes[worker] != nil; i++ {
				passes[worker]()
			}
		}),
		Reset: func() { fillWithNaN(s, p.c) }, Check: func(int64) error { return p.check() },
	})
	res.Params = record.Values{gemmM.Name: record.Int(p.m), gemmK.Name: record.Int(p.k), dtype.Name: record.Text(typeName)}
	res.Variant = s.run.All.ByType(string(s.isas[0]))
	s.describe(&res, float64((len(p.a)+len(p.b)+len(p.c))*sizeOf[T]()))
	s.run.Emit(res)
	return nil
}

// fillWithNaN fills a kernel's output with NaN, so that whatever it fails to write shows.
func fillWithNaN[T compute.Float](s *setup, data []T) {
	s.team.Do(func(worker int) {
		from, to := s.team.Part(worker, len(data), 1)
		for i := from; i < to; i++ {
			data[i] = T(math.NaN())
		}
	})
}

func dot[T compute.Float](row []T, weights []float64) (sum float64) {
	for i, w := range weights {
		sum += float64(row[i]) * w
	}
	return sum
}

// check compares C*w with A*(B*w) for random weights w from 1 to 2, which is Freivalds' test.
func (p *product[T]) check() error {
	w, bw := make([]float64, p.n), make([]float64, p.k)
	noise(w, p.run.Rank, 3, 0, 0.5)
	for i := range w {
		w[i] += 1.5
	}
	p.team.Do(func(worker int) {
		for i, to := p.team.Part(worker, p.k, 1); i < to; i++ {
			bw[i] = dot(p.b[i*p.n:], w)
		}
	})
	// Rounding errors add up like a random walk. An element takes k of them, on sums of about sqrt(k),
	// and a row takes n elements. The second term is for the rounding of this check.
	n, k, unit := float64(p.n), float64(p.k), map[int]float64{4: 0x1p-24, 8: 0x1p-53}[sizeOf[T]()]
	tolerance := 8*unit*(k+8)*math.Sqrt(n) + 1e-14*math.Pow(n+k, 1.5)
	return p.team.Try(func(worker int) error {
		for i, to := p.team.Part(worker, p.m, 1); i < to; i++ {
			if got, want := dot(p.c[i*p.n:], w), dot(p.a[i*p.k:], bw); !(math.Abs(got-want) <= tolerance) {
				return fmt.Errorf("the weighted sum of row %d of C is %v, not %v", i, got, want)
			}
		}
		return nil
	})
}
