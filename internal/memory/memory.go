// Package memory allocates buffers outside the Go heap.
package memory

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"

	"gobench/internal/number"
)

const hugePage = 2 << 20

// Policy says where and in what pages a block lies. The zero Policy asks for huge pages on the NUMA
// node of the thread that first touches them.
type Policy struct {
	Domains    []int // NUMA nodes: one is bound to, several are interleaved
	SmallPages bool
}

// Block is zeroed memory that begins on a huge-page boundary. No page exists until it is touched.
type Block struct {
	Bytes   []byte
	mapping []byte
}

// Alloc maps a block.
func Alloc(size int64, p Policy) (*Block, error) {
	rounded := int(size+hugePage-1) / hugePage * hugePage
	mapping, err := mapPages(rounded + hugePage)
	if err != nil {
		return nil, fmt.Errorf("cannot allocate %s: %w", number.FormatSize(size), err)
	}
	skip := -uintptr(unsafe.Pointer(&mapping[0])) % hugePage
	b := &Block{Bytes: mapping[skip:][:size:size], mapping: mapping}
	if !p.SmallPages {
		wishHugePages(mapping)
	}
	if err := bind(mapping, p.Domains); err != nil {
		b.Free()
		return nil, err
	}
	return b, nil
}

func bind(mapping []byte, domains []int) error {
	if len(domains) == 0 {
		return nil
	}
	const bound, interleaved, maxDomains = 2, 3, 1024
	var set [maxDomains / 64]uint64
	for _, d := range domains {
		set[d/64] |= 1 << (d % 64)
	}
	mode := uintptr(bound)
	if len(domains) > 1 {
		mode = interleaved
	}
	_, _, errno := unix.Syscall6(unix.SYS_MBIND, uintptr(unsafe.Pointer(&mapping[0])), uintptr(len(mapping)), mode,
		uintptr(unsafe.Pointer(&set)), maxDomains+1, 0)
	if errno != 0 {
		return fmt.Errorf("cannot place memory on NUMA nodes %v: %w", domains, errno)
	}
	return nil
}

// Free unmaps the block. Its views must not be used afterwards.
func (b *Block) Free() {
	if b.mapping != nil {
		unmapPages(b.mapping)
	}
	b.Bytes, b.mapping = nil, nil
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
