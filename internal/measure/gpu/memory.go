package gpu

import (
	"fmt"
	"slices"
	"unsafe"

	"gobench/internal/base/number"
	"gobench/internal/platform/job"
	"gobench/internal/platform/memory"
)

const (
	// granule is what the driver rounds a large allocation up to.
	granule = 2 << 20
	// stageWords is how much comes back at a time, so that the host needs little memory.
	stageWords = 1 << 22
)

func (d *Device) available() int64 {
	free, err := d.vendor.Available()
	d.run.Must(err)
	return free
}

// AgreeOnRoom returns the bytes that are free on the fullest GPU of the job.
func (d *Device) AgreeOnRoom() int64 {
	return int64(d.run.All.Combine(float64(d.available()), job.Min))
}

// AgreeOnArraySize returns a default size for an array: four times the largest L2 cache of the job, and
// enough that the start and end of a launch are lost in a pass over it.
func (d *Device) AgreeOnArraySize() int64 {
	return int64(d.run.All.Combine(float64(max(4*d.L2, 1<<30)), job.Max))
}

// Fit refuses arrays of the given bytes if they do not all fit the free memory. The advice says how to
// ask for less.
func (d *Device) Fit(advice string, sizes ...int64) error {
	var need float64 // a sum that could overflow an integer
	for _, bytes := range sizes {
		need += float64((bytes+granule-1)/granule) * granule
	}
	if free := d.available(); need > float64(free) {
		return fmt.Errorf("not enough GPU memory: %s are needed, and %s of %s are free on GPU %d (%s); %s",
			number.FormatSize(int64(min(need, 1<<63-1024))), number.FormatSize(free), number.FormatSize(d.Memory), d.Ordinal, d.Name, advice)
	}
	return nil
}

// Take allocates arrays that Fit, until Release. One of no bytes is a null pointer.
func (d *Device) Take(advice string, sizes ...int64) ([]Pointer, error) {
	if err := d.Fit(advice, sizes...); err != nil {
		return nil, err
	}
	arrays := make([]Pointer, len(sizes))
	for i, bytes := range sizes {
		if bytes == 0 {
			continue
		}
		p, err := d.vendor.Alloc(bytes)
		if err != nil {
			return nil, fmt.Errorf("%w; %s", err, advice)
		}
		arrays[i], d.held = p, append(d.held, p)
	}
	return arrays, nil
}

// Release frees what Take gave.
func (d *Device) Release() {
	for _, p := range d.held {
		d.run.Must(d.vendor.Free(p))
	}
	d.held, d.stage = nil, nil
}

// Lock page-locks a block, so that the device can copy it directly. Call unlock before the block is freed.
func (d *Device) Lock(block *memory.Block) (unlock func(), err error) {
	return func() { d.run.Must(d.vendor.Unlock(block.Bytes)) }, d.vendor.Lock(block.Bytes)
}

// word is the type of an array's elements.
type word interface{ float64 | uint64 | int64 }

func bytesOf[T word | int32 | uint32](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(values[0])))
}

// Upload copies values to the device.
func Upload[T word | int32 | uint32](d *Device, to Pointer, values []T) {
	d.run.Must(d.vendor.Write(to, bytesOf(values)))
}

// download returns n words, which last until the next copy.
func download[T word](d *Device, from Pointer, n int64) []T {
	d.stage = slices.Grow(d.stage[:0], int(n))
	words := unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(d.stage))), n)
	d.run.Must(d.vendor.Read(bytesOf(words), from))
	return words
}

// Word returns word k of an array.
func (d *Device) Word(array Pointer, k int64) uint64 {
	return download[uint64](d, array+Pointer(8*k), 1)[0]
}

// SetWord changes word k of an array.
func (d *Device) SetWord(array Pointer, k int64, value uint64) {
	Upload(d, array+Pointer(8*k), []uint64{value})
}

// Verify copies n words back in pieces of at least leastPiece, and has the Threads check each piece, which begins at word
// `first`. It returns the error of the first piece that is wrong.
func Verify[T word](d *Device, array Pointer, n, leastPiece int64, check func(first int64, piece []T) error) error {
	most := max(leastPiece, stageWords)
	for first := int64(0); first < n; first += most {
		stage := download[T](d, array+Pointer(8*first), min(most, n-first))
		if err := d.Threads.Try(func(worker int) error {
			from, to := d.Threads.Part(worker, len(stage), 8)
			return check(first+int64(from), stage[from:to])
		}); err != nil {
			return err
		}
		d.run.Progress()
	}
	return nil
}
