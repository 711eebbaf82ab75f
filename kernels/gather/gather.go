// Package gather holds loops that load items through a list of indices and store none of them.
//
// Each returns the sum, modulo 2^64, of the bits of all that it loaded. That costs one integer addition
// a load, which no load waits for, and lets the very code that is timed be checked.
//
// The assembly does not check indices: each must be that of an item.
package gather

import (
	"math"

	"gobench/kernels"
)

//go:generate go -C ../gen run ./gather

// Items are numbered groups of up to three components. Data holds fewer than 2^31 + 3 elements.
type Items struct {
	Data []float64
	// Component d of item k is Data[k*Width + d*Apart]. Width is 1, 3 or 4.
	Width, Apart int
	// Dims is how many components are gathered: 1 or 3.
	Dims int
}

// Lists are the neighbours of the first len(Counts) items.
type Lists struct {
	// Item i has the neighbours Index[i*Pitch:][:Counts[i]].
	Index, Counts []int32
	Pitch         int
}

// Variants lists those that this processor can run: widest instruction set first, then Hardware first,
// which takes the end of a list under a mask.
func Variants() []kernels.Indexed {
	var list []kernels.Indexed
	for _, isa := range kernels.Supported() {
		if isa == kernels.AVX2 || isa == kernels.AVX512 {
			list = append(list, kernels.Indexed{ISA: isa, Hardware: true})
		}
		list = append(list, kernels.Indexed{ISA: isa})
	}
	return list
}

// Lanes is the number of float64 in a vector of the instruction set.
func Lanes(isa kernels.ISA) int {
	return map[kernels.ISA]int{kernels.Go: 1, kernels.NEON: 2, kernels.AVX2: 4, kernels.AVX512: 8}[isa]
}

type method string

const (
	scalar method = "scalar"
	avx2          = method(kernels.AVX2)
	avx512        = method(kernels.AVX512)
)

type shape struct {
	method      method
	width, dims int
}

// routines need at least one index, pass and atom.
type routines struct {
	sweep func(x, y, z *float64, index *int32, n, passes int) uint64
	rows  func(x, y, z *float64, index, counts *int32, atoms, pitch int, force *float64) uint64
}

var assembly = map[shape]routines{}

func (it Items) routines(v kernels.Indexed) routines {
	s := shape{scalar, it.Width, it.Dims}
	if v.Hardware {
		s.method = method(v.ISA)
	}
	return assembly[s]
}

func (it Items) bases() (x, y, z *float64) {
	return &it.Data[0], &it.Data[it.Apart], &it.Data[2*it.Apart]
}

// load is the reference for all loops.
func (it Items) load(index []int32) (sum uint64) {
	x, y, z := it.Data, it.Data[it.Apart:], it.Data[2*it.Apart:]
	if it.Dims == 1 {
		for _, k := range index {
			sum += math.Float64bits(x[int(k)*it.Width])
		}
		return sum
	}
	for _, k := range index {
		at := int(k) * it.Width
		sum += math.Float64bits(x[at]) + math.Float64bits(y[at]) + math.Float64bits(z[at])
	}
	return sum
}

// Sweep returns a loop that gathers the indexed items, `passes` times over.
func (it Items) Sweep(v kernels.Indexed) func(index []int32, passes int) uint64 {
	routine := it.routines(v).sweep
	x, y, z := it.bases()
	return func(index []int32, passes int) (sum uint64) {
		if v.ISA != kernels.Go && len(index) > 0 && passes > 0 {
			return routine(x, y, z, &index[0], len(index), passes)
		}
		for range passes {
			sum += it.load(index)
		}
		return sum
	}
}

// Rows returns a loop that walks neighbour lists as a force kernel of molecular dynamics does. For each
// item i that has a list it loads i's three components, gathers the neighbours, and adds i to
// force[3*i:][:3].
func (it Items) Rows(v kernels.Indexed) func(l Lists, force []float64) uint64 {
	routine := it.routines(v).rows
	x, y, z := it.bases()
	return func(l Lists, force []float64) (sum uint64) {
		force = force[:3*len(l.Counts)]
		if v.ISA != kernels.Go && len(l.Counts) > 0 && len(l.Index) > 0 {
			return routine(x, y, z, &l.Index[0], &l.Counts[0], len(l.Counts), l.Pitch, &force[0])
		}
		for i, count := range l.Counts {
			sum += it.load(l.Index[i*l.Pitch:][:count])
			for d := range 3 {
				sum += math.Float64bits(it.Data[i*it.Width+d*it.Apart])
				force[3*i+d] += float64(i)
			}
		}
		return sum
	}
}
