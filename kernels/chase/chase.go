// Package chase is the kernel that measures latency: it follows pointers round a ring that takes its cache lines
// in random order, so that no load can start before the one before it ends.
package chase

import (
	"fmt"
	"iter"
	"math/bits"
	"math/rand/v2"
	"unsafe"
)

// link begins each cache line of a ring.
type link struct {
	next  *link
	place int64 // in the order of the ring
}

// Ring is one thread's, with where the thread stands.
type Ring struct {
	at     *link
	links  int64
	marked int64 // the place at the last Mark
}

// New builds a ring in the bytes, which lie outside Go's heap and hold at least one line. It then reads warm bytes
// of the ring, in the ring's order but many lines at once. That leaves the caches as following it would, but
// sooner.
func New(bytes []byte, line int, seed uint64, warm int64) Ring {
	n := len(bytes) / line
	nth := func(i int) *link { return (*link)(unsafe.Pointer(&bytes[i*line])) }
	var head link // stands before the first
	last, place := &head, int64(0)
	for batch := range shuffled(n, seed) {
		for _, i := range batch {
			l := nth(i)
			last.next, l.place = l, place
			last, place = l, place+1
		}
	}
	last.next = head.next

	r := Ring{at: head.next, links: int64(n)}
	for left := warm / int64(line); left > 0; {
		for batch := range shuffled(n, seed) {
			batch = batch[:min(int64(len(batch)), left)]
			for _, i := range batch {
				r.at = nth(i).next
			}
			if left -= int64(len(batch)); left == 0 {
				break
			}
		}
	}
	r.Mark()
	return r
}

// shuffled yields the numbers below n in an order that depends only on the seed. It needs no table, whose
// own cache misses would cost more than those of the ring. It comes in batches, so that the loops over
// them have no branches that stop the processor from overlapping their misses.
func shuffled(n int, seed uint64) iter.Seq[[]int] {
	width := bits.Len(uint(n - 1))
	mask, shift := uint64(1)<<width-1, uint(width/2+1)&63
	random := rand.NewPCG(seed, uint64(n))
	var factors, offsets [4]uint64
	for i := range factors {
		factors[i], offsets[i] = random.Uint64()|1, random.Uint64()
	}
	// Each step maps the numbers of that width onto themselves, one to one.
	round := func(x uint64, i int) uint64 {
		x = (x*factors[i] + offsets[i]) & mask
		return x ^ x>>shift
	}
	return func(yield func([]int) bool) {
		var batch [256]int
		for from := uint64(0); from <= mask; from += uint64(len(batch)) {
			kept := 0
			for x := from; x < min(from+uint64(len(batch)), mask+1); x++ {
				i := int(round(round(round(round(x, 0), 1), 2), 3))
				batch[kept] = i
				kept += int(uint64(i-n) >> 63) // 1 if i < n
			}
			if !yield(batch[:kept]) {
				return
			}
		}
	}
}

// Follow makes that many dependent loads.
//
//go:noinline
func (r *Ring) Follow(loads int) {
	l := r.at
	for ; loads >= 4; loads -= 4 {
		l = l.next.next.next.next
	}
	for range loads {
		l = l.next
	}
	r.at = l
}

// Mark notes where the thread stands, for Check.
func (r *Ring) Mark() { r.marked = r.at.place }

// Check verifies that the thread stands that many loads after the last Mark.
func (r *Ring) Check(loads int64) error {
	if want := (r.marked + loads) % r.links; r.at.place != want {
		return fmt.Errorf("stopped at link %d of a ring of %d, not at %d", r.at.place, r.links, want)
	}
	return nil
}
