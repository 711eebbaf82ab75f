package spatter

import (
	"fmt"
	"math"

	"gobench/kernels/sparse"
)

// The kernels.
const (
	gather        = "gather"
	scatter       = "scatter"
	gatherScatter = "gs"
	multiGather   = "multigather"
	multiScatter  = "multiscatter"
)

// The places of a configuration's three patterns and deltas: -p and -d, -g and -x, -u and -y.
const (
	outerSlot = iota
	gatherSlot
	scatterSlot
	slots
)

const (
	noSeed = -1
	// mostElements, in one array, leaves room in a float64 for the rank beside the position.
	mostElements = 1 << 40
	// mostMoves, in one run, keeps the count of bytes far from overflow.
	mostMoves = 1 << 53
)

// config is one row of the table. Its exported fields travel from rank 0 to the others.
type config struct {
	ID int
	// Origin begins a message about it: "suite.json, entry 3 (line 20): ", or nothing for the flags.
	Origin       string
	Name, Kernel string
	// Patterns are truncated, folded and compressed. Labels stand for them in the record.
	Patterns          [slots][]int64
	Labels            [slots]string
	Deltas            [slots]int64
	Count, Wrap, Runs int64
	// PatternSize and Boundary are 0 unless set, the second perhaps by Spatter's rule. The Labels do
	// not show their effect.
	PatternSize, Boundary int64
	Folded                int64 // indices that the Boundary has changed
	Atomic                bool
	Seed                  int64
	WorkSize              int64

	rank int
	// tracing marks the form that traced returns.
	tracing bool
}

// source and destination say which elements an iteration reads and writes.
func (c *config) source() sparse.Access      { return c.side(gather, multiGather, gatherSlot) }
func (c *config) destination() sparse.Access { return c.side(scatter, multiScatter, scatterSlot) }

func (c *config) side(plain, multi string, slot int) sparse.Access {
	switch c.Kernel {
	case plain:
		return sparse.Access{Index: c.Patterns[outerSlot], Delta: c.Deltas[outerSlot]}
	case multi:
		return sparse.Access{Index: c.Patterns[slot], Outer: c.Patterns[outerSlot], Delta: c.Deltas[outerSlot]}
	case gatherScatter:
		return sparse.Access{Index: c.Patterns[slot], Delta: c.Deltas[slot]}
	}
	return sparse.Access{}
}

// atomic reports whether stores are atomic. Those to the dense buffer never are.
func (c *config) atomic() bool { return c.Atomic && !c.destination().Dense() }

// length is the number of elements that an iteration moves.
func (c *config) length() int64 { return int64(max(len(c.source().Index), len(c.destination().Index))) }

// bytes counts the indexed side or sides of a run, and not the indices.
func (c *config) bytes() int64 {
	if c.Kernel == gatherScatter {
		return 16 * c.length() * c.Count
	}
	return 8 * c.length() * c.Count
}

// rows is the wrap, without the rows that no iteration reaches.
func (c *config) rows() int64 { return min(c.Wrap, c.Count) }

// elements is the size of the array on one side.
func (c *config) elements(a sparse.Access) int64 {
	if a.Dense() {
		return c.length() * c.rows()
	}
	_, greatest := a.Bounds()
	return greatest + a.Delta*(c.Count-1) + 1
}

// checkSizes refuses a configuration whose sizes are past the limits, before they are computed as integers.
func (c *config) checkSizes() error {
	length := float64(c.length())
	for _, a := range []sparse.Access{c.source(), c.destination()} {
		_, greatest := a.Bounds()
		size, cause := float64(greatest)+float64(a.Delta)*float64(max(1, c.Count-1))+1, "the greatest index, the delta or the count"
		if a.Dense() {
			size, cause = length*float64(c.rows()), "the wrap"
		}
		if size > mostElements {
			return fmt.Errorf("an array would have %.3g elements, and the limit is 2^40; lower %s", size, cause)
		}
	}
	if moves := length * float64(c.Count); moves > mostMoves {
		return fmt.Errorf("a run would move %.3g elements, and the limit is 2^53; lower the count", moves)
	}
	if c.Seed != noSeed && c.Count > math.MaxUint32 {
		return fmt.Errorf("with a seed, the limit for the count is %d", math.MaxUint32)
	}
	return nil
}

// traced returns a short form of the configuration in which no iteration hides another's work: each
// has its own dense row and, unless the pattern is too wide for that, its own stretch to scatter into.
func (c *config) traced() *config {
	const room = 1 << 20 // elements that the form may add to an array
	t := *c
	if to := c.destination(); !to.Dense() {
		slot := outerSlot
		if c.Kernel == gatherScatter {
			slot = scatterSlot
		}
		if least, greatest := to.Bounds(); greatest-least < room {
			t.Deltas[slot] = max(to.Delta, greatest-least+1)
		}
	}
	t.Count = min(c.Count, max(2, room/max(c.length(), t.source().Delta, t.destination().Delta)))
	t.Wrap, t.tracing = t.Count, true
	return &t
}
