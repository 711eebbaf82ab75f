package commsweep

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAnyWrongByteOfAMessageIsNamed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rank, offset := rapid.IntRange(0, 1e6).Draw(t, "rank"), rapid.IntRange(0, 1<<40).Draw(t, "offset")
		width, stride := rapid.SampledFrom([]int{1, 4, 8}).Draw(t, "width"), rapid.IntRange(1, 5).Draw(t, "stride")
		n := rapid.IntRange(8, 100_000).Draw(t, "elements")
		source, got := make([]byte, n*width*stride), []byte{}
		Host(source).Fill(Payload(rank).From(offset))
		for i := range n {
			got = append(got, source[i*width*stride:][:width]...)
		}
		compare := func(rank, offset int) error {
			return Host(got).Compare(Payload(rank).From(offset).Strided(width, stride, len(got)))
		}
		if err := compare(rank, offset); err != nil || slices.Contains(got, 0) {
			t.Fatalf("the right message fails, or has a zero: %v", err)
		}
		if compare(rank, offset+1) == nil || compare(rank+1, offset) == nil {
			t.Fatal("data from another place or rank passes")
		}
		at := rapid.IntRange(0, len(got)-1).Draw(t, "at")
		got[at] ^= rapid.ByteMin(1).Draw(t, "flip")
		if err := compare(rank, offset); !strings.HasPrefix(fmt.Sprint(err), fmt.Sprintf("byte %d is", at)) {
			t.Fatalf("got %v", err)
		}
	})
}

func TestEachByteMayComeFromEitherPattern(t *testing.T) {
	a, b := Pattern{period: []byte{1, 2, 3}}, Pattern{period: []byte{4, 5, 6}}
	for got, right := range map[string]bool{"\x01\x02\x03\x01": true, "\x04\x05\x06\x04": true, "\x04\x02\x06\x01": true, "\x01\x05\x03\x05": false} {
		if err := Host([]byte(got)).CompareEither(a, b); (err == nil) != right {
			t.Errorf("%q gives %v", got, err)
		}
	}
}

func TestPayloadShowsAStuckBit(t *testing.T) {
	for bit := range 8 {
		for value := range byte(2) {
			got := make([]byte, 64)
			Host(got).Fill(Payload(0))
			for i := range got {
				got[i] = got[i]&^(1<<bit) | value<<bit
			}
			if Host(got).Compare(Payload(0)) == nil {
				t.Errorf("data passes with bit %d stuck at %d", bit, value)
			}
		}
	}
	if bytes.IndexByte(noise(), 0x7f) >= 0 || bytes.IndexByte(noise(), 0xff) >= 0 {
		t.Error("the payload can hold a NaN")
	}
}

// The timed operations differ from the others only by such a shift.
func TestShiftedPayloadDiffersInEveryByte(t *testing.T) {
	p := Payload(0)
	for i := range p.period {
		if p.at(i) == p.at(i+1) || p.at(i) == p.at(i+Page) {
			t.Fatalf("byte %d stays", i)
		}
	}
}

func (e Element) decode(p Pattern, i int) int {
	switch at := p.period[i*e.Width():]; e {
	case SignedChar:
		return int(int8(at[0]))
	case UnsignedChar:
		return int(at[0])
	case Int:
		return int(int32(binary.NativeEndian.Uint32(at)))
	case Float:
		return int(math.Float32frombits(binary.NativeEndian.Uint32(at)))
	default:
		return int(binary.NativeEndian.Uint64(at))
	}
}

func TestTotalsAreTheSumsOfTheTerms(t *testing.T) {
	for e := SignedChar; e <= Long; e++ {
		for _, ranks := range []int{2, 8, 9, 100} {
			s, sums := NewSums(e, ranks), make([]int, SumPeriod)
			for rank := range ranks {
				terms := s.Terms(rank)
				if bytes.Count(terms.period, []byte{0}) == len(terms.period) {
					t.Errorf("element %d: rank %d of %d adds nothing", e, rank, ranks)
				}
				for i := range sums {
					sums[i] += e.decode(terms, i)
				}
			}
			for i, want := range sums {
				if e == UnsignedChar {
					want %= 256
				}
				got, shifted := e.decode(s.Total, i), e.decode(s.Total, (i+Page/e.Width())%SumPeriod)
				if got != want || got == 0 || got == shifted {
					t.Fatalf("element %d on %d ranks: total %d is %d, and %d a page on; want %d", e, ranks, i, got, shifted, want)
				}
			}
		}
	}
}

func TestPairsMatchTheHalves(t *testing.T) {
	for _, c := range []struct {
		pairs int
		peers []int
	}{{1, []int{1, 0}}, {2, []int{2, 3, 0, 1, -1}}, {1, []int{3, -1, -1, 0, -1, -1}}} {
		for rank, want := range c.peers {
			d := Driver{Rank: rank, Size: len(c.peers), Peer: -1}
			d.FormPairs(c.pairs)
			if d.Peer != want || d.Origin != (rank < want) {
				t.Errorf("%d pairs: got %+v, want the peer %d", c.pairs, d, want)
			}
		}
	}
}
