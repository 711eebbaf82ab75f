package kernels

import (
	"unsafe"

	"github.com/klauspost/cpuid/v2"
)

//go:generate go -C gen run ./stream

// Loop assigns to every element of dst from the same element of x and y, and the scalar s.
// All three must have the same length, even where the kernel does not read y.
type Loop func(dst, x, y []float64, s float64)

// Kernel is an elementwise operation on float64 arrays.
type Kernel struct {
	name      string
	arrays    int // loaded or stored
	reference Loop
	preferred string // names routines that replace the kernel's own, where they exist
}

// The STREAM kernels.
var (
	Copy  = Kernel{"copy", 2, copyGo, ""}
	Scale = Kernel{"scale", 2, scaleGo, ""}
	Add   = Kernel{"add", 3, addGo, ""}
	Triad = Kernel{"triad", 3, triadGo, triadFor(cpuid.CPU.VendorID)}
)

// unfusedTriad names the AVX2 routines that multiply and then add. In L1, Zen 3 runs them 1.4 times as fast
// as those with FMAs, and Emerald Rapids 0.9 times.
const unfusedTriad = "unfusedTriad"

func triadFor(vendor cpuid.Vendor) string {
	if vendor == cpuid.AMD {
		return unfusedTriad
	}
	return ""
}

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
	// NonTemporal stores bypass the caches, which saves reading each line before it is written.
	NonTemporal bool
	// Streams is the number of equal parts of each array that are walked side by side. More of them
	// keep more prefetches in flight for one core; fewer are faster when memory is saturated.
	Streams int
	// Prefetch is for the arrays that are read, and needs several streams.
	Prefetch Prefetch
}

// form is the traits of a variant that need a routine of their own.
type form struct {
	isa         ISA
	nonTemporal bool
	streams     int
}

func (v Variant) form() form { return form{v.ISA, v.NonTemporal, v.Streams} }

// String joins the instruction set and the kind of store: "avx2-nt".
func (v Variant) String() string {
	if v.NonTemporal {
		return string(v.ISA) + "-nt"
	}
	return string(v.ISA) + "-cached"
}

// routine walks Streams adjacent runs of n elements each. n is a positive multiple of its step, and
// dst is aligned to a line. level and distance are those of a Prefetch.
type routine func(dst, x, y *float64, s float64, n, level, distance int)

type slot struct {
	kernel string
	form
}

// stanzaRoutine makes passes over count stanzas of n elements, each followed by jump that it skips.
type stanzaRoutine func(dst, x, y *float64, s float64, n, jump, count, passes int)

type stanzaSlot struct {
	kernel string
	isa    ISA
	length int // the n that it is written for, from 1 to a line, or 0 for any
}

// The routines for this architecture. Those of sums walk runs as a routine does, in steps of a line
// where there is one stream.
var (
	assembly       = map[slot]routine{}
	stanzaAssembly = map[stanzaSlot]stanzaRoutine{}
	sumAssembly    = map[form]func(x *float64, n, passes, level, distance int) float64{}
)

// In elements. The generator's steps divide widestStep.
const (
	line       = 8
	widestStep = 4 * line
	page       = 512
)

// Variants lists those that this processor can run: widest instruction set first, then ordinary
// stores first, then fewest streams first, then in the order of Prefetches.
func (k Kernel) Variants() []Variant {
	return variantsWhere(func(f form) bool { return assembly[slot{k.name, f}] != nil })
}

func variantsWhere(exists func(form) bool) (list []Variant) {
	for _, isa := range Supported() {
		for _, nonTemporal := range []bool{false, true} {
			for _, streams := range []int{1, 2, 4, 8} {
				for _, p := range Prefetches {
					if v := (Variant{isa, nonTemporal, streams, p}); exists(v.form()) && (streams > 1 || !p.On()) {
						list = append(list, v)
					}
				}
			}
		}
	}
	return append(list, Variant{ISA: Go, Streams: 1})
}

// LeastForStreams is the length of array from which several streams walk at least 7/8 of it.
const LeastForStreams = 16 * page

// streamLength returns the length of each of several streams within n elements, or 0 if they are too few.
// It is an odd multiple of page/Streams, so that the runs begin at different places in a page and do not
// compete for the same cache sets. What the runs leave over is less than two pages.
func (v Variant) streamLength(n int) int {
	if v.Streams == 1 {
		return 0
	}
	return max(0, (n/page-1)|1) * (page / v.Streams)
}

func (k Kernel) routine(f form) routine {
	if r := assembly[slot{k.preferred, f}]; r != nil {
		return r
	}
	return assembly[slot{k.name, f}]
}

func (k Kernel) stanzaRoutine(isa ISA, stride int) stanzaRoutine {
	if stride > line {
		stride = 0
	}
	if r := stanzaAssembly[stanzaSlot{k.preferred, isa, stride}]; r != nil {
		return r
	}
	return stanzaAssembly[stanzaSlot{k.name, isa, stride}]
}

// Loop returns one of the kernel's Variants, with any distance of prefetching, for arrays of any length and alignment. dst may be x or y.
func (k Kernel) Loop(v Variant) Loop {
	if v.ISA == Go {
		return k.reference
	}
	several, single := k.routine(v.form()), k.routine(form{v.ISA, v.NonTemporal, 1})
	return func(dst, x, y []float64, s float64) {
		n := len(dst)
		x, y = x[:n], y[:n]
		at := min(n, int(-uintptr(unsafe.Pointer(unsafe.SliceData(dst)))/8%line))
		k.reference(dst[:at], x, y, s)
		if run := v.streamLength(n - at); run > 0 {
			several(&dst[at], &x[at], &y[at], s, run, v.Prefetch.Level, v.Prefetch.Distance)
			at += run * v.Streams
		}
		if run := (n - at) / widestStep * widestStep; run > 0 {
			single(&dst[at], &x[at], &y[at], s, run, 0, 0)
			at += run
		}
		k.reference(dst[at:], x[at:], y[at:], s)
	}
}

// Stanzas returns a loop with ordinary stores that does stride elements and skips jump, as often as
// both fit into dst, and does all that a number of times. stride must be positive. Only Scale and Triad
// have it in assembly.
func (k Kernel) Stanzas(isa ISA, stride, jump int) func(dst, x, y []float64, s float64, passes int) {
	whole, period := k.stanzaRoutine(isa, stride), stride+jump
	return func(dst, x, y []float64, s float64, passes int) {
		n := len(dst)
		x, y = x[:n], y[:n]
		if whole != nil && n >= period {
			whole(&dst[0], &x[0], &y[0], s, stride, jump, n/period, passes)
			return
		}
		for range passes {
			for at := 0; at+period <= n; at += period {
				k.reference(dst[at:at+stride], x[at:], y[at:], s)
			}
		}
	}
}

// SumVariants lists the variants of Sum, in the order of Kernel.Variants.
func SumVariants() []Variant {
	return variantsWhere(func(f form) bool { return sumAssembly[f] != nil })
}

// Sum returns a loop that makes some passes over an array, and adds up all that it reads in an order
// of its own.
func Sum(v Variant) func(x []float64, passes int) float64 {
	several, single := sumAssembly[v.form()], sumAssembly[form{v.ISA, false, 1}]
	return func(x []float64, passes int) (total float64) {
		if whole := len(x) / line * line; single != nil && v.Streams == 1 && whole > 0 {
			total, x = single(&x[0], whole, passes, 0, 0), x[whole:]
			if len(x) == 0 {
				return total
			}
		}
		for range passes {
			rest := x
			if run := v.streamLength(len(rest)); run > 0 {
				total, rest = total+several(&rest[0], run, 1, v.Prefetch.Level, v.Prefetch.Distance), rest[run*v.Streams:]
			}
			if whole := len(rest) / line * line; single != nil && whole > 0 {
				total, rest = total+single(&rest[0], whole, 1, 0, 0), rest[whole:]
			}
			total += sumGo(rest)
		}
		return total
	}
}

// sumGo keeps eight partial sums, as the assembly does. One would measure the latency of an addition.
func sumGo(x []float64) float64 {
	var a, b, c, d, e, f, g, h float64
	for ; len(x) >= 8; x = x[8:] {
		a, b, c, d, e, f, g, h = a+x[0], b+x[1], c+x[2], d+x[3], e+x[4], f+x[5], g+x[6], h+x[7]
	}
	for _, v := range x {
		a += v
	}
	return a + b + c + d + e + f + g + h
}
