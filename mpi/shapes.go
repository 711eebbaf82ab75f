package mpi

// #include "calls.h"
import "C"

import (
	"slices"
	"unsafe"

	"gobench/cgo"
)

// Derived is a derived datatype, in elements of a Loop's Datatype. With Starts it is indexed, and has a length for each.
// Otherwise it has one length, and is a vector of Blocks or, without a Stride, contiguous.
type Derived struct {
	Blocks, Stride  int
	Starts, Lengths []int32
	// Extent is the bytes from one rank's message to the next in a collective's buffer.
	Extent int
}

func (d *Derived) commit(base C.int) error {
	starts, lengths := cgo.StageCopy(d.Starts), cgo.StageCopy(d.Lengths)
	defer cgo.Free(starts)
	defer cgo.Free(lengths)
	blocks, indexed := d.Blocks, (*C.int)(nil)
	if d.Starts != nil {
		blocks, indexed = len(starts), ints(starts)
	}
	return check("making the datatype", C.gb_mpi_make_type(base, C.size_t(d.Extent), C.int(blocks), C.int(d.Stride), indexed, ints(lengths)))
}

func ints(stage []int32) *C.int { return (*C.int)(unsafe.SliceData(stage)) }

// Grid returns the sides that MPI_Dims_create gives a grid of all ranks.
func (l *Library) Grid(dimensions int) ([]int32, error) {
	sides := cgo.Stage[int32](dimensions)
	defer cgo.Free(sides)
	code := C.gb_mpi_grid(l.size, C.int(dimensions), ints(sides))
	return slices.Clone(sides), check("MPI_Dims_create", code)
}

// OpenGraph names this rank's neighbours, for the loops of neighbourhood collectives. Ranks keep their
// numbers. It is collective, and so is CloseGraph.
func (l *Library) OpenGraph(sources, destinations []int32) error {
	from, to := cgo.StageCopy(sources), cgo.StageCopy(destinations)
	weights := cgo.StageCopy(slices.Repeat([]int32{1}, max(len(from), len(to))))
	defer cgo.Free(from)
	defer cgo.Free(to)
	defer cgo.Free(weights)
	return check("MPI_Dist_graph_create_adjacent", C.gb_mpi_open_graph(C.int(len(from)), ints(from), C.int(len(to)), ints(to), ints(weights)))
}

// CloseGraph frees what OpenGraph made.
func (l *Library) CloseGraph() error { return check("MPI_Comm_free", C.gb_mpi_close_graph()) }
