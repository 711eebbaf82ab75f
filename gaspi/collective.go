package gaspi

// #include "binding.h"
import "C"

import (
	"slices"
	"unsafe"
)

// Op combines values over ranks.
type Op int

// The reductions.
const (
	Sum Op = C.GB_GASPI_SUM
	Min Op = C.GB_GASPI_MIN
	Max Op = C.GB_GASPI_MAX
)

// mostElements is what gaspi_allreduce takes at once.
const mostElements = 255

func allreduce[T float64 | uint64](values []T, op Op) error {
	var all [mostElements]T
	for piece := range slices.Chunk(values, mostElements) {
		code := C.gb_gaspi_reduce(unsafe.Pointer(&piece[0]), unsafe.Pointer(&all[0]), C.int(len(piece)), C.int(op))
		if code != 0 {
			return check("gaspi_allreduce", code)
		}
		copy(piece, all[:])
	}
	return nil
}

// Reduce replaces each value, on every rank, with its combination over all ranks.
func (l *Library) Reduce(values []float64, op Op) error { return allreduce(values, op) }

// concatenate returns the data of ranks 0 to senders-1 on every rank. GASPI has no collective that
// moves data, so each rank fills its own part of a zeroed array and the arrays are added up. That needs
// no segment, and is quick enough for the little that a job has to say.
func (l *Library) concatenate(mine []byte, senders int) ([][]byte, error) {
	lengths := make([]uint64, senders)
	if l.rank < senders {
		lengths[l.rank] = uint64(len(mine))
	}
	if err := allreduce(lengths, C.GB_GASPI_MERGE); err != nil {
		return nil, err
	}
	var total uint64
	for _, n := range lengths {
		total += n
	}
	words := make([]uint64, (total+7)/8)
	rest := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), total)
	parts := make([][]byte, senders)
	for rank, n := range lengths {
		parts[rank], rest = rest[:n:n], rest[n:]
	}
	if l.rank < senders {
		copy(parts[l.rank], mine)
	}
	return parts, allreduce(words, C.GB_GASPI_MERGE)
}

// Broadcast returns rank 0's data on every rank.
func (l *Library) Broadcast(data []byte) ([]byte, error) {
	parts, err := l.concatenate(data, 1)
	if err != nil {
		return nil, err
	}
	return parts[0], nil
}

// Gather returns every rank's data, of any length, on rank 0, and nil elsewhere.
func (l *Library) Gather(mine []byte) ([][]byte, error) {
	parts, err := l.concatenate(mine, l.size)
	if l.rank != 0 {
		return nil, err
	}
	return parts, err
}
