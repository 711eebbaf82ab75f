package mpisweep

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/benchmarks/commsweep"
	"gobench/mpi"
)

var derivedType = bench.Parsed(bench.Param{
	Name: "ddt", Short: "D",
	Help: "send one element of a derived datatype: cont, vect:STRIDE:BLOCK, or indx:FILE with lines of DISPLACEMENT,LENGTH",
}, parseShape)

// infoTransmitted is the key of the bytes that a message of a derived datatype carries.
const infoTransmitted = "transmit_size"

// shape is a value of -D, in elements. With neither a stride nor a file it is contiguous.
type shape struct {
	stride, block int
	file          string
	indexed       []numberPair // the file's lines, once they are read
}

func parseShape(text string) (shape, error) {
	kind, rest, _ := strings.Cut(strings.TrimSpace(text), ":")
	stride, block, counted := parseCounts(rest)
	switch kind = strings.ToLower(kind); {
	case kind == "cont" && rest == "":
		return shape{}, nil
	case kind == "indx" && rest != "":
		return shape{file: rest}, nil
	case kind != "vect" || !counted:
		return shape{}, fmt.Errorf("%q is not cont, vect:STRIDE:BLOCK or indx:FILE", text)
	case block > stride:
		return shape{}, fmt.Errorf("blocks of %d at a stride of %d overlap, and MPI forbids receiving into such a type", block, stride)
	}
	return shape{stride: stride, block: block}, nil
}

func checkBlocks(blocks []numberPair) error {
	blocks = slices.DeleteFunc(slices.Clone(blocks), func(b numberPair) bool { return b.B == 0 })
	slices.SortStableFunc(blocks, func(a, b numberPair) int { return cmp.Compare(a.A, b.A) })
	for i := 1; i < len(blocks); i++ {
		if before := blocks[i-1]; int(before.A)+int(before.B) > int(blocks[i].A) {
			return fmt.Errorf("the blocks of lines %d and %d overlap, and MPI forbids receiving into such a type", before.Line, blocks[i].Line)
		}
	}
	if len(blocks) == 0 {
		return errors.New("every block has the length 0")
	}
	return nil
}

// least is the number of elements in the smallest message that holds the shape.
func (h *shape) least() int {
	least := h.stride
	for _, b := range h.indexed {
		least = max(least, int(b.A)+int(b.B))
	}
	return least
}

// chooseShapeAll leaves out the sizes that are too small for it.
func (s *sweep) chooseShapeAll() (err error) {
	h := derivedType.Get(s.Run)
	if h.file != "" {
		if h.indexed, err = s.readPairsAll("-D", h.file, "DISPLACEMENT,LENGTH", checkBlocks); err != nil {
			return err
		}
	}
	s.shape = &h
	least := h.least()
	for i, one := range s.blocks {
		s.blocks[i].sizes = slices.DeleteFunc(slices.Clone(one.sizes), func(size int64) bool { return int(size) < least*one.Width() })
	}
	s.blocks = slices.DeleteFunc(s.blocks, func(one series) bool { return len(one.sizes) == 0 })
	if len(s.blocks) == 0 {
		return fault.Usagef("-D %s spans %d elements, and no size holds that many; raise -m", s.Run.Value(derivedType), least)
	}
	return nil
}

// at returns the datatype for a message of that size, and the bytes that it carries.
func (h *shape) at(e element, size int) (d *mpi.Derived, carried int) {
	d = &mpi.Derived{Blocks: 1, Stride: h.stride, Extent: size}
	switch {
	case h.indexed != nil:
		for _, b := range h.indexed {
			d.Starts, d.Lengths = append(d.Starts, b.A), append(d.Lengths, b.B)
		}
	case h.stride > 0:
		d.Blocks, d.Lengths = size/e.Width()/h.stride, []int32{int32(h.block)}
	default:
		d.Lengths = []int32{int32(size / e.Width())}
	}
	for _, length := range d.Lengths {
		carried += d.Blocks * int(length) * e.Width()
	}
	return d, carried
}

// sieve checks messages that have gaps. Its memory is the host's, and is used again at each size.
type sieve struct{ mask, want, got []byte }

// shapeTo makes the mask all ones where the datatype has data.
func (v *sieve) shapeTo(d *mpi.Derived, e element) {
	for _, b := range []*[]byte{&v.mask, &v.want, &v.got} {
		*b = slices.Grow((*b)[:0], d.Extent)[:d.Extent]
	}
	clear(v.mask)
	open := func(start int, length int32) {
		block := v.mask[start*e.Width():][:int(length)*e.Width()]
		for i := range block {
			block[i] = 0xff
		}
	}
	for i, start := range d.Starts {
		open(int(start), d.Lengths[i])
	}
	for i := 0; d.Starts == nil && i < d.Blocks; i++ {
		open(i*d.Stride, d.Lengths[0])
	}
}

// sift returns a message of that pattern, with zeros in the gaps.
func (v *sieve) sift(p commsweep.Pattern) []byte {
	commsweep.Host(v.want).Fill(p)
	for i, mask := range v.mask {
		v.want[i] &= mask
	}
	return v.want
}

func (v *sieve) compare(b commsweep.Buffer, p commsweep.Pattern) error {
	b.Read(v.got)
	if want := v.sift(p); !bytes.Equal(v.got, want) {
		for i, got := range v.got {
			if got != want[i] {
				return fmt.Errorf("byte %d is %#02x and should be %#02x", i, got, want[i])
			}
		}
	}
	return nil
}
