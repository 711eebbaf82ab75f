// Package memory allocates buffers outside the Go heap.
package memory

import (
	"fmt"
	"unsafe"

	"gobench/internal/base/number"
	"gobench/internal/platform/machine"
)

// Alignment is the least that a block is aligned and rounded to: a huge page, where base pages have 4 KiB.
const Alignment = 2 << 20

// Policy says where and in what pages a block lies. The zero Policy asks for huge pages, and leaves
// their place to the process's memory policy.
type Policy struct {
	Domains    []int // NUMA nodes: one is bound to, several are interleaved
	SmallPages bool
}

// Block is zeroed memory that begins on a huge-page boundary. No page exists until it is touched.
type Block struct {
	Bytes   []byte
	pages   []byte // Bytes, rounded up
	mapping []byte
}

// unit returns what a block of that size is aligned and rounded to. Where a huge page is as large as 512 MiB,
// small blocks do without, since every rank would otherwise hold that much for each.
func unit(size, hugePage int64) int64 {
	if size < hugePage/8 {
		return Alignment
	}
	return max(hugePage, Alignment)
}

// Footprint returns the bytes of memory that a block of that size can come to hold.
func Footprint(size int64) int64 {
	u := unit(size, machine.Here().HugePageBytes)
	return (size + u - 1) / u * u
}

// Alloc maps a block.
func Alloc(size int64, p Policy) (*Block, error) {
	align, rounded := unit(size, machine.Here().HugePageBytes), Footprint(max(1, size))
	mapping, err := mapPages(int(rounded + align))
	if err != nil {
		return nil, fmt.Errorf("cannot allocate %s: %w", number.FormatSize(size), err)
	}
	pages := mapping[-uintptr(unsafe.Pointer(&mapping[0]))%uintptr(align):][:rounded]
	b := &Block{Bytes: pages[:size:size], pages: pages, mapping: mapping}
	if !p.SmallPages {
		wishHugePages(pages)
	}
	if len(p.Domains) == 0 {
		return b, nil
	}
	mode := bound
	if len(p.Domains) > 1 {
		mode = interleaved
	}
	if err := mbind(pages, mode, 0, p.Domains...); err != nil {
		b.Free()
		return nil, fmt.Errorf("cannot place memory on NUMA nodes %v: %w", p.Domains, err)
	}
	return b, nil
}

// Free unmaps the block. Its views must not be used afterwards.
func (b *Block) Free() {
	if b.mapping != nil {
		unmapPages(b.mapping)
	}
	*b = Block{}
}

// Stagger, in bytes, keeps the same element of several arrays in different cache sets and memory banks.
const Stagger = 1344

// Apart returns the bytes from the start of an array of that size to the start of the next in a block.
func Apart[T int | int64](size T) T {
	const page = 4096
	return (size+page-1)/page*page + Stagger
}

// View returns n elements of the block, from the given byte on.
func View[T float32 | float64 | int32 | int64 | uint32 | uint64](b *Block, offset, n int) []T {
	var element T
	bytes := b.Bytes[offset:][:n*int(unsafe.Sizeof(element))]
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(bytes))), n)
}
