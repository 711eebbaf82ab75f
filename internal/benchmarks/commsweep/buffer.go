package commsweep

import (
	"bytes"
	"fmt"
	"sync"
)

// Buffer is memory that a library sends from or receives into. Tests read and write it only through these
// methods, so that they need no change for memory that the host cannot touch, such as a GPU's.
type Buffer struct {
	bytes  []byte
	device Device // nil for host memory
}

// Device copies to and from memory that the host cannot touch. Both slices have the same length, and a copy
// is complete when the call returns.
type Device interface {
	Read(host, device []byte)
	Write(device, host []byte)
}

// Host returns a buffer in host memory, which must be outside the Go heap if a library is to get it.
func Host(memory []byte) Buffer { return Buffer{bytes: memory} }

// On returns a buffer at a device's addresses or, if that is nil, at the host's.
func On(device Device, memory []byte) Buffer { return Buffer{memory, device} }

// ForLibrary returns the address and length for a binding. The caller must not read or write the bytes.
func (b Buffer) ForLibrary() []byte { return b.bytes }

// Len is the number of bytes.
func (b Buffer) Len() int { return len(b.bytes) }

// Part returns n bytes from an offset on.
func (b Buffer) Part(offset, n int) Buffer {
	return Buffer{b.bytes[offset : offset+n : len(b.bytes)], b.device}
}

// From returns the bytes from an offset on.
func (b Buffer) From(offset int) Buffer { return Buffer{b.bytes[offset:], b.device} }

// Read copies the first bytes of the buffer out.
func (b Buffer) Read(into []byte) {
	if n := min(len(into), len(b.bytes)); b.device != nil {
		b.device.Read(into[:n], b.bytes[:n])
	} else {
		copy(into, b.bytes)
	}
}

// Write copies data to the start of the buffer.
func (b Buffer) Write(data []byte) {
	if n := min(len(data), len(b.bytes)); b.device != nil {
		b.device.Write(b.bytes[:n], data[:n])
	} else {
		copy(b.bytes, data)
	}
}

// stage holds a piece of a device's buffer on the host. Only the main thread uses devices.
var stage = sync.OnceValue(func() []byte { return make([]byte, 1<<20) })

// staged returns the part of the stage that stands for the bytes from an offset on.
func (b Buffer) staged(offset int) []byte { return stage()[:min(len(stage()), len(b.bytes)-offset)] }

// Clear writes zeros.
func (b Buffer) Clear() {
	if b.device != nil {
		b.Fill(Zeros)
	} else {
		clear(b.bytes)
	}
}

// Fill writes a pattern.
func (b Buffer) Fill(p Pattern) {
	if b.device == nil {
		fill(b.bytes, p)
		return
	}
	for at := 0; at < len(b.bytes); at += len(stage()) {
		fill(b.staged(at), p.From(at))
		b.From(at).Write(b.staged(at))
	}
}

func fill(host []byte, p Pattern) {
	for next := p.period[p.start:]; len(host) > 0; next = p.period {
		host = host[copy(host, next):]
	}
}

// FirstDifference returns the first offset at which the buffer does not hold the pattern, or -1.
func (b Buffer) FirstDifference(p Pattern) int {
	at, _ := b.firstOfNeither(p, p)
	return at
}

// Compare returns an error that names the first wrong byte. It allocates nothing for data that is right.
func (b Buffer) Compare(want Pattern) error { return b.CompareEither(want, want) }

// CompareEither is Compare where each byte may come from either pattern.
func (b Buffer) CompareEither(want, other Pattern) error {
	if at, got := b.firstOfNeither(want, other); at >= 0 {
		return fmt.Errorf("byte %d is %#02x and should be %#02x", at, got, want.at(at))
	}
	return nil
}

// firstOfNeither returns the offset and value of the first byte that neither pattern has, or -1.
func (b Buffer) firstOfNeither(p, q Pattern) (offset int, value byte) {
	for at := 0; at < len(b.bytes); {
		piece := b.bytes
		if b.device != nil {
			piece = b.staged(at)
			b.From(at).Read(piece)
		}
		if same := matching(piece, p.From(at)); same < len(piece) && matching(piece, q.From(at)) < len(piece) {
			for i := same; i < len(piece); i++ {
				if piece[i] != p.at(at+i) && piece[i] != q.at(at+i) {
					return at + i, piece[i]
				}
			}
		}
		at += len(piece)
	}
	return -1, 0
}

// matching counts the bytes that hold the pattern, up to the first period that does not.
func matching(host []byte, p Pattern) (done int) {
	for next := p.period[p.start:]; done < len(host); next = p.period {
		n := min(len(next), len(host)-done)
		if !bytes.Equal(host[done:done+n], next[:n]) {
			break
		}
		done += n
	}
	return done
}
