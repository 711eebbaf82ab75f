package sparse

import (
	"math"
	"slices"
	"unsafe"

	"github.com/klauspost/cpuid/v2"

	"gobench/kernels"
)

//go:generate go -C ../gen run ./sparse -dir ../sparse

// routine runs n iterations from the given bases and then, for each of the `ordered` entries of order,
// one iteration at that many steps from them. Steps, slot and slots are in bytes; the dense side begins
// at its slot and returns to 0 on reaching slots.
type routine func(src, dst *float64, load, save, outer *int64, order *uint32, srcStep, dstStep, slot, slots, length, n, ordered int64)

// family is the routines for one kernel in one variant. Entry n is for n indices below 2^32, which it
// keeps in registers. Entry 0 is for any pattern.
type family struct {
	kernel   string
	variant  kernels.Indexed
	routines []routine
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

// Variants lists those in which this processor can run the Copy. The reference is last.
func (c *Copy) Variants() []kernels.Indexed {
	var list []kernels.Indexed
	for _, f := range assembly {
		runs := slices.Contains(kernels.Supported(), f.variant.ISA) && (f.variant.ISA != kernels.AVX2 || cpuid.CPU.Supports(cpuid.BMI2))
		// An atomic store costs so much more than the loop around it that assembly would gain nothing.
		if runs && f.kernel == c.kernel() && (!c.Atomic || c.Save.Dense()) {
			list = append(list, f.variant)
		}
	}
	return append(list, kernels.Indexed{ISA: kernels.Go})
}

// Loop returns a function that runs the iterations [from, to) in one of the Variants, without
// allocating. It panics if they would leave an array. Indices and Order must not change afterwards.
func (c Copy) Loop(v kernels.Indexed, from, to int64) func() {
	if v.ISA == kernels.Go || from >= to {
		return func() { c.reference(from, to) }
	}
	length, first, last, n := int64(c.length()), from, to-1, to-from
	var order []uint32
	if c.Order != nil {
		order = c.Order[from:to]
		first, last, n = 0, int64(slices.Max(order)), 0
	}
	begin := func(a Access, data []float64) *float64 {
		if a.Dense() {
			return &data[: length*c.Wrap : len(data)][0]
		}
		least, greatest := a.Bounds()
		_, _, _ = data[least], data[greatest+a.Delta*last], a.Index[length-1]
		return &data[a.Delta*first]
	}
	src, dst, run := begin(c.Load, c.Src), begin(c.Save, c.Dst), c.routine(v)
	load, save, outer := unsafe.SliceData(c.Load.Index), unsafe.SliceData(c.Save.Index), unsafe.SliceData(c.Load.Outer)
	if outer == nil {
		outer = unsafe.SliceData(c.Save.Outer)
	}
	slot, slots := 8*length*(from%c.Wrap), 8*length*c.Wrap
	return func() {
		run(src, dst, load, save, outer, unsafe.SliceData(order), 8*c.Load.Delta, 8*c.Save.Delta, slot, slots, length, n, int64(len(order)))
	}
}

func (c *Copy) routine(v kernels.Indexed) routine {
	f := assembly[slices.IndexFunc(assembly, func(f family) bool { return f.kernel == c.kernel() && f.variant == v })]
	if c.length() < len(f.routines) && slices.Max(slices.Concat(c.Load.Index, c.Save.Index)) <= math.MaxUint32 {
		return f.routines[c.length()]
	}
	return f.routines[0]
}
