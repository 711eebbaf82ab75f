package cuda

/*
#include <stdlib.h>
#include "calls.h"
*/
import "C"

import (
	"fmt"
	"math"
	"unsafe"
)

const (
	// plainShared is the shared memory that any block may have without asking.
	plainShared = 48 << 10
	// MostBlocks is the limit of a grid.
	MostBlocks = math.MaxInt32
)

// Shape is the size of a launch: from 1 to MostBlocks blocks, each within the GPU's MostThreads and MostShared.
type Shape struct {
	Blocks  int64
	Threads int // in a block
	Shared  int // bytes that each block holds, unused, so that fewer run at once
}

// Work is a launch from Kernel or a copy from Copy, ready to be run any number of times on the device
// whose memory it names.
type Work struct {
	c     *C.gb_cuda_work
	doing string
	// onHost marks work that begins before the device gets to it.
	onHost bool
}

// Kernel prepares a launch of one of those in this package's kernels folder, which serve gobench's
// benchmarks and change with them. Each argument is one 64-bit word: a Pointer, a count or the bits of a
// float64. Shared memory over 48 KiB is granted to the kernel itself, so the latest such Shape holds.
func (d *Device) Kernel(name string, s Shape, args ...uint64) (Work, error) {
	w := Work{doing: "running " + name}
	if s.Blocks > MostBlocks {
		return w, fmt.Errorf("%s would need %d blocks, and the limit is %d", name, s.Blocks, MostBlocks)
	}
	if len(args) > C.GB_CUDA_MOST_ARGUMENTS {
		return w, fmt.Errorf("%s is given %d arguments, and no kernel has over %d", name, len(args), C.GB_CUDA_MOST_ARGUMENTS)
	}
	cname := C.CString(name)
	defer C.free(unsafe.Pointer(cname))
	var f C.gb_cuda_function
	code := C.gb_cuModuleGetFunction(&f, d.module, cname)
	if code == 0 && s.Shared > plainShared {
		code = C.gb_cuFuncSetAttribute(f, C.GB_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, C.int(s.Shared))
	}
	w.c = &C.gb_cuda_work{function: f, blocks: C.uint(s.Blocks), threads: C.uint(s.Threads), shared: C.uint(s.Shared), words: C.size_t(len(args))}
	for i, arg := range args {
		w.c.word[i] = C.ulonglong(arg)
	}
	return w, d.failure("preparing "+name, code)
}

// Copy prepares a copy by the driver, between places that do not overlap. Either may be host memory from
// outside the Go heap; the caller says that it is pageable unless it has been through Lock.
func Copy(to, from Pointer, bytes int64, pageable bool) Work {
	w := Work{c: new(C.gb_cuda_work), doing: "copying", onHost: pageable}
	w.c.word[0], w.c.word[1], w.c.word[2] = C.ulonglong(to), C.ulonglong(from), C.ulonglong(bytes)
	return w
}

// Run does the work once and waits for it.
func (d *Device) Run(w Work) error {
	code := C.gb_cuda_issue(w.c)
	if code == 0 {
		code = C.gb_cuCtxSynchronize()
	}
	return d.failure(w.doing, code)
}

// Time fills seconds with the time between two device events, with `batch` repeats of the work
// between them. It does not allocate.
//
// On an idle device the first event would pass at once, and the host's cost of launching would fall
// into the sample. So a kernel holds the device until the sample has been queued behind it.
func (d *Device) Time(w Work, seconds []float64, batch int) error {
	const holdFirst, holdEach, mostQueued = 20e-6, 5e-6, 256
	lead := d.hold.c
	lead.word[0] = C.ulonglong((holdFirst + holdEach*float64(min(batch, mostQueued))) * d.Clock)
	if w.onHost {
		lead = nil // the host would stage its data during the hold, outside the sample
	}
	return d.failure(w.doing, C.gb_cuda_time(w.c, lead, d.start, d.end, (*C.double)(unsafe.SliceData(seconds)), C.size_t(len(seconds)), C.int(batch)))
}
