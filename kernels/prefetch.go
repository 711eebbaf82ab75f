package kernels

import "fmt"

// Prefetch says how a loop asks for its data before it needs it. The zero Prefetch does not.
type Prefetch struct {
	// Level is the cache that gets the lines: 1 or 2. The generated code knows these numbers.
	Level int
	// Distance is the bytes that the requests run ahead in each stream.
	Distance int
}

// Prefetches are those that have won on some processor, after none. L1 has few buffers for outstanding
// lines, so a short distance fills them. L2 has several times as many.
var Prefetches = []Prefetch{{}, {1, 512}, {2, 1024}, {2, 4096}}

// On reports whether the loop prefetches.
func (p Prefetch) On() bool { return p.Level > 0 }

// Target names the level as the flag does: "off", "l1" or "l2".
func (p Prefetch) Target() string {
	if !p.On() {
		return "off"
	}
	return fmt.Sprint("l", p.Level)
}
