package spatter

import (
	"cmp"
	"flag"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"gobench/kernels"
	"gobench/kernels/sparse"
)

func property(t *testing.T, holds func(*rapid.T)) {
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, holds)
}

func drawConfig(t *rapid.T) *config {
	c := &config{
		Kernel: rapid.SampledFrom([]string{gather, scatter, gatherScatter, multiGather, multiScatter}).Draw(t, "kernel"),
		Count:  rapid.Int64Range(1, 12).Draw(t, "count"), Wrap: rapid.Int64Range(1, 14).Draw(t, "wrap"),
		Seed: rapid.Int64Range(noSeed, 2).Draw(t, "seed"), rank: rapid.IntRange(0, 5000).Draw(t, "rank"),
	}
	length := rapid.IntRange(1, 5).Draw(t, "length")
	for slot := range slots {
		c.Deltas[slot] = rapid.Int64Range(0, 6).Draw(t, "delta")
		c.Patterns[slot] = rapid.SliceOfN(rapid.Int64Range(0, 6), length, length).Draw(t, "pattern")
	}
	if c.Kernel == multiGather || c.Kernel == multiScatter {
		c.Patterns[outerSlot] = rapid.SliceOfN(rapid.Int64Range(0, 12), 7, 7).Draw(t, "outer")
	}
	return c
}

func copyOf(c *config) sparse.Copy {
	k := sparse.Copy{
		Src: make([]float64, c.elements(c.source())), Dst: make([]float64, c.elements(c.destination())),
		Load: c.source(), Save: c.destination(), Wrap: c.rows(), Order: make([]uint32, c.Count),
	}
	c.fill(k.Src, 0)
	c.fillOrder(k.Order, 0)
	return k
}

func runReference(k sparse.Copy, s span) {
	k.Loop(sparse.Variant{Indexed: kernels.Indexed{ISA: kernels.Go}, Streams: 1}, s.from, s.to)()
}

// stores lists, for each element of the destination, every value that the assignment brings to it.
func stores(c *config, k sparse.Copy) [][]float64 {
	brought := make([][]float64, len(k.Dst))
	for i := range c.Count {
		for j := range c.length() {
			at := func(a sparse.Access) int64 {
				if a.Dense() {
					return j + c.length()*(i%c.Wrap)
				}
				return a.Offset(int(j)) + a.Delta*int64(k.Order[i])
			}
			brought[at(k.Save)] = append(brought[at(k.Save)], k.Src[at(k.Load)])
		}
	}
	return brought
}

func TestAnElementPassesOnlyWithAValueThatSomeStoreBrings(t *testing.T) {
	property(t, func(t *rapid.T) {
		c := drawConfig(t)
		k := copyOf(c)
		runReference(k, span{0, c.Count})
		cut := rapid.IntRange(0, len(k.Dst)).Draw(t, "cut")
		check := func() error {
			if k.Save.Dense() {
				return c.checkDense(k.Dst, nil)
			}
			return cmp.Or(c.checkSparse(k.Dst[:cut], 0), c.checkSparse(k.Dst[cut:], int64(cut)))
		}
		for p, legal := range stores(c, k) {
			if legal == nil {
				legal = []float64{0}
			}
			was := k.Dst[p]
			for _, v := range append([]float64{0, math.NaN(), math.Inf(1), -was, was + 0.25, c.value(int64(len(k.Src)))}, k.Src...) {
				k.Dst[p] = v
				if (check() == nil) != slices.Contains(legal, v) {
					t.Fatalf("element %d holds %v, may hold %v, and the check says %v", p, v, legal, check())
				}
			}
			k.Dst[p] = was
		}
	})
}

func TestAGatherInOrderMustLeaveItsLastIteration(t *testing.T) {
	property(t, func(t *rapid.T) {
		c := drawConfig(t)
		c.Kernel = gather
		from := rapid.Int64Range(0, c.Count).Draw(t, "from")
		mine := span{from, rapid.Int64Range(from, c.Count).Draw(t, "to")}
		want, other := copyOf(c), copyOf(c)
		runReference(want, mine)
		for to := from; to <= c.Count; to++ {
			clear(other.Dst)
			runReference(other, span{from, to})
			if err := c.checkDense(other.Dst, []span{mine}); (err == nil) != slices.Equal(other.Dst, want.Dst) {
				t.Fatalf("stopping at %d and not %d, the check says %v", to, mine.to, err)
			}
		}
	})
}

func TestTheTracedFormMissesNoIteration(t *testing.T) {
	property(t, func(t *rapid.T) {
		c := drawConfig(t).traced()
		k, skipped := copyOf(c), rapid.Int64Range(0, c.Count-1).Draw(t, "skipped")
		runReference(k, span{0, skipped})
		runReference(k, span{skipped + 1, c.Count})
		if k.Save.Dense() && c.checkDense(k.Dst, nil) == nil || !k.Save.Dense() && c.checkSparse(k.Dst, 0) == nil {
			t.Fatal("the check passes")
		}
	})
}

func TestTrialsAreEqualPiecesOfTheRun(t *testing.T) {
	property(t, func(t *rapid.T) {
		c := &config{Kernel: gather, Patterns: [slots][]int64{make([]int64, rapid.SampledFrom([]int{1, 8, 1000, 1 << 20}).Draw(t, "length"))}}
		from := rapid.Int64Range(0, 1<<30).Draw(t, "from")
		run := span{from, from + rapid.Int64Range(0, 1<<30).Draw(t, "iterations")}
		pieces, next := c.trials(run), from
		size := pieces[0].to - pieces[0].from
		for _, p := range pieces {
			if p.from != next || p.to-p.from != size || p.to > run.to || size == 0 && run.to > from || size*c.length() > 1<<23 {
				t.Fatalf("%v is cut into %v", run, pieces)
			}
			next = p.to
		}
	})
}

func TestASeedVisitsEachBaseOnce(t *testing.T) {
	property(t, func(t *rapid.T) {
		c := &config{Count: rapid.Int64Range(1, 3000).Draw(t, "count"), Seed: rapid.Int64Min(0).Draw(t, "seed")}
		for i := range c.Count {
			if base := c.shuffle().base(i); base < 0 || base >= c.Count || c.shuffle().iteration(base) != i {
				t.Fatalf("iteration %d has base %d", i, base)
			}
		}
	})
}

// Between random bases, a step is a third of the range on average.
func TestSeedsGiveOrdersThatAreRandomAndTheirOwn(t *testing.T) {
	const n = 100_000
	var orders [][]uint32
	for seed := range int64(3) {
		order, steps := make([]uint32, n), 0.0
		(&config{Count: n, Seed: seed}).fillOrder(order, 0)
		for i := 1; i < n; i++ {
			steps += math.Abs(float64(order[i]) - float64(order[i-1]))
		}
		if mean := steps / n / n; !(math.Abs(mean-1.0/3) <= 0.01) {
			t.Errorf("seed %d steps %v of the range", seed, mean)
		}
		if slices.ContainsFunc(orders, func(other []uint32) bool { return slices.Equal(other[:4], order[:4]) }) {
			t.Errorf("seed %d repeats another", seed)
		}
		orders = append(orders, order)
	}
}
