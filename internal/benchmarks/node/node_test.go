package node

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestMemsizeIsKiBUnlessItHasAUnit(t *testing.T) {
	for text, want := range map[string]int64{"32": 32 << 10, "0.5": 512, " 1e3 ": 1024000, "2^20": 1 << 30, "1GiB": 1 << 30, "2m": 2 << 20, "3kB": 3000, "100B": 100} {
		if got, err := memsize(text); got != want || err != nil {
			t.Errorf("memsize(%q) = %d, %v; want %d", text, got, err, want)
		}
	}
	for _, text := range []string{"", "0", "-4", "0.0001", "1e30", "4096T", "12 apples", "1.5B", "NaN"} {
		if got, err := memsize(text); err == nil {
			t.Errorf("memsize(%q) = %d, want an error", text, got)
		}
	}
}

func TestFootprintIsTheLinesTouched(t *testing.T) {
	for _, c := range [][2]int{{0, 0}, {1, 0}, {3, 2}, {8, 8}, {1, 63}, {9, 1015}, {1, 100}, {20, 301}, {8, 3}} {
		l := layout{formula: triad, stride: c[0], jump: c[1]}
		l.total = int64(64 * l.period())
		lines := map[int]bool{}
		for i := range int(l.total) {
			if l.stride == 0 || i%l.period() < l.stride {
				lines[i/8] = true
			}
		}
		if got, want := l.footprint(), int64(3*lineBytes*len(lines)); got != want {
			t.Errorf("stride %d, jump %d: got %d bytes, want %d", l.stride, l.jump, got, want)
		}
	}
}

func TestRingSizes(t *testing.T) {
	for _, want := range [][]int64{{4096}, {4096, 6144, 8192, 12288}, {5000, 6144, 8192, 9000}} {
		if got := ringSizes(want[0], want[len(want)-1]); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestThreadGridFollowsTheMatrix(t *testing.T) {
	for _, c := range [][5]int{{1, 9, 9, 1, 1}, {56, 2048, 2048, 8, 7}, {16, 2048, 2048, 4, 4}, {7, 10, 5000, 1, 7}, {8, 100000, 64, 8, 1}} {
		if down, across := threadGrid(c[0], c[1], c[2]); down != c[3] || across != c[4] {
			t.Errorf("%d threads on %d×%d: got %d×%d, want %d×%d", c[0], c[1], c[2], down, across, c[3], c[4])
		}
	}
}

func TestCacheRoofLiesBetweenTheLevels(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		below, room := rapid.Int64Range(0, 1<<22).Draw(t, "below"), rapid.Int64Range(1<<14, 1<<30).Draw(t, "room")
		if bytes := cacheRoofBytes(below, room); bytes <= below || bytes > below+room/2 {
			t.Fatalf("%d bytes", bytes)
		}
	})
}

func TestPiecesCoverTheRectangleOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		threads, m, n := rapid.IntRange(1, 130).Draw(t, "threads"), rapid.IntRange(1, 60).Draw(t, "m"), rapid.IntRange(1, 60).Draw(t, "n")
		grain, owners := rapid.SampledFrom([]int{1, 8}).Draw(t, "grain"), make([]int, m*n)
		for _, p := range divide(threads, m, n, grain) {
			if p.cols > 0 && p.left%grain != 0 || n == 1 && p.cols != 1 {
				t.Fatalf("%+v begins off the grain, or has no share of a single column", p)
			}
			for i := range p.rows * p.cols {
				owners[(p.top+i/p.cols)*n+p.left+i%p.cols]++
			}
		}
		if slices.Min(owners) != 1 || slices.Max(owners) != 1 {
			t.Fatalf("the points have these numbers of owners: %v", owners)
		}
	})
}

func TestExactSharesCoverTheRectangleEvenly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		threads, m, n := rapid.IntRange(1, 400).Draw(t, "threads"), rapid.IntRange(1, 90).Draw(t, "m"), rapid.IntRange(1, 90).Draw(t, "n")
		owners := make([]int, m*n)
		for _, share := range divideExactly(threads, m, n) {
			cells := 0
			for _, p := range share {
				cells += p.rows * p.cols
				for i := range p.rows * p.cols {
					owners[(p.top+i/p.cols)*n+p.left+i%p.cols]++
				}
			}
			if even := m * n / threads; cells < even || cells > even+1 || len(share) > 5 {
				t.Fatalf("%d cells in %+v", cells, share)
			}
		}
		if slices.Min(owners) != 1 || slices.Max(owners) != 1 {
			t.Fatalf("the cells have these numbers of owners: %v", owners)
		}
	})
}

// A thread also reads the rows round its share. With whole planes, 127 threads would read nearly twice their own.
func TestManyThreadsGetCompactSharesOfACube(t *testing.T) {
	const n = 296
	for threads := 1; threads <= 192; threads++ {
		for _, share := range divideExactly(threads, n, n) {
			top, left, bottom, right := n, n, 0, 0
			for _, p := range share {
				top, left, bottom, right = min(top, p.top), min(left, p.left), max(bottom, p.top+p.rows), max(right, p.left+p.cols)
			}
			if read := (bottom - top + 2) * (right - left + 2); 10*read*threads > 14*n*n {
				t.Fatalf("one of %d threads has %+v", threads, share)
			}
		}
	}
}
