package node

import (
	"math"
	"os"
	"slices"
	"strconv"

	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/memory"
	"gobench/internal/results/record"
)

// SPOIL makes the samples faulty: "idle" runs no pass and "short" leaves one out. "nudge" and "nan"
// change the SPOIL_AT-th eight bytes of the kernel's memory after each sample.
// SPOIL_RANK and SPOIL_CASE confine the fault. With "stale", each halo of two ranks arrives only once.
func init() {
	defer makeUpTimes()
	how, only := os.Getenv("SPOIL"), os.Getenv("SPOIL_CASE")
	rank, _ := strconv.Atoi(os.Getenv("SPOIL_RANK"))
	at, _ := strconv.Atoi(os.Getenv("SPOIL_AT"))
	if how == "" {
		return
	}
	if how == "stale" {
		exchange = func(g *grid) {
			if halo := (1 - g.run.Rank) * (g.n + 1); math.IsNaN(g.from[lead+halo*g.layer+1]) {
				g.exchange()
			}
		}
		return
	}
	var blocks []*memory.Block
	alloc = func(ranks measure.AllRanks, bytes int64, advice string) (*memory.Block, error) {
		block, err := ranks.Alloc(bytes, advice)
		blocks = append(blocks, block)
		return block, err
	}
	allocPerThread = func(ranks measure.AllRanks, p *measure.Placement, bytes int64, advice string) (*memory.Block, int, error) {
		block, stride, err := ranks.AllocPerThread(p, bytes, advice)
		blocks = append(blocks, block)
		return block, stride, err
	}
	measureSeries = func(ranks measure.AllRanks, p *measure.Placement, k measure.Series) record.Result {
		if ranks.Rank != rank || only != "" && only != k.Name {
			return ranks.Measure(p, k)
		}
		block := blocks[slices.IndexFunc(blocks, func(b *memory.Block) bool { return b.Bytes != nil })]
		run, reset, sample := k.Run, k.Reset, -1
		k.Reset = func() { reset(); sample = 0 }
		k.Run = func(passes int) {
			if sample < 0 {
				run(passes)
				return
			}
			if sample++; how == "idle" {
				passes = 0
			} else if how == "short" && sample == 1 {
				passes--
			}
			run(passes)
			switch element := &memory.View[float64](block, 8*at, 1)[0]; how {
			case "nudge":
				*element *= 1 + 1e-3
			case "nan":
				*element = math.NaN()
			}
		}
		return ranks.Measure(p, k)
	}
}

// With STEP_AT, the series of a sweep report made-up figures: 1 ns for a load up to that size, and 4 ns beyond.
// The sweep must begin at 4 KiB.
func makeUpTimes() {
	step, err := strconv.ParseInt(os.Getenv("STEP_AT"), 10, 64)
	if err != nil {
		return
	}
	inner, sizes := measureSeries, ringSizes(4<<10, 1<<30)
	measureSeries = func(ranks measure.AllRanks, p *measure.Placement, k measure.Series) record.Result {
		res, size, seconds := inner(ranks, p, k), int64(k.Bytes), 1e-9
		if k.Name == "chase" {
			size, sizes = sizes[0], sizes[1:]
		}
		if size > step {
			seconds = 4e-9
		}
		res.Metrics[bench.Time.Name] = bench.Time.Of([]float64{seconds}, bench.Median)
		if k.Bytes > 0 {
			res.Metrics[bench.Bandwidth.Name] = bench.Bandwidth.Rate(64, []float64{seconds}, bench.Best)
		}
		return res
	}
}
