package cuda

/*
#include <stdlib.h>
#include "calls.h"

// Through the second pointer, cgo checks that the memory is not Go's.
static unsigned gb_cuda_lock(void **host, size_t bytes) { return gb_cuMemHostRegister_v2(*host, bytes, 0); }
*/
import "C"

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"unsafe"

	"gobench/cgo"
)

//go:embed kernels.ptx
var ptx string

// Device is an open GPU. Its methods may be called only while it is the last that Select or Use returned.
type Device struct {
	GPU
	handle     C.int
	context    C.gb_cuda_context
	module     C.gb_cuda_module
	start, end C.gb_cuda_event
	hold       Work
}

// Pointer is an address that the device knows: of its own memory, or of the host's.
type Pointer uint64

// Select makes one of the GPUs the one that all calls go to, until the next Select, even one that fails. It
// stays open for the life of the process. It loads no kernels, so it serves only memory and copies.
func (d *Driver) Select(ordinal int) (*Device, error) {
	dev := d.used[ordinal]
	if dev == nil {
		dev = &Device{GPU: d.GPUs[ordinal]}
		var device C.int
		var context C.gb_cuda_context
		code := C.gb_cuDeviceGet(&device, C.int(ordinal))
		if code == 0 {
			cgo.KeepSignals(func() { code = C.gb_cuDevicePrimaryCtxRetain(&context, device) })
		}
		if err := dev.failure("opening it", code); err != nil {
			return nil, err
		}
		dev.handle, dev.context, d.used[ordinal] = device, context, dev
	}
	return dev, dev.failure("selecting it", C.gb_cuCtxSetCurrent(dev.context))
}

// Use is Select, with the kernels loaded.
func (d *Driver) Use(ordinal int) (*Device, error) {
	if g := d.GPUs[ordinal]; g.Major < LeastCapability {
		return nil, fmt.Errorf("GPU %d (%s) has compute capability %d.%d, and gobench needs %d.0 or later",
			ordinal, g.Name, g.Major, g.Minor, LeastCapability)
	}
	dev, err := d.Select(ordinal)
	if err == nil && dev.hold.c == nil {
		cgo.KeepSignals(func() { err = dev.loadKernels() })
	}
	return dev, err
}

func (d *Device) loadKernels() (err error) {
	image := C.CString(ptx)
	defer C.free(unsafe.Pointer(image))
	var module C.gb_cuda_module
	if err := d.failure("compiling the kernels", C.gb_cuModuleLoadData(&module, unsafe.Pointer(image))); err != nil {
		return err
	}
	var start, end C.gb_cuda_event
	if err := d.failure("creating events", cmp.Or(C.gb_cuEventCreate(&start, 0), C.gb_cuEventCreate(&end, 0))); err != nil {
		return err
	}
	d.module, d.start, d.end = module, start, end
	d.hold, err = d.Kernel("hold", Shape{Blocks: 1, Threads: 1}, 0)
	return err
}

func (d *Device) failure(doing string, code C.uint) error {
	if code == 0 {
		return nil
	}
	return failure(fmt.Sprintf("GPU %d, %s", d.Ordinal, doing), code)
}

// Available returns the bytes of device memory that are free.
func (d *Device) Available() (int64, error) {
	var free, total C.size_t
	code := C.gb_cuMemGetInfo_v2(&free, &total)
	return int64(free), d.failure("asking for its free memory", code)
}

// Alloc takes a positive amount of plain device memory, which is never paged or migrated. It has any
// contents, and is aligned for every type.
func (d *Device) Alloc(bytes int64) (Pointer, error) {
	var p C.gb_cuda_pointer
	code := C.gb_cuMemAlloc_v2(&p, C.size_t(bytes))
	return Pointer(p), d.failure(fmt.Sprintf("allocating %d bytes", bytes), code)
}

// AllocManaged is Alloc for memory whose pages move to the processor that uses them.
func (d *Device) AllocManaged(bytes int64) (Pointer, error) {
	var p C.gb_cuda_pointer
	code := C.gb_cuMemAllocManaged(&p, C.size_t(bytes), C.GB_CU_MEM_ATTACH_GLOBAL)
	return Pointer(p), d.failure(fmt.Sprintf("allocating %d bytes of managed memory", bytes), code)
}

// Migrate moves managed memory to the device or to the host, and waits for that.
func (d *Device) Migrate(p Pointer, bytes int64, toHost bool) error {
	to := d.handle
	if toHost {
		to = C.GB_CU_DEVICE_CPU
	}
	return cmp.Or(d.failure("moving managed memory", C.gb_cuMemPrefetchAsync(C.gb_cuda_pointer(p), C.size_t(bytes), to, nil)), d.Wait())
}

// Wait returns when all earlier work is done.
func (d *Device) Wait() error { return d.failure("waiting for it", C.gb_cuCtxSynchronize()) }

// Free returns what Alloc or AllocManaged gave.
func (d *Device) Free(p Pointer) error {
	return d.failure("freeing memory", C.gb_cuMemFree_v2(C.gb_cuda_pointer(p)))
}

func address(host []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(host)) }

// Lock page-locks host memory from outside the Go heap, so that the device can copy it directly. It must
// stay mapped until Unlock.
func (d *Device) Lock(host []byte) error {
	start := address(host)
	return d.failure("page-locking host memory", C.gb_cuda_lock(&start, C.size_t(len(host))))
}

// Unlock undoes the Lock of the same slice.
func (d *Device) Unlock(host []byte) error {
	return d.failure("unlocking host memory", C.gb_cuMemHostUnregister(address(host)))
}

// stageBytes is how much Write and Read copy at a time.
const stageBytes = 4 << 20

// Write copies to the device. When it returns, the bytes may be changed, and later work sees the copy.
func (d *Device) Write(to Pointer, from []byte) error {
	stage := cgo.Stage[byte](min(len(from), stageBytes))
	defer cgo.Free(stage)
	for piece := range slices.Chunk(from, stageBytes) {
		copy(stage, piece)
		if code := C.gb_cuMemcpyHtoD_v2(C.gb_cuda_pointer(to), address(stage), C.size_t(len(piece))); code != 0 {
			return d.failure("copying to it", code)
		}
		to += stageBytes
	}
	return nil
}

// Read copies from the device, after all earlier work, and returns when it has the bytes.
func (d *Device) Read(to []byte, from Pointer) error {
	stage := cgo.Stage[byte](min(len(to), stageBytes))
	defer cgo.Free(stage)
	for piece := range slices.Chunk(to, stageBytes) {
		if code := C.gb_cuMemcpyDtoH_v2(address(stage), C.gb_cuda_pointer(from), C.size_t(len(piece))); code != 0 {
			return d.failure("copying from it", code)
		}
		copy(piece, stage)
		from += stageBytes
	}
	return nil
}
