package openshmem

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"gobench/internal/benchmarks/osu"
	"gobench/shmem"
)

func TestAnyWrongByteOfAMessageIsSeen(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := extract{
			pe: rapid.IntRange(0, 1<<16).Draw(t, "pe"), offset: rapid.Int64Range(0, 100).Draw(t, "offset"),
			width: rapid.SampledFrom([]int{1, 4, 8}).Draw(t, "width"), stride: rapid.Int64Range(1, 5).Draw(t, "stride"),
		}
		n, step := rapid.IntRange(1, 5000).Draw(t, "elements"), x.width*int(x.stride)
		source := make([]byte, int(x.offset)+n*step)
		fill(source, x.pe, 0)
		var got []byte
		for i := range n {
			got = append(got, source[int(x.offset)+i*step:][:x.width]...)
		}
		if err := x.check(got); err != nil || slices.Contains(got, 0) {
			t.Fatalf("the right message fails, or has a zero: %v", err)
		}
		if other := (extract{x.pe + 1, x.offset, x.width, x.stride}); len(got) >= 16 && other.check(got) == nil {
			t.Fatal("it passes for another PE's")
		}
		got[rapid.IntRange(0, len(got)-1).Draw(t, "at")] ^= rapid.ByteMin(1).Draw(t, "flip")
		if x.check(got) == nil {
			t.Fatal("a wrong byte passes")
		}
	})
}

// The last timed operation differs from the others only by its place in the source.
func TestDataAPageApartNeverPasses(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pes, width := rapid.IntRange(2, 300).Draw(t, "pes"), rapid.SampledFrom([]int{1, 4, 8}).Draw(t, "width")
		at := int64(width) * rapid.Int64Range(0, 1<<32).Draw(t, "element")
		if patternByte(pes, at) == patternByte(pes, at+leastShift) {
			t.Fatal("two bytes are the same")
		}
		var sum uint64
		for pe := range pes {
			sum += termOfPE(pe) + termOfElement(at)
		}
		got := make([]byte, width)
		store(got, encode(sum+termOfFirstPE(at), width), width)
		if checkSums(got, at, width, pes) != nil || checkSums(got, at+leastShift, width, pes) == nil {
			t.Fatal("a sum must pass in its own place alone")
		}
	})
}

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
