package mpisweep

import (
	"encoding/binary"
	"math"
	"testing"

	"pgregory.net/rapid"
)

func TestATapeFindsAnyWrongByte(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rank, offset := rapid.IntRange(0, 1e6).Draw(t, "rank"), rapid.IntRange(0, 1<<40).Draw(t, "offset")
		want := payload(rank).from(offset)
		buffer := make([]byte, rapid.IntRange(8, 200_000).Draw(t, "length"))
		if want.differs(buffer) != 0 {
			t.Fatal("an empty buffer passes")
		}
		if want.fill(buffer); want.differs(buffer) != -1 {
			t.Fatal("a right buffer fails")
		}
		if want.from(1).differs(buffer) != 0 || payload(rank+1).from(offset).differs(buffer) < 0 {
			t.Fatal("data from another place or rank passes")
		}
		at := rapid.IntRange(0, len(buffer)-1).Draw(t, "at")
		buffer[at] ^= 1 << rapid.IntRange(0, 7).Draw(t, "bit")
		if got := want.differs(buffer); got != at {
			t.Fatalf("byte %d is named", got)
		}
	})
}

func TestTotalsAreTheSumsOfTermsAndNeverOverflow(t *testing.T) {
	for _, e := range []element{chars, ints, floats} {
		value := func(period []byte, i int) float64 {
			switch e {
			case ints:
				return float64(int32(binary.NativeEndian.Uint32(period[4*i:])))
			case floats:
				return float64(math.Float32frombits(binary.NativeEndian.Uint32(period[4*i:])))
			}
			return float64(int8(period[i]))
		}
		for _, ranks := range []int{2, 8, 9, 100} {
			sums := make([]float64, termPeriod)
			for rank := range ranks {
				mine, own := terms(e, rank, ranks), 0.0
				for i := range sums {
					sums[i] += value(mine.period, i)
					own += value(mine.period, i)
				}
				if own == 0 {
					t.Errorf("%s: rank %d of %d adds nothing", e.word, rank, ranks)
				}
			}
			total := totals(e, ranks)
			for i, sum := range sums {
				if got := value(total.period, i); got != sum || sum == 0 {
					t.Fatalf("%s on %d ranks: element %d is %g, want %g", e.word, ranks, i, got, sum)
				}
			}
		}
	}
}

func TestDisplacementsMustFitAnInt(t *testing.T) {
	sizes := []series{{chars, []int{1 << 20}}}
	for _, one := range tests {
		if one.class == collective {
			_, _, fits := one.withinLimits(sizes, math.MaxInt64, 2048)
			_, _, err := one.withinLimits(sizes, math.MaxInt64, 2049)
			if fits != nil || (err != nil) != (one.name[len(one.name)-1] == 'v') {
				t.Errorf("%s: %v on 2048 ranks, and %v on 2049", one.name, fits, err)
			}
		}
	}
}

func TestRenewedDataDiffersInEveryByte(t *testing.T) {
	old := payload(0)
	for i := range old.period {
		if old.at(i) == old.renewed().at(i) {
			t.Fatalf("byte %d stays", i)
		}
	}
}

func TestRepeatedAdditionIsThatOfTheDatatype(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		step, n := rapid.IntRange(-largestTerm, largestTerm).Draw(t, "step"), rapid.Int64Range(0, 2000).Draw(t, "n")
		small := rapid.Int8().Draw(t, "char")
		large := float32(rapid.SampledFrom([]int{0, 1 << 24, -1 << 24, 1 << 27}).Draw(t, "float") + rapid.IntRange(-5000, 5000).Draw(t, "offset"))
		wrapped, saturated, rounded := small, int(small), large
		for range n {
			wrapped, saturated, rounded = wrapped+int8(step), min(max(saturated+step, -128), 127), rounded+float32(step)
		}
		got := [3]int{int(int8(addRepeatedly(chars, int(small), step, n, false))), addRepeatedly(chars, int(small), step, n, true), addRepeatedly(floats, int(large), step, n, false)}
		if want := [3]int{int(wrapped), saturated, int(rounded)}; got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
