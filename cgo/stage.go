package cgo

// #include <stdlib.h>
// static void gb_pass_through_check(void **buffer) {}
import "C"

import "unsafe"

// Element is what a library's buffer holds.
type Element interface {
	~byte | ~int32 | ~uint64 | ~float64
}

// Stage returns n zeros in C's heap, for data on its way to or from a library. Free releases them.
//
// No library may be given Go's memory as a buffer. RDMA libraries keep a buffer registered until libc tells
// them that it is gone, and Go returns pages to the kernel without libc. The adapter would go on using the old pages.
//
// A binding therefore copies through a stage. Where a copy would be timed, it passes C a pointer to the
// buffer's pointer, and cgo's own check then panics on a buffer of Go's.
func Stage[T Element](n int) []T {
	var element T
	// With one element more, an empty stage has an address too.
	stage := unsafe.Slice((*T)(C.malloc(C.size_t(n+1)*C.size_t(unsafe.Sizeof(element)))), n+1)[:n]
	clear(stage)
	return stage
}

// StageCopy is Stage for a copy of the values.
func StageCopy[T Element](values []T) []T {
	stage := Stage[T](len(values))
	copy(stage, values)
	return stage
}

// RefuseGoMemory panics if the buffer is Go's, for a binding that passes it where cgo's check cannot see it.
func RefuseGoMemory(buffer []byte) {
	start := unsafe.Pointer(unsafe.SliceData(buffer))
	C.gb_pass_through_check(&start)
}

// Free releases a stage.
func Free[T Element](stage []T) { C.free(unsafe.Pointer(unsafe.SliceData(stage))) }
