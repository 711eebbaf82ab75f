package sparse

import (
	"slices"
	"testing"
	"unsafe"

	"gobench/internal/testkit/guardpage"
)

func TestVariantsSuitThePattern(t *testing.T) {
	row := Access{Index: []int64{1, 0, 3, 2}, Delta: 4}
	with := func(delta int64, index ...int64) Access { return Access{Index: index, Delta: delta} }
	for name, test := range map[string]struct {
		Copy
		overlap, fills bool
	}{
		"a gather into one row": {Copy{Load: row, Wrap: 1}, false, false},
		"a gather into many":    {Copy{Load: row, Wrap: 9}, false, true},
		"whole rows":            {Copy{Save: row, Wrap: 1}, false, true},
		"rows in any order":     {Copy{Save: row, Wrap: 1, Order: []uint32{1, 0}}, false, false},
		"rows with gaps":        {Copy{Save: with(5, row.Index...), Wrap: 1}, false, false},
		"rows with a hole":      {Copy{Save: with(4, 0, 1, 1, 3), Wrap: 1}, false, false},
		"rows that overlap":     {Copy{Save: with(3, row.Index...), Wrap: 1}, true, false},
		"a wide pattern":        {Copy{Save: with(2, 7, 9), Wrap: 1}, true, false},
	} {
		if overlap, fills := test.storesOverlap(), test.fillsLines(); overlap != test.overlap || fills != test.fills {
			t.Errorf("%s: overlap %t, fills lines %t", name, overlap, fills)
		}
	}
}

// No result shows a prefetch, so this follows the lists: from some turn on, each line must have been asked
// for before its first use, and once.
func TestEachLineIsPrefetchedOnceBeforeItsUse(t *testing.T) {
	data := guardpage.After[float64](t, line)
	for _, a := range []Access{
		{Index: []int64{0, 1, 2, 3, 4, 5, 6, 7}, Delta: 8},
		{Index: []int64{0, 24, 48, 72, 360}, Delta: 1},
		{Index: []int64{0, 128, 256, 384}, Delta: 512},
		{Index: []int64{482, 0, 2, 490}, Delta: 482},
		{Index: []int64{2, 0}, Outer: []int64{15, 99, 3}, Delta: 41},
	} {
		for skew := range int64(line) {
			turn, _ := (&Copy{Load: a, Wrap: 1}).turns(1, 1<<20)
			list := a.prefetchList(&data[skew], turn, 4096)
			asked, used := map[int64]int{}, map[int64]bool{}
			for round := range int64(200) {
				base := int64(uintptr(unsafe.Pointer(&data[skew]))) + 8*round*turn*a.Delta
				for _, offset := range list[:slices.Index(list, 0)] {
					asked[(base+offset)/64]++
				}
				for i := range turn {
					for j := range a.Index {
						l := (base + 8*(a.Offset(j)+i*a.Delta)) / 64
						if round >= 100 && !used[l] && asked[l] != 1 {
							t.Fatalf("%+v from element %d: a new line of turn %d was asked for %d times", a, skew, round, asked[l])
						}
						used[l] = true
					}
				}
			}
		}
	}
}
