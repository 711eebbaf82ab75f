package mpisweep

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gobench/internal/base/fault"
	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/benchmarks/commsweep"
	"gobench/internal/benchmarks/osu"
)

// element is a datatype that -T can name.
type element struct {
	word string
	commsweep.Element
}

var (
	chars  = element{"mpi_char", commsweep.SignedChar}
	ints   = element{"mpi_int", commsweep.Int}
	floats = element{"mpi_float", commsweep.Float}
)

// datatype is MPI's name for the element. MPI defines no arithmetic and no comparison on MPI_CHAR.
func (t *test) datatype(e element) string {
	if e == chars && (t.sums || t.swaps()) {
		return "MPI_SIGNED_CHAR"
	}
	return strings.ToUpper(e.word)
}

// series is the sizes of one datatype, which make one block of the table.
type series struct {
	element
	sizes  []int64
	window int // if it is varied
}

// series returns what the flags ask for. As in OSU's programs, sizes below one element are left out.
func (t *test) series(a bench.Args) ([]series, error) {
	if t.isBarrier() {
		return []series{{element: chars, sizes: []int64{0}}}, nil
	}
	var all []series
	for _, e := range []element{chars, ints, floats} {
		if word := datatype.Get(a); word != "all" && word != e.word || t.swaps() && e == floats {
			continue
		}
		sizes, err := t.sizes(a, e)
		if err != nil {
			return nil, err
		}
		if len(sizes) > 0 {
			all = append(all, series{element: e, sizes: sizes})
		}
	}
	switch {
	case all != nil && varyWindow.Get(a):
		return withWindows(all), nil
	case all != nil:
		return all, nil
	case t.partitioned():
		return nil, fmt.Errorf("no size holds an element of %s in each of %d partitions; raise -m or lower -q", datatype.Get(a), partitions.Get(a))
	case t.swaps():
		return nil, errors.New("-T: MPI_Compare_and_swap is not defined for MPI_FLOAT; use mpi_int")
	}
	return nil, fmt.Errorf("-m %s has no size that holds an element of %s", a.Value(messageSize), datatype.Get(a))
}

func (t *test) sizes(a bench.Args, e element) ([]int64, error) {
	width := int64(e.Width())
	if t.atomic {
		return []int64{width}, nil
	}
	bounds := osu.Range{Min: 1, Max: 4 << 20}
	if t.class == collective {
		bounds.Max = 1 << 20
	}
	var sizes []int64
	parts := max(1, partitions.Get(a))
	for _, size := range messageSize.Get(a).Or(bounds).Sizes() {
		switch {
		case size > math.MaxInt32:
			return nil, fmt.Errorf("-m: a message of %s is too large; the limit is one byte under 2 GiB, as MPI 3 counts in int", number.FormatSize(size))
		case size < width*parts && (size > 0 || t.partitioned()):
		case size%width != 0:
			return nil, fmt.Errorf("-m: %d bytes are not a whole number of %s, which has %d", size, e.word, width)
		case size%(width*parts) != 0:
			return nil, fmt.Errorf("-q: %d bytes of %s do not make %d equal partitions; begin -m at %d", size, e.word, parts, width*parts)
		default:
			sizes = append(sizes, size)
		}
	}
	return sizes, nil
}

// withinLimits drops the sizes of a collective that -M forbids with blocks for so many ranks, and returns the least
// that it dropped, or 0.
func (t *test) withinLimits(all []series, limit int64, ranks int) (kept []series, dropped int64, err error) {
	blocks := int64(1)
	if t.sends.PerRank() || t.receives.PerRank() {
		blocks = int64(ranks)
	}
	for _, s := range all {
		if n := slices.IndexFunc(s.sizes, func(size int64) bool { return size*blocks > limit }); n >= 0 {
			s.sizes, dropped = s.sizes[:n], min(s.sizes[n], cmp.Or(dropped, math.MaxInt))
		}
		if len(s.sizes) == 0 {
			continue
		}
		unit := int64(s.Width())
		if t.inBytes() {
			unit = 1
		}
		if last := slices.Max(s.sizes); t.vector() && last/unit*int64(ranks-1) > math.MaxInt32 {
			return nil, 0, fault.Usagef("-m: with %s for each of %d ranks, the displacements of %s do not fit an int", number.FormatSize(last), ranks, t.call)
		}
		kept = append(kept, s)
	}
	if kept == nil {
		return nil, 0, fault.Usagef("the least size needs a buffer of %s on %d ranks, and -M allows %s; raise -M",
			number.FormatSize(dropped*blocks), ranks, number.FormatSize(limit))
	}
	return kept, dropped, nil
}
