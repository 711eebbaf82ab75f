package node

import (
	"cmp"
	"fmt"
	"math"

	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/platform/memory"
	"gobench/internal/results/record"
	"gobench/kernels"
	"gobench/kernels/compute"
)

var (
	dimensions = bench.Count(bench.Param{Name: "dims", Default: "2", Min: 2, Max: 3, Help: "2 for five points, or 3 for seven"})
	gridEdge   = bench.Count(bench.Param{Name: "n", Min: 1, Max: 1 << 24, Help: "points along each edge of a rank's block (default: a grid of 4 times L2 and L3 together)"})
)

// longestCube keeps a layer within what one MPI call can send.
const longestCube = 40_000

func stencilBenchmark() *measure.Benchmark {
	return onThreads(bench.Declaration{
		Name: "stencil", Group: bench.Cores, Summary: "Jacobi sweeps on a 2-D or 3-D grid, with a halo exchange between ranks",
		Help: `Each rank has a square or cube of n points an edge, and the ranks' blocks are stacked.
A pass exchanges the halos and sets every point to the mean of itself and its neighbours.
A point counts 16 bytes. Every point is checked against the exact solution.`,
		Params:  bench.List(dimensions, gridEdge, measure.Stores, measure.ISA, settle),
		Metrics: []bench.Metric{bench.Bandwidth, bench.Flops, bench.Time},
		Check: func(a bench.Args) error {
			if dimensions.Get(a) == 3 && gridEdge.Get(a) > longestCube {
				return fault.Usagef("--n: %d is too large in three dimensions; the limit is %d", gridEdge.Get(a), longestCube)
			}
			return measure.CheckVariant(a)
		},
	}, measure.PerCore, runStencil)
}

// grid is a rank's block, twice. It has n layers, each a row in 2-D and a plane in 3-D, and a border of
// one point all round that holds the boundary or a neighbour's halo.
type grid struct {
	*setup
	dims, n      int
	pitch, layer int // elements from one row and one layer to the next
	from, to     []float64
}

// lead elements lie before the first row, so that each row's first inner point begins a line.
const lead = lineBytes/8 - 1

func runStencil(s *setup) error {
	g := &grid{setup: s, dims: int(dimensions.Get(s.run)), n: int(gridEdge.Get(s.run))}
	if !s.run.Given(gridEdge) {
		g.n = roundUp(int(math.Pow(float64(s.run.All.BeyondCache()/8), 1/float64(g.dims)))+1, 8)
	}
	g.pitch = roundUp(g.n+2, lineBytes/8)
	g.layer = g.pitch * g.rows()
	s.run.Phase("filling the grid")
	length := lead + (g.n+2)*g.layer
	apart := memory.Apart(8 * length)
	block, err := alloc(s.run.All, 2*int64(apart), "lower --n")
	if err != nil {
		return err
	}
	defer block.Free()
	pieces := g.pieces()
	s.run.All.PlacePages(s.team, block, func(worker int) (starts []int) {
		for _, mine := range pieces[worker] {
			for z := mine.top; z < mine.top+mine.rows; z++ {
				at := 8 * (lead + (z+1)*g.layer + mine.left*g.pitch)
				starts = append(starts, at, apart+at)
			}
		}
		return starts
	})
	g.from, g.to = memory.View[float64](block, 0, length), memory.View[float64](block, apart, length)
	g.reset()
	s.run.All.CountHugePages()

	points := math.Pow(float64(g.n), float64(g.dims))
	v, err := s.agreeOnVariant(int64(16*points), g.sweeps)
	if err != nil {
		return err
	}
	sweeps := g.sweeps(v)
	res := measureSeries(s.run.All, s.team, measure.Series{
		Name: fmt.Sprintf("jacobi_%dd", g.dims), Bytes: 16 * points, Flops: float64(2*g.dims+1) * points, Run: sweeps, Reset: g.reset,
		Check: func(passes int64) error {
			timedWrong := g.check(passes)
			// A small grid may have come to rest, where a sweep that does nothing is as good as any.
			g.reset()
			sweeps(2)
			return cmp.Or(timedWrong, g.check(2))
		},
	})
	res.Params = record.Values{gridEdge.Name: record.Int(g.n)}
	res.Variant = s.run.All.ByType(v.String())
	s.describe(&res, 16*points)
	s.run.Emit(res)
	return nil
}

// rows is the number in a layer, with the border.
func (g *grid) rows() int {
	if g.dims == 2 {
		return 1
	}
	return g.n + 2
}

// pieces gives each thread some layers and, in 3-D, some rows of each. With whole planes, many threads would
// have unequal shares, and spend much of their time on their neighbours' planes.
func (g *grid) pieces() [][]piece {
	return divideExactly(g.team.Size(), g.n, map[int]int{2: 1, 3: g.n}[g.dims])
}

// sweeps returns a Series.Run for a variant.
func (g *grid) sweeps(v kernels.Variant) func(passes int) {
	// A tile of three layers that are read and one that is written takes half of the cache.
	tile := g.blockingCache() / 2 / 4 / lineBytes * 8
	width, height := min(g.n, tile), max(1, tile/g.n)
	jacobi := compute.Jacobi(v.ISA, v.NonTemporal, g.pitch, (g.dims-2)*g.layer)
	pieces := g.pieces()
	sweepPiece := func(mine piece) {
		for x := 0; x < g.n; x += width {
			at, n := lead+g.layer+1+x, min(width, g.n-x)
			if g.dims == 2 {
				jacobi(g.to, g.from, at+mine.top*g.layer, n, mine.rows)
				continue
			}
			for y, end := mine.left, mine.left+mine.cols; y < end; y += height {
				for z := mine.top; z < mine.top+mine.rows; z++ {
					jacobi(g.to, g.from, at+z*g.layer+(y+1)*g.pitch, n, min(height, end-y))
				}
			}
		}
	}
	sweep := func(worker int) {
		for _, mine := range pieces[worker] {
			sweepPiece(mine)
		}
	}
	return func(passes int) {
		for range passes {
			exchange(g)
			g.team.Do(sweep)
			g.from, g.to = g.to, g.from
		}
	}
}

// exchange sends the outermost layers to the ranks above and below, into their borders.
func (g *grid) exchange() {
	if g.run.Size == 1 {
		return
	}
	below, above := g.run.Rank-1, g.run.Rank+1
	if above == g.run.Size {
		above = -1
	}
	layer := func(z int) []float64 { return g.from[lead+z*g.layer:][:g.layer] }
	mpi := g.run.All.Job.(job.MPI)
	g.run.Must(mpi.Sendrecv(layer(g.n), above, layer(0), below))
	g.run.Must(mpi.Sendrecv(layer(1), below, layer(g.n+1), above))
}
