package memory

import (
	"math/rand/v2"
	"os"
	"testing"
	"unsafe"
)

func TestUnit(t *testing.T) {
	const mib = 1 << 20
	for _, c := range []struct{ size, hugePage, want int64 }{
		{1, 2 * mib, 2 * mib}, {900 * mib, 2 * mib, 2 * mib}, {900 * mib, 0, 2 * mib},
		{63 * mib, 512 * mib, 2 * mib}, {80 * mib, 512 * mib, 512 * mib},
	} {
		if got := unit(c.size, c.hugePage); got != c.want {
			t.Errorf("unit(%d, %d) = %d, want %d", c.size, c.hugePage, got, c.want)
		}
	}
}

// A gap between two parts of one owner would split the mapping, and cost a huge page.
func TestPartsTileTheBlock(t *testing.T) {
	b, err := Alloc(3<<20, Policy{})
	if err != nil {
		t.Fatal(err)
	}
	defer b.Free()
	random, page := rand.New(rand.NewPCG(15, 4)), os.Getpagesize()
	for range 200 {
		starts := []Start{{0, 0}}
		for range random.IntN(12) {
			starts = append(starts, Start{1 + random.IntN(len(b.Bytes)), random.IntN(3)})
		}
		at, previous := 0, -1
		for _, p := range b.Divide(starts) {
			if unsafe.SliceData(p.pages) != &b.pages[at] || len(p.pages)%page != 0 || p.Owner == previous {
				t.Fatalf("%v: a part of %d bytes for %d, at %d after one for %d", starts, len(p.pages), p.Owner, at, previous)
			}
			var latest Start
			for _, s := range starts {
				if s.Offset < at+page && s.Offset >= latest.Offset {
					latest = s
				}
			}
			if p.Owner != latest.Owner {
				t.Fatalf("%v: the page at %d went to %d", starts, at, p.Owner)
			}
			at, previous = at+len(p.pages), p.Owner
		}
		if at != len(b.pages) {
			t.Fatalf("%v: the parts end at %d", starts, at)
		}
	}
}
