package gpu

import (
	"fmt"
	"unsafe"

	"gobench/cuda"
	"gobench/internal/measure"
)

// Buffer is one end of a copy: Host, which lies outside the Go heap, or else Array on the device.
type Buffer struct {
	Array Pointer
	Host  []uint64
}

func (b Buffer) address() Pointer {
	if b.Host != nil {
		return Pointer(uintptr(unsafe.Pointer(&b.Host[0])))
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

// CopySeries returns a series of that many samples, each of one copy. The best time
// counts, so each copy must show that it arrived: its first, middle and last word are its own, and are checked
// outside the clock. The last copy carries the plain Values.
func (d *Device) CopySeries(name string, c Copy, samples int) measure.Series {
	places := []int64{0, c.Words / 2, c.Words - 1}
	stamped := func(k int64, sample int) uint64 { return c.Values.At(uint64(k)) + uint64(samples-1-sample) }
	s := d.Series(name, cuda.Copy(c.To.address(), c.From.address(), 8*c.Words, c.Pageable), float64(8*c.Words))
	if c.To.Host == nil && c.From.Host == nil {
		s.Bytes *= 2 // those read and those written, as in STREAM
	}
	s.Reset = func() {
		if c.To.Host != nil {
			clear(c.To.Host)
		} else {
			d.Fill(c.To.Array, c.Words, Values{})
		}
	}
	s.BeforeSample = func(sample int) {
		for _, k := range places {
			c.From.setWord(d, k, stamped(k, sample))
		}
	}
	s.CheckSample = func(sample int) error {
		for _, k := range places {
			if got, want := c.To.word(d, k), stamped(k, sample); got != want {
				return fmt.Errorf("after timed copy %d, word %d is %#x, not %#x", sample+1, k, got, want)
			}
		}
		return nil
	}
	s.Check = func(int64) error {
		if c.To.Host != nil {
			return c.Values.Check(0, c.To.Host)
		}
		return Verify(d, c.To.Array, c.Words, 0, c.Values.Check)
	}
	return s
}
