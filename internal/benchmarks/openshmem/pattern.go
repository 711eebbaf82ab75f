package openshmem

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
)

// A source holds a pattern that differs by PE and by position, and has no zero byte. So the receiver
// can work out what it should have got, and a cleared destination never passes for it. Bytes that lie a page
// apart always differ, so even a message of one byte tells from which of the two pages it came.

func patternWord(pe int, index int64) uint64 {
	x := uint64(pe)*0xd1342543de82ef95 + uint64(index+1)*0x9e3779b97f4a7c15
	const ones = 0x0101010101010101
	return (x^x>>32)&^(2*ones) | 2*ones*pageParity(8*index) | ones
}

func pageParity(offset int64) uint64 { return uint64(offset) / page % 2 }

func patternByte(pe int, offset int64) byte {
	return byte(patternWord(pe, offset/8) >> (offset % 8 * 8))
}

// fill writes a PE's pattern, from an offset on.
func fill(to []byte, pe int, offset int64) {
	for ; len(to) > 0 && offset%8 != 0; to, offset = to[1:], offset+1 {
		to[0] = patternByte(pe, offset)
	}
	for ; len(to) >= 8; to, offset = to[8:], offset+8 {
		binary.LittleEndian.PutUint64(to, patternWord(pe, offset>>3))
	}
	for i := range to {
		to[i] = patternByte(pe, offset+int64(i))
	}
}

// extract is the elements that a message takes from a PE's source, from an offset in bytes.
type extract struct {
	pe     int
	offset int64
	width  int
	stride int64
}

// check compares a message as it arrived.
func (x extract) check(got []byte) error {
	var scratch [4096]byte
	for at := 0; at < len(got); at += len(scratch) {
		want := scratch[:min(len(scratch), len(got)-at)]
		if x.stride == 1 {
			fill(want, x.pe, x.offset+int64(at))
		} else {
			for i := 0; i < len(want); i += x.width {
				fill(want[i:i+x.width], x.pe, x.offset+int64(at+i)*x.stride)
			}
		}
		if i := firstDifference(got[at:], want); i >= 0 {
			return fmt.Errorf("byte %d is %#02x, not %#02x", at+i, got[at+i], want[i])
		}
	}
	return nil
}

// firstDifference returns -1 if got begins with want.
func firstDifference(got, want []byte) int {
	if bytes.HasPrefix(got, want) {
		return -1
	}
	at := 0
	for got[at] == want[at] {
		at++
	}
	return at
}

// The terms of a reduction are small enough for a float to add exactly in any order. Only PE 0's are odd,
// so no sum is zero, even modulo 256. Sums that lie a page apart differ modulo 4. Offsets are in bytes.

func termOfPE(pe int) uint64 { return 4 * uint64(pe%11) }

func termOfElement(offset int64) uint64 { return 4 * (patternWord(0, offset) % 29) }

// termOfFirstPE is what PE 0 has on top of the other two.
func termOfFirstPE(offset int64) uint64 { return 1 + 2*pageParity(offset) }

// encode returns the bits of an element: an unsigned char, a float or a long.
func encode(value uint64, width int) uint64 {
	switch width {
	case 1:
		return value & 0xff
	case 4:
		return uint64(math.Float32bits(float32(value)))
	}
	return value
}

func store(to []byte, bits uint64, width int) {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], bits)
	copy(to[:width], word[:])
}

func load(from []byte, width int) uint64 {
	var word [8]byte
	copy(word[:], from[:width])
	return binary.LittleEndian.Uint64(word[:])
}

func fillTerms(to []byte, width, pe int) {
	for at := int64(0); at < int64(len(to)); at += int64(width) {
		term := termOfPE(pe) + termOfElement(at)
		if pe == 0 {
			term += termOfFirstPE(at)
		}
		store(to[at:], encode(term, width), width)
	}
}

// checkSums compares the sums of the terms from an offset on.
func checkSums(got []byte, offset int64, width, pes int) error {
	var ofPEs uint64
	for pe := range pes {
		ofPEs += termOfPE(pe)
	}
	for i := range len(got) / width {
		at := offset + int64(i*width)
		have, want := load(got[i*width:], width), encode(ofPEs+uint64(pes)*termOfElement(at)+termOfFirstPE(at), width)
		if have != want {
			return fmt.Errorf("at size %d, sum %d is %#x, not %#x", len(got), i, have, want)
		}
	}
	return nil
}
