package kernels

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/klauspost/cpuid/v2"

	"gobench/internal/testkit/guardpage"
)

// Small whole numbers and a scalar of 0.5 make every result exact, fused or not.
func sameAsReference(t *testing.T, k Kernel, v Variant, n int, place func(testing.TB, int) []float64) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, uint64(n)))
	got, x, y := place(t, n), place(t, n), place(t, n)
	for i := range n {
		got[i], x[i], y[i] = -1, float64(random.IntN(1<<30)), float64(random.IntN(1<<30))
	}
	want, oldX, oldY := slices.Clone(got), slices.Clone(x), slices.Clone(y)
	k.reference(want, x, y, 0.5)
	k.Loop(v)(got, x, y, 0.5)
	for i := range n {
		if got[i] != want[i] || x[i] != oldX[i] || y[i] != oldY[i] {
			t.Fatalf("length %d, element %d: got %v, want %v, or an input was changed", n, i, got[i], want[i])
		}
	}
}

var (
	awkwardLengths = []int{0, 1, 7, 8, 9, 31, 32, 33, 39, 40, 511, 1023, 1024, 1031, 2048, 4095, 4096, 4099, 8192, 8199, 12345, 3*4096 + 31, 40001}
	guardedPlaces  = []func(testing.TB, int) []float64{guardpage.Before[float64], guardpage.After[float64]}
)

// eachVariant runs a test for every variant of this architecture.
func eachVariant(t *testing.T, test func(*testing.T, Variant)) {
	byISA := map[ISA][]Variant{Go: {{ISA: Go, Streams: 1}}}
	for s := range assembly {
		for _, p := range Prefetches {
			if s.kernel == Triad.name && (s.streams > 1 || !p.On()) {
				byISA[s.isa] = append(byISA[s.isa], Variant{s.isa, s.nonTemporal, s.streams, p})
			}
		}
	}
	for isa, variants := range byISA {
		t.Run(string(isa), func(t *testing.T) {
			if !slices.Contains(Supported(), isa) {
				t.Skipf("this processor lacks %s", isa)
			}
			for _, v := range variants {
				test(t, v)
			}
		})
	}
}

func triadOf(vendor cpuid.Vendor) Kernel {
	k := Triad
	k.preferred = triadFor(vendor)
	return k
}

// The product is 1 - 2^-60, which rounds to 1 unless it is fused with the addition.
func TestOnlyAMDGetsTheUnfusedTriad(t *testing.T) {
	if !slices.Contains(Supported(), AVX2) {
		t.Skip("this processor lacks avx2")
	}
	const n, s = 2 * widestStep, 1 + 0x1p-30
	x, y := slices.Repeat([]float64{-1}, n), slices.Repeat([]float64{1 - 0x1p-30}, n)
	for vendor, want := range map[cpuid.Vendor]float64{cpuid.AMD: 0, cpuid.Intel: -0x1p-60} {
		k := triadOf(vendor)
		for name, loop := range map[string]Loop{
			"one stream":    k.Loop(Variant{ISA: AVX2, Streams: 1}),
			"one stanza":    func(dst, x, y []float64, s float64) { k.Stanzas(AVX2, n, 0)(dst, x, y, s, 1) },
			"short stanzas": func(dst, x, y []float64, s float64) { k.Stanzas(AVX2, line, 0)(dst, x, y, s, 1) },
		} {
			dst := guardpage.After[float64](t, n)
			dst[line] = 1
			if loop(dst, x, y, s); dst[line] != want {
				t.Errorf("%v, %s: got %g, want %g", vendor, name, dst[line], want)
			}
		}
	}
}

func TestVariantsMatchReference(t *testing.T) {
	eachVariant(t, func(t *testing.T, v Variant) {
		for _, k := range []Kernel{Copy, Scale, Add, triadOf(cpuid.Intel), triadOf(cpuid.AMD)} {
			if !slices.Contains(k.Variants(), v) {
				t.Errorf("%s does not list %+v", k.name, v)
			}
			for _, n := range awkwardLengths {
				for _, place := range guardedPlaces {
					sameAsReference(t, k, v, n, place)
				}
			}
		}
	})
}

// With dst as x, the kernels accumulate, so the result also counts the passes.
func TestStanzasTouchTheirElementsOnly(t *testing.T) {
	eachVariant(t, func(t *testing.T, v Variant) {
		if v.NonTemporal || v.Streams > 1 {
			return
		}
		for _, k := range []Kernel{Scale, triadOf(cpuid.Intel), triadOf(cpuid.AMD)} {
			cases := [][3]int{{0, 1, 0}, {15, 8, 8}, {16, 8, 8}, {1365, 8, 8}, {64, 8, 0}, {100, 8, 3}, {100, 3, 2}, {9, 1, 0}, {999, 45, 1}, {1365, 1365, 0}}
			for length := range line + 1 {
				if v.ISA != Go && stanzaAssembly[stanzaSlot{k.name, v.ISA, length}] == nil {
					t.Fatalf("%s would run as Go code in stanzas of %d", k.name, length)
				}
				cases = append(cases, [3]int{5 * (length + 1), length + 1, 0}, [3]int{100, length + 1, 3})
			}
			for _, c := range cases {
				n, stride, jump := c[0], c[1], c[2]
				for passes, place := range guardedPlaces {
					got, y := place(t, n), place(t, n)
					for i := range n {
						got[i], y[i] = float64(i+1), float64(7*i+3)
					}
					want := slices.Clone(got)
					for i := range n / (stride + jump) * (stride + jump) {
						for pass := 0; pass < passes+2 && i%(stride+jump) < stride; pass++ {
							k.reference(want[i:i+1], want[i:], y[i:], 0.5)
						}
					}
					if k.Stanzas(v.ISA, stride, jump)(got, got, y, 0.5, passes+2); !slices.Equal(got, want) {
						t.Fatalf("%s of %d elements, stride %d, jump %d: got %v, want %v", k.name, n, stride, jump, got, want)
					}
				}
			}
		}
	})
}

func TestSumTakesEveryElementOnce(t *testing.T) {
	eachVariant(t, func(t *testing.T, v Variant) {
		if listed := slices.Contains(SumVariants(), v); listed == v.NonTemporal {
			t.Fatalf("%+v is listed: %t", v, listed)
		} else if !listed {
			return
		}
		for _, n := range awkwardLengths {
			for which, place := range guardedPlaces {
				x, passes := place(t, n), 1+2*which
				for i := range x {
					x[i] = float64((i + 1) * (i + 1))
				}
				if got, want := Sum(v)(x, passes), float64(passes*n*(n+1)*(2*n+1)/6); got != want {
					t.Fatalf("%+v, length %d: got %v, want %v", v, n, got, want)
				}
			}
		}
	})
}

func TestReferences(t *testing.T) {
	for _, c := range []struct {
		Kernel
		want  float64
		bytes int64
	}{{Copy, 2, 16}, {Scale, 10, 16}, {Add, 5, 24}, {Triad, 17, 24}} {
		dst := []float64{0}
		c.Loop(Variant{ISA: Go})(dst, []float64{2}, []float64{3}, 5)
		if dst[0] != c.want || c.Bytes(1) != c.bytes {
			t.Errorf("%s gives %v and counts %d bytes, want %v and %d", c.name, dst[0], c.Bytes(1), c.want, c.bytes)
		}
	}
}

func BenchmarkTriadInL2(b *testing.B) {
	const n = 1 << 13
	dst, x, y := guardpage.After[float64](b, n), guardpage.After[float64](b, n), guardpage.After[float64](b, n)
	clear(x)
	clear(y)
	for _, v := range Triad.Variants() {
		b.Run(fmt.Sprint(v, "/", v.Streams, "/", v.Prefetch), func(b *testing.B) {
			loop := Triad.Loop(v)
			b.SetBytes(Triad.Bytes(n))
			for b.Loop() {
				loop(dst, x, y, 0.5)
			}
		})
	}
}

func TestStreamsWalkMostOfAnArray(t *testing.T) {
	for _, streams := range []int{2, 4, 8} {
		for n := LeastForStreams - line; n < 4*LeastForStreams; n++ {
			run := Variant{Streams: streams}.streamLength(n)
			if walked := run * streams; walked > n || 8*walked < 7*n || run%widestStep != 0 || run/(page/streams)%2 == 0 {
				t.Fatalf("%d streams of %d elements in %d", streams, run, n)
			}
		}
	}
}
