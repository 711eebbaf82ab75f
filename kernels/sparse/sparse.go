// Package sparse holds Spatter's five loops: a plain Go reference, and assembly for AVX2, AVX-512 and
// NEON. Every variant makes each load and store of the reference once, each indexed one by its own
// address, and gives the same result. With one stream, it also keeps the reference's order.
package sparse

import (
	"math"
	"sync/atomic"
	"unsafe"
)

// Access says which elements of an array an iteration touches. The zero Access is dense: iteration i
// touches row i mod Wrap, of as many elements as the other side has indices.
type Access struct {
	// Index has an entry for each element: its offset or, if Outer is set, where to find that in Outer.
	Index, Outer []int64
	// Delta is the distance in elements from one base to the next. No delta, index or offset is negative.
	Delta int64
}

// Dense reports whether the access has no indices.
func (a Access) Dense() bool { return a.Index == nil }

// Offset returns the distance of element j from the base.
func (a Access) Offset(j int) int64 {
	if a.Outer != nil {
		return a.Outer[a.Index[j]]
	}
	return a.Index[j]
}

// Bounds returns the least and the greatest Offset. They mean nothing for a dense access.
func (a Access) Bounds() (least, greatest int64) {
	least = math.MaxInt64
	for j := range a.Index {
		least, greatest = min(least, a.Offset(j)), max(greatest, a.Offset(j))
	}
	return least, greatest
}

// Copy moves elements from one array to another, which must not overlap it. Either one side is dense,
// or both have equally many indices and no Outer. A side that is not dense has at least one index.
type Copy struct {
	Src, Dst   []float64
	Load, Save Access
	// Wrap is the number of rows on the dense side. It is at least 1, even where there is none.
	Wrap int64
	// Order, if set, puts the base of iteration i at Delta*Order[i], and not at Delta*i.
	Order []uint32
	// Atomic makes the indexed stores sequentially consistent atomic ones.
	Atomic bool
}

func (c *Copy) length() int { return max(len(c.Load.Index), len(c.Save.Index)) }

// reference runs the iterations [from, to).
func (c *Copy) reference(from, to int64) {
	length, row := int64(c.length()), from%c.Wrap
	for i := from; i < to; i++ {
		base := i
		if c.Order != nil {
			base = int64(c.Order[i])
		}
		switch {
		case c.Save.Dense():
			c.gather(c.Dst[row*length:], c.Src[base*c.Load.Delta:])
		case c.Load.Dense():
			c.scatter(c.Dst[base*c.Save.Delta:], c.Src[row*length:])
		default:
			c.gatherScatter(c.Dst[base*c.Save.Delta:], c.Src[base*c.Load.Delta:])
		}
		row++
		if row == c.Wrap {
			row = 0
		}
	}
}

func (c *Copy) gather(dst, src []float64) {
	load := c.Load
	for j := range load.Index {
		dst[j] = src[load.Offset(j)]
	}
}

func (c *Copy) scatter(dst, src []float64) {
	save := c.Save
	for j := range save.Index {
		c.store(&dst[save.Offset(j)], src[j])
	}
}

func (c *Copy) gatherScatter(dst, src []float64) {
	from := c.Load.Index
	for j, to := range c.Save.Index {
		c.store(&dst[to], src[from[j]])
	}
}

func (c *Copy) store(to *float64, value float64) {
	if c.Atomic {
		atomic.StoreUint64((*uint64)(unsafe.Pointer(to)), math.Float64bits(value))
	} else {
		*to = value
	}
}
