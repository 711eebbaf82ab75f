package kernels

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"gobench/internal/guardpage"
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
	k.ref(want, x, y, 0.5)
	k.Loop(v)(got, x, y, 0.5)
	for i := range n {
		if got[i] != want[i] || x[i] != oldX[i] || y[i] != oldY[i] {
			t.Fatalf("length %d, element %d: got %v, want %v, or an input was changed", n, i, got[i], want[i])
		}
	}
}

func TestVariantsMatchReference(t *testing.T) {
	lengths := []int{0, 1, 7, 8, 9, 31, 32, 33, 39, 40, 511, 1023, 1024, 1031, 2048, 4095, 4096, 4099, 8192, 8199, 12345, 3*4096 + 31, 40001}
	for _, k := range []Kernel{Copy, Scale, Add, Triad} {
		byISA := map[ISA][]Variant{}
		for v := range maps.Keys(assembly[k.name]) {
			byISA[v.ISA] = append(byISA[v.ISA], v)
		}
		for isa, variants := range byISA {
			t.Run(fmt.Sprint(k.name, "/", isa), func(t *testing.T) {
				if !slices.Contains(Supported(), isa) {
					t.Skipf("this processor lacks %s", isa)
				}
				for _, v := range variants {
					for _, n := range lengths {
						sameAsReference(t, k, v, n, guardpage.Before[float64])
						sameAsReference(t, k, v, n, guardpage.After[float64])
					}
				}
			})
		}
	}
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
		b.Run(fmt.Sprint(v, "/", v.Streams), func(b *testing.B) {
			loop := Triad.Loop(v)
			b.SetBytes(Triad.Bytes(n))
			for b.Loop() {
				loop(dst, x, y, 0.5)
			}
		})
	}
}
