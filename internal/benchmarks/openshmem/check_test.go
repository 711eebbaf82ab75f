package openshmem

import (
	"testing"

	"pgregory.net/rapid"

	"gobench/internal/benchmarks/osu"
	"gobench/shmem"
)

// An audit must pass operations in any order, and fail if one is lost on a word that all PEs share.
func TestAuditOfContendedAtomics(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		routine := rapid.SampledFrom([]shmem.Routine{shmem.Add, shmem.FetchAdd, shmem.FetchInc, shmem.Swap, shmem.CompareSwap}).Draw(t, "routine")
		width := rapid.SampledFrom([]int{4, 8}).Draw(t, "width")
		all := make([]tally, rapid.IntRange(2, 5).Draw(t, "pes"))
		var order []int
		next := make([]uint64, len(all)) // each PE's operand
		for pe := range all {
			next[pe] = firstOperand(routine, pe)
			all[pe].First = next[pe]
			order = append(order, pe, pe, pe, pe)
		}
		order = rapid.Permutation(order).Draw(t, "order")
		lost := rapid.SampledFrom([]int{-1, 0}).Draw(t, "lost")
		word := uint64(initial)
		for i, pe := range order {
			old, mine := word, &all[pe]
			mine.Calls, mine.Fetched = mine.Calls+1, mine.Fetched+old
			switch {
			case routine == shmem.FetchInc:
				word++
			case routine == shmem.Swap:
				next[pe]++
				word = next[pe]
			case routine != shmem.CompareSwap:
				word += addend
			case old == next[pe]:
				word, next[pe], mine.Swapped = old+1, old+1, mine.Swapped+1
			default:
				next[pe] = old
			}
			if i == lost {
				word = old
			}
		}
		all[0].Final = word
		for pe := 1; pe < len(all); pe++ {
			all[pe].Final = initial
		}
		if err := audit(routine, width, all); (err == nil) != (lost < 0) {
			t.Fatalf("the audit gives %v", err)
		}
	})
}

func TestBuffersHoldEverySize(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom([]string{"shmem_put", "shmem_iget", "shmem_alltoalls", "shmem_collect"}).Draw(t, "test")
		p := tests[name].plan(rapid.IntRange(2, 1<<20).Draw(t, "pes"))
		p.Range = osu.Range{Min: rapid.Int64Range(1, largest).Draw(t, "min"), Max: largest}
		p.stride = rapid.Int64Range(1, int64(stride.Max)).Draw(t, "stride")
		p.window, p.exactWindow = rapid.Int64Range(1, int64(window.Max)).Draw(t, "window"), rapid.Bool().Draw(t, "exact")
		l := p.memory()
		for _, size := range p.Sizes() {
			source, dest := p.blocksAt(size)
			need := float64(size) * float64(p.stride) * float64(source)
			if l.total() <= 0 || float64(l.source) < min(need, 1<<59) || l.dest < size*dest+guard {
				t.Fatalf("%+v cannot hold %d bytes", l, size)
			}
		}
	})
}

func TestFiguresKeepThreeDigits(t *testing.T) {
	for seconds, want := range map[float64]string{72e-9: "0.0720", 4.56e-9: "0.00456", 0.19e-6: "0.190", 1847.4e-6: "1847.400"} {
		if got := microseconds(seconds); got != want {
			t.Errorf("%g s prints as %s, want %s", seconds, got, want)
		}
	}
}
