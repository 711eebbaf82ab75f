package commsweep

import (
	"bytes"
	"fmt"
)

// Buffer is memory that a library sends from or receives into. Tests read and write it only through these
// methods, so that they need no change for memory that the host cannot touch, such as a GPU's.
type Buffer struct{ host []byte }

// Host returns a buffer in host memory, which must be outside the Go heap if a library is to get it.
func Host(memory []byte) Buffer { return Buffer{memory} }

// ForLibrary returns the address and length for a binding. The caller must not read or write the bytes.
func (b Buffer) ForLibrary() []byte { return b.host }

// Len is the number of bytes.
func (b Buffer) Len() int { return len(b.host) }

// Part returns n bytes from an offset on.
func (b Buffer) Part(offset, n int) Buffer { return Buffer{b.host[offset : offset+n : len(b.host)]} }

// From returns the bytes from an offset on.
func (b Buffer) From(offset int) Buffer { return Buffer{b.host[offset:]} }

// Read copies the first bytes of the buffer out.
func (b Buffer) Read(into []byte) { copy(into, b.host) }

// Write copies data to the start of the buffer.
func (b Buffer) Write(data []byte) { copy(b.host, data) }

// Clear writes zeros.
func (b Buffer) Clear() { clear(b.host) }

// Fill writes a pattern.
func (b Buffer) Fill(p Pattern) {
	for rest, next := b.host, p.period[p.start:]; len(rest) > 0; next = p.period {
		rest = rest[copy(rest, next):]
	}
}

// FirstDifference returns the first offset at which the buffer does not hold the pattern, or -1.
func (b Buffer) FirstDifference(p Pattern) int {
	for done, next := 0, p.period[p.start:]; done < len(b.host); next = p.period {
		n := min(len(next), len(b.host)-done)
		if !bytes.Equal(b.host[done:done+n], next[:n]) {
			for i := range n {
				if b.host[done+i] != next[i] {
					return done + i
				}
			}
		}
		done += n
	}
	return -1
}

// Compare returns an error that names the first wrong byte. It allocates nothing for data that is right.
func (b Buffer) Compare(want Pattern) error { return b.CompareEither(want, want) }

// CompareEither is Compare where each byte may come from either pattern.
func (b Buffer) CompareEither(want, other Pattern) error {
	first := b.FirstDifference(want)
	if first < 0 || b.FirstDifference(other) < 0 {
		return nil
	}
	for i := first; i < len(b.host); i++ {
		if got := b.host[i]; got != want.at(i) && got != other.at(i) {
			return fmt.Errorf("byte %d is %#02x and should be %#02x", i, got, want.at(i))
		}
	}
	return nil
}
