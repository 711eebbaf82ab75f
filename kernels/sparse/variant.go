package sparse

import (
	"slices"

	"github.com/klauspost/cpuid/v2"

	"gobench/kernels"
)

//go:generate go -C ../gen run ./sparse

// Variant is one way to run a Copy.
type Variant struct {
	kernels.Indexed
	// NonTemporal stores are scalar and bypass the caches, which saves reading each line before it is written.
	NonTemporal bool
	// Streams is the number of equal parts of the iterations that take turns, a few lines at a time.
	// The processor's prefetcher follows each, so more of them keep more lines in flight.
	Streams int
	// Prefetch makes each turn prefetch the lines that a later one will index. Its distance counts only
	// lines that are indexed, so that it means as many requests in flight at any stride.
	Prefetch kernels.Prefetch
}

// String joins the instruction set and the kind of access or store: "avx512-hw", "avx2-nt".
func (v Variant) String() string {
	if v.NonTemporal {
		return string(v.ISA) + "-nt"
	}
	return v.Indexed.String()
}

// family is the routines for one kernel with one kind of instruction. Entry n is for n indices below
// 2^32, which it keeps in registers. Entry 0 is for any pattern.
type family struct {
	kernel string
	kernels.Indexed
	nonTemporal bool
	routines    []routine
}

// assembly holds the families for this architecture.
var assembly []family

func (c *Copy) kernel() string {
	switch {
	case c.Load.Outer != nil:
		return "multigather"
	case c.Save.Outer != nil:
		return "multiscatter"
	case c.Save.Dense():
		return "gather"
	case c.Load.Dense():
		return "scatter"
	}
	return "gs"
}

// Variants lists those in which this processor can run the Copy: widest instruction set first, then
// Hardware first, ordinary stores first, fewest streams first and no prefetching first. The reference
// is last. Which have non-temporal stores, several streams or prefetching depends on the pattern, and
// later versions may add more.
func (c *Copy) Variants() []Variant {
	regular := c.Order == nil && c.length() <= longestInStreams
	streams := []int{1}
	if regular && !c.storesOverlap() {
		streams = append(streams, 2, 4, 8)
	}
	var list []Variant
	for _, f := range assembly {
		runs := slices.Contains(kernels.Supported(), f.ISA) && (f.ISA != kernels.AVX2 || cpuid.CPU.Supports(cpuid.BMI2))
		// An atomic store costs so much more than the loop around it that assembly would gain nothing.
		if !runs || f.kernel != c.kernel() || c.Atomic && !c.Save.Dense() || f.nonTemporal && !c.fillsLines() {
			continue
		}
		for _, n := range streams {
			for _, p := range prefetches(n) {
				if !p.On() || regular && (c.Load.Delta > 0 || c.Save.Delta > 0 && !f.nonTemporal) {
					list = append(list, Variant{f.Indexed, f.nonTemporal, n, p})
				}
			}
		}
	}
	return append(list, Variant{Indexed: kernels.Indexed{ISA: kernels.Go}, Streams: 1})
}

// prefetches lists those to try with so many streams. One to L1 is 64 lines ahead in all streams together, and at
// least 16 in each. One to L2 is four times as far.
func prefetches(streams int) []kernels.Prefetch {
	near := max(1024, 4096/streams)
	return []kernels.Prefetch{{}, {Level: 1, Distance: near}, {Level: 2, Distance: 4 * near}}
}

// storesOverlap reports whether one iteration scatters among another's elements, so that their order may show.
func (c *Copy) storesOverlap() bool {
	least, greatest := c.Save.Bounds()
	return !c.Save.Dense() && greatest-least >= c.Save.Delta
}

// fillsLines reports whether the stores of each iteration begin where those of the last one ended, without gaps.
// A non-temporal store of part of a line is many times slower than an ordinary one.
func (c *Copy) fillsLines() bool {
	if c.Save.Dense() {
		return c.Wrap > 1
	}
	if c.Order != nil || c.Save.Delta != int64(c.length()) || c.storesOverlap() {
		return false
	}
	least, _ := c.Save.Bounds()
	stored := make([]bool, c.length())
	for j := range stored {
		stored[c.Save.Offset(j)-least] = true
	}
	return !slices.Contains(stored, false)
}
