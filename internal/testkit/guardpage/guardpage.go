// Package guardpage gives tests slices beside memory that faults when it is touched.
package guardpage

import (
	"os"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Element is what kernels work on.
type Element interface {
	float32 | float64 | int32 | int64 | uint32 | uint64
}

// Before returns n zeros that end where a forbidden page begins.
func Before[T Element](t testing.TB, n int) []T {
	all := between[T](t, n)
	return all[len(all)-n:]
}

// After returns n zeros that begin where a forbidden page ends.
func After[T Element](t testing.TB, n int) []T { return between[T](t, n)[:n:n] }

// between returns whole pages, for at least n elements, with a forbidden page on either side.
func between[T Element](t testing.TB, n int) []T {
	t.Helper()
	var element T
	page, size := os.Getpagesize(), int(unsafe.Sizeof(element))
	bytes := (n*size/page + 1) * page
	mapping, err := unix.Mmap(-1, 0, bytes+2*page, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(mapping) })
	if err := unix.Mprotect(mapping[page:][:bytes], unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&mapping[page])), bytes/size)
}
