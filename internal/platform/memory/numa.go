package memory

import (
	"cmp"
	"os"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The kernel's memory policies, and the flag of mbind that applies one to pages that exist.
const (
	defaultPolicy = iota
	preferred
	bound
	interleaved

	moveExisting = 2
)

func mbind(pages []byte, mode, flags int, domains ...int) error {
	const maxDomains = 1024
	var set [maxDomains / 64]uint64
	for _, d := range domains {
		set[d/64] |= 1 << (d % 64)
	}
	_, _, errno := unix.Syscall6(unix.SYS_MBIND, uintptr(unsafe.Pointer(&pages[0])), uintptr(len(pages)), uintptr(mode),
		uintptr(unsafe.Pointer(&set)), maxDomains+1, uintptr(flags))
	if errno != 0 {
		return errno
	}
	return nil
}

// HasPolicy reports whether the process was started with a memory policy, as by numactl or srun --mem-bind.
func HasPolicy() bool {
	const local = 4 // numactl --localalloc asks for what the default does
	var mode int32
	_, _, errno := unix.Syscall6(unix.SYS_GET_MEMPOLICY, uintptr(unsafe.Pointer(&mode)), 0, 0, 0, 0, 0)
	return errno == 0 && mode != defaultPolicy && mode != local
}

// Start is the offset in a block at which a part begins. The part ends where the next one begins.
type Start struct{ Offset, Owner int }

// Part is whole pages of a block.
type Part struct {
	Owner int
	pages []byte
}

// Divide cuts the block at the pages in which the parts start, and joins neighbours that have the same owner.
func (b *Block) Divide(starts []Start) (parts []Part) {
	starts = slices.SortedStableFunc(slices.Values(starts), func(x, y Start) int { return cmp.Compare(x.Offset, y.Offset) })
	page, from := os.Getpagesize(), 0
	for i, s := range starts {
		to := len(b.pages)
		if i+1 < len(starts) {
			to = min(to, starts[i+1].Offset/page*page)
		}
		switch last := len(parts) - 1; {
		case to == from:
		case last >= 0 && parts[last].Owner == s.Owner:
			parts[last].pages = b.pages[from-len(parts[last].pages) : to]
		default:
			parts = append(parts, Part{s.Owner, b.pages[from:to]})
		}
		from = to
	}
	return parts
}

// Touch makes the pages of a part exist. It must come before any other write.
func (p Part) Touch() {
	for i, page := 0, os.Getpagesize(); i < len(p.pages); i += page {
		p.pages[i] = 0
	}
}

// Prefer asks for new pages on a NUMA node. It also keeps a huge page from reaching into a part that prefers
// another node, and automatic NUMA balancing from making the pages fault while they are timed.
//
// Containers and cpusets may forbid this and Pull. Locate tells what came of them.
func (p Part) Prefer(domain int) { _ = mbind(p.pages, preferred, 0, domain) }

// Pull moves the pages to a NUMA node. A first touch goes elsewhere when the node is full of page cache, whereas a
// move evicts that cache. Binding the first touch would too, but it calls the OOM killer if the node has no room.
func (p Part) Pull(domain int) {
	_ = mbind(p.pages, bound, moveExisting, domain)
	p.Prefer(domain)
}

// Locate estimates the part's bytes on each NUMA node from a sample of its pages. It is empty if the system does not tell.
func (p Part) Locate() map[int]int64 {
	const mostSamples = 1024
	page := os.Getpagesize()
	total := len(p.pages) / page
	n := min(total, mostSamples)
	addresses, domains := make([]uintptr, n), make([]int32, n)
	for i := range addresses {
		// An offset that differs from sample to sample keeps interleaved pages from all looking alike.
		from, to := i*total/n, (i+1)*total/n
		addresses[i] = uintptr(unsafe.Pointer(&p.pages[(from+int(uint32(i)*0x9e3779b1>>8)%(to-from))*page]))
	}
	_, _, errno := unix.Syscall6(unix.SYS_MOVE_PAGES, 0, uintptr(n), uintptr(unsafe.Pointer(&addresses[0])), 0, uintptr(unsafe.Pointer(&domains[0])), 0)
	bytes := map[int]int64{}
	for _, d := range domains {
		if errno == 0 && d >= 0 {
			bytes[int(d)] += int64(len(p.pages) / n)
		}
	}
	return bytes
}
