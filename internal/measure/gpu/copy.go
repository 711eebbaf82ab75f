package gpu

import (
	"fmt"
	"unsafe"

	"gobench/cuda"
)

// Buffer is one end of a copy: Host, which lies outside the Go heap, or else Array on the device.
type Buffer struct {
	Array cuda.Pointer
	Host  []uint64
}

func (b Buffer) address() cuda.Pointer {
	if b.Host != nil {
		return cuda.Pointer(uintptr(unsafe.Pointer(&b.Host[0])))
	}
	return b.Array
}

func (b Buffer) word(d *Device, k int64) uint64 {
	if b.Host != nil {
		return b.Host[k]
	}
	return d.Word(b.Array, k)
}

func (b Buffer) setWord(d *Device, k int64, value uint64) {
	if b.Host != nil {
		b.Host[k] = value
	} else {
		d.SetWord(b.Array, k, value)
	}
}

// Copy is one by the driver, from a buffer that holds Values.
type Copy struct {
	To, From Buffer
	Words    int64
	Values   Values
	Pageable bool // one end is host memory that is not locked
}

// Work prepares the copy.
func (c Copy) Work() cuda.Work {
	return cuda.Copy(c.To.address(), c.From.address(), 8*c.Words, c.Pageable)
}

// TimeCopies stores the seconds of one copy in each of times, and calls ready just before each. The best time
// counts, so each copy must show that it arrived: its first, middle and last word are its own, and are checked
// outside the clock. The last copy carries the plain Values.
func (d *Device) TimeCopies(c Copy, times []float64, ready func()) (wrong error) {
	work, places := c.Work(), []int64{0, c.Words / 2, c.Words - 1}
	for i := range times {
		stamp := uint64(len(times) - 1 - i)
		for _, k := range places {
			c.From.setWord(d, k, c.Values.At(uint64(k))+stamp)
		}
		ready()
		times[i] = d.Clocked(work)
		for _, k := range places {
			got, want := c.To.word(d, k), c.Values.At(uint64(k))+stamp
			if got != want && wrong == nil {
				wrong = fmt.Errorf("after timed copy %d, word %d is %#x, not %#x", i+1, k, got, want)
			}
		}
	}
	return wrong
}
