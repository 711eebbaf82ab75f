package memory

// #include <sys/mman.h>
import "C"

import "unsafe"

// Pages are mapped and unmapped through libc, never by a raw system call such as unix.Munmap. UCX and libfabric cache
// what they have registered with an adapter, and learn from hooks on libc that pages are gone. If they miss that, the
// adapter keeps using the old pages for the next buffer at the same address.

func mapPages(size int) ([]byte, error) {
	start, err := C.mmap(nil, C.size_t(size), C.PROT_READ|C.PROT_WRITE, C.MAP_PRIVATE|C.MAP_ANONYMOUS, -1, 0)
	if uintptr(start) == ^uintptr(0) { // MAP_FAILED
		return nil, err
	}
	return unsafe.Slice((*byte)(start), size), nil
}

func unmapPages(mapping []byte) {
	C.munmap(unsafe.Pointer(&mapping[0]), C.size_t(len(mapping)))
}

// wishHugePages may have no effect. The record says what was obtained.
func wishHugePages(mapping []byte) {
	C.madvise(unsafe.Pointer(&mapping[0]), C.size_t(len(mapping)), C.MADV_HUGEPAGE)
}
