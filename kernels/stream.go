package kernels

import (
	"cmp"
	"maps"
	"slices"
	"unsafe"
)

//go:generate go -C gen run ./stream -dir ..

// Loop assigns to every element of dst from the same element of x and y, and the scalar s.
// All three must have the same length, even where the kernel does not read y.
type Loop func(dst, x, y []float64, s float64)

// Kernel is an elementwise operation on float64 arrays.
type Kernel struct {
	name   string
	arrays int // loaded or stored
	ref    Loop
}

// The STREAM kernels.
var (
	Copy  = Kernel{"copy", 2, copyGo}
	Scale = Kernel{"scale", 2, scaleGo}
	Add   = Kernel{"add", 3, addGo}
	Triad = Kernel{"triad", 3, triadGo}
)

// copyGo is a loop like the others, because memmove would choose its own kind of store.
func copyGo(dst, x, _ []float64, _ float64) {
	for i, v := range x[:len(dst)] {
		dst[i] = v
	}
}

func scaleGo(dst, x, _ []float64, s float64) {
	for i, v := range x[:len(dst)] {
		dst[i] = s * v
	}
}

func addGo(dst, x, y []float64, _ float64) {
	y = y[:len(dst)]
	for i, v := range x[:len(dst)] {
		dst[i] = v + y[i]
	}
}

func triadGo(dst, x, y []float64, s float64) {
	y = y[:len(dst)]
	for i, v := range x[:len(dst)] {
		dst[i] = v + s*y[i]
	}
}

// Name is the kernel's name in lower case.
func (k Kernel) Name() string { return k.name }

// Bytes counts what a pass over n elements loads and stores. As in STREAM, the read that an ordinary
// store may cause is not counted.
func (k Kernel) Bytes(n int64) int64 { return 8 * n * int64(k.arrays) }

// Variant is one way to run a kernel.
type Variant struct {
	ISA ISA
	// NonTemporal stores go past the caches, which saves reading each line before it is written.
	NonTemporal bool
	// Streams is the number of equal parts of each array that are walked side by side. More of them
	// keep more prefetches in flight for one core; fewer are kinder to memory that is saturated.
	Streams int
}

// String joins the instruction set and the kind of store: "avx2-nt".
func (v Variant) String() string {
	if v.NonTemporal {
		return string(v.ISA) + "-nt"
	}
	return string(v.ISA) + "-cached"
}

// routine walks Streams adjacent runs of n elements each. n is a positive multiple of its step, and
// dst is aligned to a line.
type routine func(dst, x, y *float64, s float64, n int)

// assembly holds the routines for this architecture, by kernel.
var assembly map[string]map[Variant]routine

// In elements. The generator's steps divide widestStep.
const (
	line       = 8
	widestStep = 4 * line
	page       = 512
)

// Variants lists those that this processor can run: widest instruction set first, then ordinary
// stores first, then fewest streams first.
func (k Kernel) Variants() []Variant {
	isas := Supported()
	list := slices.DeleteFunc(slices.Collect(maps.Keys(assembly[k.name])), func(v Variant) bool {
		return !slices.Contains(isas, v.ISA)
	})
	slices.SortFunc(list, func(a, b Variant) int {
		return cmp.Or(slices.Index(isas, a.ISA)-slices.Index(isas, b.ISA), cmp.Compare(a.String(), b.String()), a.Streams-b.Streams)
	})
	return append(list, Variant{ISA: Go, Streams: 1})
}

// Loop returns one of the kernel's Variants, for arrays of any length and alignment.
func (k Kernel) Loop(v Variant) Loop {
	if v.ISA == Go {
		return k.ref
	}
	several, single := assembly[k.name][v], assembly[k.name][Variant{v.ISA, v.NonTemporal, 1}]
	return func(dst, x, y []float64, s float64) {
		n := len(dst)
		x, y = x[:n], y[:n]
		at := min(n, int(-uintptr(unsafe.Pointer(unsafe.SliceData(dst)))/8%line))
		k.ref(dst[:at], x, y, s)
		// Runs begin at different places in a page, or they would compete for the same cache sets.
		if run := ((n-at)/v.Streams/page-1)*page + page/v.Streams; v.Streams > 1 && run > 0 {
			several(&dst[at], &x[at], &y[at], s, run)
			at += run * v.Streams
		}
		if run := (n - at) / widestStep * widestStep; run > 0 {
			single(&dst[at], &x[at], &y[at], s, run)
			at += run
		}
		k.ref(dst[at:], x[at:], y[at:], s)
	}
}
