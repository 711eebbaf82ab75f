package gaspi

// #include "binding.h"
import "C"

import (
	"slices"
	"unsafe"

	"gobench/cgo"
)

func allreduce[T float64 | uint64](l *Library, values []T, op cgo.Op) error {
	most := min(len(values), l.elements)
	mine, all := cgo.Stage[T](most), cgo.Stage[T](most)
	defer cgo.Free(mine)
	defer cgo.Free(all)
	for piece := range slices.Chunk(values, l.elements) {
		copy(mine, piece)
		code := C.gb_gaspi_reduce(unsafe.Pointer(&mine[0]), unsafe.Pointer(&all[0]), C.int(len(piece)), C.int(op))
		if code != 0 {
			return check("gaspi_allreduce", code)
		}
		copy(piece, all)
	}
	return nil
}

// Reduce replaces each value, on every rank, with its combination over all ranks. Like Broadcast and
// Gather, it is collective.
func (l *Library) Reduce(values []float64, op cgo.Op) error { return allreduce(l, values, op) }

// merge gives every rank what each has written into its own part of the data, where the others have
// zeros. GASPI has no collective that moves data, so the arrays are added up. That needs no segment, and
// is quick enough for the little that a job has to say.
func (l *Library) merge(data []byte) error {
	words := make([]uint64, (len(data)+7)/8)
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), len(data))
	copy(bytes, data)
	err := allreduce(l, words, C.GB_GASPI_MERGE)
	copy(data, bytes)
	return err
}

// Broadcast fills data, which has the same length on every rank, with rank 0's.
func (l *Library) Broadcast(data []byte) error {
	if l.rank != 0 {
		clear(data)
	}
	return l.merge(data)
}

// Gather returns every rank's data, of any length, on rank 0, and nil elsewhere.
func (l *Library) Gather(mine []byte) ([][]byte, error) {
	lengths := make([]uint64, l.size)
	lengths[l.rank] = uint64(len(mine))
	if err := allreduce(l, lengths, C.GB_GASPI_MERGE); err != nil {
		return nil, err
	}
	var total uint64
	for _, n := range lengths {
		total += n
	}
	all, parts := make([]byte, total), make([][]byte, l.size)
	rest := all
	for rank, n := range lengths {
		parts[rank], rest = rest[:n:n], rest[n:]
	}
	copy(parts[l.rank], mine)
	if err := l.merge(all); err != nil || l.rank != 0 {
		return nil, err
	}
	return parts, nil
}
