package compute

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gobench/internal/testkit/guardpage"
	"gobench/kernels"
)

// eachISA runs a test for every instruction set of this architecture.
func eachISA(t *testing.T, test func(*testing.T, kernels.ISA)) {
	native := map[string][]kernels.ISA{"amd64": {kernels.AVX2, kernels.AVX512}, "arm64": {kernels.NEON}}
	for _, isa := range append(native[runtime.GOARCH], kernels.Go) {
		t.Run(string(isa), func(t *testing.T) {
			if !slices.Contains(kernels.Supported(), isa) {
				t.Skipf("this processor lacks %s", isa)
			}
			test(t, isa)
		})
	}
}

// sides says whether the forbidden page follows the data, or comes before it.
var sides = []bool{true, false}

// guarded returns whole numbers from -8 to 8, whose sums and products are exact.
func guarded[T Float](t *testing.T, n int, atEnd bool, seed uint64) []T {
	place := guardpage.After[T]
	if atEnd {
		place = guardpage.Before[T]
	}
	data, random := place(t, n), rand.New(rand.NewPCG(seed, uint64(n)))
	for i := range data {
		data[i] = T(random.IntN(17) - 8)
	}
	return data
}

func testPeak[T Float](t *testing.T, isa kernels.ISA) {
	for op, after5 := range map[string]func(T) T{
		"add": func(v T) T { return v + 15 }, "mul": func(v T) T { return v * 243 }, "fma": func(v T) T { return v * 1024 },
	} {
		loop, lanes := Peak[T](isa, op, 3)
		for _, atEnd := range sides {
			got, start := guarded[T](t, lanes, atEnd, 1), guarded[T](t, lanes, atEnd, 2)
			loop(got, start, 5)
			for i, v := range start {
				if got[i] != after5(v) {
					t.Fatalf("%s on %T, lane %d: %v became %v, want %v", op, v, i, v, got[i], after5(v))
				}
			}
		}
	}
}

func TestPeakAppliesEveryRoundToEveryLane(t *testing.T) {
	eachISA(t, testPeak[float32])
	eachISA(t, testPeak[float64])
}

func TestIntensityDoesAllItsOperations(t *testing.T) {
	eachISA(t, func(t *testing.T, isa kernels.ISA) {
		for _, n := range []int{0, 1, 11, 12, 25, 191, 192, 193, 384, 1999} {
			for _, fmas := range []int{1, 2, 7} {
				for _, atEnd := range sides {
					x, want := guarded[float64](t, n, atEnd, 1), float64(9*n*(fmas-1))
					for _, v := range x {
						want += 3 * v
					}
					if got := Intensity(isa)(x, 3, fmas); got != want {
						t.Fatalf("%d elements, %d FMAs each: got %v, want %v", n, fmas, got, want)
					}
				}
			}
		}
	})
}

func TestJacobiSetsItsPointsOnly(t *testing.T) {
	eachISA(t, func(t *testing.T, isa kernels.ISA) {
		for _, n := range []int{1, 7, 8, 9, 16, 37} {
			const rows, pitch = 3, 40
			for _, plane := range []int{0, 5 * pitch} {
				for _, atEnd := range sides {
					offsets := []int{0, -1, 1, -pitch, pitch, -plane, plane}
					if plane == 0 {
						offsets = offsets[:5]
					}
					at := max(pitch, plane)
					size := 2*at + (rows-1)*pitch + n
					x, got := guarded[float64](t, size, atEnd, 1), guarded[float64](t, size-at, atEnd, 2)
					want := slices.Clone(got)
					for i := range rows * n {
						point, sum := at+i/n*pitch+i%n, 0.0
						for _, offset := range offsets {
							sum += x[point+offset]
						}
						want[point] = sum * (1 / float64(len(offsets)))
					}
					nonTemporal := !atEnd // only then does dst begin a line
					if Jacobi(isa, nonTemporal, pitch, plane)(got, x, at, n, rows); !slices.Equal(got, want) {
						t.Fatalf("%d points a row, plane %d, non-temporal %t: got %v, want %v", n, plane, nonTemporal, got, want)
					}
				}
			}
		}
	})
}

func testGemm[T Float](t *testing.T, isa kernels.ISA) {
	for _, c := range [][3]int{{1, 1, 1}, {24, 96, 2}, {13, 33, 7}, {5, 200, 401}, {25, 50, 771}, {4101, 3, 3}} {
		for _, atEnd := range sides {
			m, n, k := c[0], c[1], c[2]
			matrix := func(rows, cols int, seed uint64) Matrix[T] {
				return Matrix[T]{guarded[T](t, rows*(cols+3)-3, atEnd, seed), cols + 3}
			}
			got, a, b := matrix(m, n, 1), matrix(m, k, 2), matrix(k, n, 3)
			want := slices.Clone(got.Data)
			for i := range m * n {
				var sum T
				for p := range k {
					sum += a.Data[i/n*a.Pitch+p] * b.Data[p*b.Pitch+i%n]
				}
				want[i/n*got.Pitch+i%n] = sum
			}
			g := NewGemm[T](isa, m, n, k, 128<<10)
			scratch := guarded[T](t, g.Scratch(), atEnd, 4)
			for i := range scratch {
				scratch[i] = T(math.NaN())
			}
			if g.Run(got, a, b, scratch); !slices.Equal(got.Data, want) {
				t.Fatalf("%T, m %d, n %d, k %d: the product or what lies between its rows is wrong", want, m, n, k)
			}
		}
	}
}

func TestGemmIsExactOnWholeNumbers(t *testing.T) {
	eachISA(t, testGemm[float32])
	eachISA(t, testGemm[float64])
}

// eachRow runs a row operator and compares it with the formula in float64.
func eachRow(t *testing.T, prepare func(x []float32), loop rowLoop, formula func(x, weight []float32) func(i int) float64) {
	for _, n := range []int{0, 1, 15, 16, 17, 127, 128, 145, 4096, 4113, 9000} {
		for _, c := range []struct {
			rows               int
			atEnd, nonTemporal bool // dst begins a line only at the start of its pages
		}{{1, true, false}, {3, false, false}, {1, false, true}, {3, false, true}} {
			pitch := n/floatsPerLine*floatsPerLine + 2*floatsPerLine
			size := (c.rows-1)*pitch + n
			got, x, weight := guarded[float32](t, size, c.atEnd, 1), guarded[float32](t, size, c.atEnd, 2), guarded[float32](t, n, true, 3)
			prepare(x)
			for i := range x {
				x[i] += float32(i / pitch * (i % 3)) // so that no row's factor fits another
			}
			want := make([]float64, size)
			for i, before := range got {
				want[i] = float64(before)
			}
			for row := range c.rows {
				of := formula(x[row*pitch:][:n], weight)
				for i := range n {
					want[row*pitch+i] = of(i)
				}
			}
			loop(c.nonTemporal, n, pitch)(got, x, weight, c.rows)
			for i := range got {
				if !(math.Abs(float64(got[i])-want[i]) <= 1e-5*math.Abs(want[i])+1e-37) {
					t.Fatalf("length %d, %+v, element %d: got %v, want %v", n, c, i, got[i], want[i])
				}
			}
		}
	}
}

type rowLoop func(nonTemporal bool, cols, pitch int) func(dst, x, own []float32, rows int)

func TestSoftmaxMatchesFormula(t *testing.T) {
	eachISA(t, func(t *testing.T, isa kernels.ISA) {
		// Without the row's greatest value taken off, the last two overflow and underflow.
		for _, c := range []struct{ spread, shift float32 }{{0.37, 0}, {11.25, 500}, {0.125, -1000}} {
			prepare := func(x []float32) {
				for i := range x {
					x[i] = x[i]*c.spread + c.shift + float32(i%64)/64
				}
			}
			loop := func(nonTemporal bool, cols, pitch int) func(dst, x, own []float32, rows int) {
				return Softmax(isa, nonTemporal, cols, pitch)
			}
			eachRow(t, prepare, loop, func(x, _ []float32) func(int) float64 {
				sum := 0.0
				for _, v := range x {
					sum += math.Exp(float64(v - c.shift))
				}
				return func(i int) float64 { return math.Exp(float64(x[i]-c.shift)) / sum }
			})
		}
	})
}

func TestSoftmaxFindsGreatestAnywhere(t *testing.T) {
	eachISA(t, func(t *testing.T, isa kernels.ISA) {
		const n = 147
		for i := range n {
			got, x := make([]float32, n), make([]float32, n)
			x[i] = 1000
			if Softmax(isa, false, n, n)(got, x, nil, 1); got[i] != 1 {
				t.Fatalf("the greatest of a row, at %d, became %v", i, got[i])
			}
		}
	})
}

func TestRMSNormMatchesFormula(t *testing.T) {
	eachISA(t, func(t *testing.T, isa kernels.ISA) {
		loop := func(nonTemporal bool, cols, pitch int) func(dst, x, own []float32, rows int) {
			return RMSNorm(isa, nonTemporal, cols, pitch, 0.25)
		}
		eachRow(t, func([]float32) {}, loop, func(x, weight []float32) func(int) float64 {
			sum := 0.0
			for _, v := range x {
				sum += float64(v * v)
			}
			return func(i int) float64 { return float64(x[i]*weight[i]) / math.Sqrt(0.25+sum/float64(len(x))) }
		})
	})
}
