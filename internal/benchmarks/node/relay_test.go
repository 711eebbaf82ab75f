package node

import (
	"math"
	"runtime"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gobench/internal/bench"
	"gobench/internal/benchmarks/cluster/probe"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/platform/machine"
	"gobench/internal/platform/memory"
	"gobench/internal/results/record"
	"gobench/kernels"
)

func TestRelayShowsAnyBitOfAnyPass(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, passes := rapid.IntRange(1, 100).Draw(t, "n"), rapid.IntRange(1, 40).Draw(t, "passes")
		seed, bad := rapid.Int64Range(0, 1<<19).Draw(t, "seed"), rapid.IntRange(0, passes-1).Draw(t, "bad pass")
		at, variant := rapid.IntRange(0, n-1).Draw(t, "element"), rapid.SampledFrom(kernels.Triad.Variants()).Draw(t, "variant")
		p := relayPart{sums: [2][]float64{make([]float64, n), make([]float64, n)}, steps: make([]float64, n)}
		const lostStore, none = 64, 65
		for fault := range none + 1 {
			p.fill(seed)
			p.run(func(dst, x, y []float64, s float64) {
				old := dst[at]
				kernels.Triad.Loop(variant)(dst, x, y, s)
				if p.passes == int64(bad) && fault == lostStore {
					dst[at] = old
				} else if p.passes == int64(bad) && fault < lostStore {
					dst[at] = math.Float64frombits(math.Float64bits(dst[at]) ^ 1<<fault)
				}
			}, passes)
			if err := p.check(); (err == nil) != (fault == none) {
				t.Fatalf("fault %d gave %v", fault, err)
			}
		}
	})
}

func TestPiecesOfARelayMakePasses(t *testing.T) {
	const n, pieces = 1000, 7
	p := relayPart{sums: [2][]float64{make([]float64, n), make([]float64, n)}, steps: make([]float64, n)}
	p.fill(1)
	variants := kernels.Triad.Variants()
	for i := range 3 * pieces {
		p.runPiece(kernels.Triad.Loop(variants[i%len(variants)]), measure.Piece{Index: i % pieces, Count: pieces})
	}
	if err := p.check(); err != nil || p.passes != 3 {
		t.Errorf("got %v after %d passes", err, p.passes)
	}
}

type silent struct{}

func (silent) Progress(string)    {}
func (silent) Note(string)        {}
func (silent) Emit(record.Result) {}

func TestBurnInFindsABitThatFlipsAtRest(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var blocks []*memory.Block
	honest := allocPerThread
	defer func() { allocPerThread = honest }()
	allocPerThread = func(ranks measure.AllRanks, p *measure.Placement, bytes int64, advice string) (*memory.Block, int, error) {
		block, stride, err := honest(ranks, p, bytes, advice)
		blocks = append(blocks, block)
		return block, stride, err
	}
	mask, _ := machine.Affinity()
	q := probe.Request{
		Caller: measure.NewRun(job.NewGroup(job.Lone{}, nil), nil, job.Site{}, bench.Args{}, silent{}), CPUs: mask[:1], Bytes: 1 << 16,
		Variant: probe.Variant{{Name: "isa", Text: "go"}},
	}
	for _, c := range []struct {
		grow           bool
		flipAt, visits int
	}{{false, 0, 6}, {false, 3, 5}, {true, 0, 6}} {
		blocks = nil
		visits := 1
		res, err := BurnIn(q, c.grow, func() bool {
			if visits == c.flipAt {
				blocks[0].Bytes[8*7] ^= 1
			}
			if visits == 6 {
				return false
			}
			visits++
			return true
		})
		sets := map[bool]float64{false: 1, true: 6}[c.grow]
		if err != nil || visits != c.visits || strings.Contains(res.Wrong, "element 7 is") != (c.flipAt > 0) || res.Value != sets*3*(1<<16) {
			t.Errorf("%+v: got %+v and %v after %d visits", c, res, err, visits)
		}
	}
}
