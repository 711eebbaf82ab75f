package chase

import (
	"testing"
	"unsafe"

	"pgregory.net/rapid"
)

func distance(from, to *link) int {
	return int(uintptr(unsafe.Pointer(to)) - uintptr(unsafe.Pointer(from)))
}

func TestRingTakesEveryLineOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, line := rapid.IntRange(1, 1200).Draw(t, "lines"), rapid.SampledFrom([]int{64, 256}).Draw(t, "line")
		warm, loads := rapid.IntRange(0, 3*n).Draw(t, "warm"), rapid.IntRange(0, 3*n).Draw(t, "loads")
		r := New(make([]byte, n*line), line, rapid.Uint64().Draw(t, "seed"), int64(warm*line))
		seen, l := map[*link]bool{}, r.at
		for step := range n {
			if seen[l] || l.place != int64((warm+step)%n) {
				t.Fatalf("step %d reaches place %d, or a line for the second time", step, l.place)
			}
			seen[l], l = true, l.next
		}
		if l != r.at {
			t.Fatal("the ring is open")
		}
		r.Follow(loads)
		if err := r.Check(int64(loads)); err != nil {
			t.Fatal(err)
		}
		if n > 1 && r.Check(int64(loads+1)) == nil {
			t.Fatal("the check passes with a load left out")
		}
	})
}

// A prefetcher would follow a step that repeats, and would bring in a line near the last.
func TestRingHasNoPattern(t *testing.T) {
	const line, page = 64, 4096
	for _, n := range []int{768, 1024, 8192, 12288, 1<<15 + 1} {
		for seed := range uint64(4) {
			r := New(make([]byte, n*line), line, seed, 0)
			steps, most, near := map[int]int{}, 0, 0
			for range n {
				step := distance(r.at, r.at.next)
				steps[step]++
				most = max(most, steps[step])
				if max(step, -step) <= page {
					near++
				}
				r.Follow(1)
			}
			// In a random order, a step comes about once, and 128 steps are that near.
			if most > 16 || near > 200 {
				t.Errorf("%d lines, seed %d: one step comes %d times, and %d stay within a page", n, seed, most, near)
			}
		}
	}
}
