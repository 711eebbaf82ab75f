package gather

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gobench/internal/testkit/guardpage"
	"gobench/kernels"
)

const count = 301 // of items

// each runs a test for every variant and layout, on random bits with a forbidden page at either end.
func each(t *testing.T, test func(t *testing.T, v kernels.Indexed, it Items, random *rand.Rand)) {
	for _, v := range Variants() {
		for _, it := range []Items{
			{Width: 1, Dims: 1}, {Width: 1, Apart: count, Dims: 1}, {Width: 1, Apart: count, Dims: 3},
			{Width: 3, Apart: 1, Dims: 1}, {Width: 3, Apart: 1, Dims: 3}, {Width: 4, Apart: 1, Dims: 1}, {Width: 4, Apart: 1, Dims: 3},
		} {
			t.Run(fmt.Sprintf("%v/width%d/apart%d/dims%d", v, it.Width, it.Apart, it.Dims), func(t *testing.T) {
				random, n := rand.New(rand.NewPCG(1, 2)), (count-1)*it.Width+2*it.Apart+1
				for _, it.Data = range [][]float64{guardpage.Before[float64](t, n), guardpage.After[float64](t, n)} {
					for i := range it.Data {
						it.Data[i] = math.Float64frombits(random.Uint64())
					}
					test(t, v, it, random)
				}
			})
		}
	}
}

// pick fills a list, with the first and the last item more often than others, and returns its sum.
func pick(index []int32, it Items, random *rand.Rand) (sum uint64) {
	for i := range index {
		k := min(max(random.IntN(count+60)-30, 0), count-1)
		index[i], sum = int32(k), sum+bits(it, k, it.Dims)
	}
	return sum
}

func bits(it Items, k, dims int) (sum uint64) {
	for d := range dims {
		sum += math.Float64bits(it.Data[k*it.Width+d*it.Apart])
	}
	return sum
}

func TestSweep(t *testing.T) {
	const longest = 1031
	each(t, func(t *testing.T, v kernels.Indexed, it Items, random *rand.Rand) {
		loop, ending, beginning := it.Sweep(v), guardpage.Before[int32](t, longest), guardpage.After[int32](t, longest)
		for n := 0; n <= longest; n += 1 + n/75*238 {
			for _, index := range [][]int32{ending[longest-n:], beginning[:n]} {
				want := pick(index, it, random)
				for _, passes := range []int{0, 1, 3} {
					if got := loop(index, passes); got != uint64(passes)*want {
						t.Fatalf("%d passes over %d indices sum to %#x, want %#x", passes, n, got, uint64(passes)*want)
					}
				}
			}
		}
	})
}

func TestRows(t *testing.T) {
	each(t, func(t *testing.T, v kernels.Indexed, it Items, random *rand.Rand) {
		for _, size := range [][2]int{{0, 4}, {1, 1}, {3, 0}, {2, 7}, {5, 8}, {9, 9}, {count, 35}} {
			atoms, pitch := size[0], size[1]
			l := Lists{guardpage.Before[int32](t, atoms*pitch), guardpage.Before[int32](t, atoms), pitch}
			for i := range l.Index {
				l.Index[i] = 1 << 28 // faults, or spoils the sum, if a lane beyond the count is used
			}
			force := guardpage.Before[float64](t, 3*atoms)
			var want uint64
			var wantForce []float64
			for i := range atoms {
				l.Counts[i] = int32(i % (pitch + 1))
				if i == atoms-1 {
					l.Counts[i] = int32(pitch)
				}
				want += bits(it, i, 3) + pick(l.Index[i*pitch:][:l.Counts[i]], it, random)
				for d := range 3 {
					force[3*i+d] = float64(d) / 4
					wantForce = append(wantForce, float64(i)+float64(d)/4)
				}
			}
			if got := it.Rows(v)(l, force); got != want || !slices.Equal(force, wantForce) {
				t.Fatalf("%d rows of %d: sum %#x, want %#x; forces %v", atoms, pitch, got, want, force)
			}
		}
	})
}
