package sparse

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"gobench/internal/testkit/guardpage"
	"gobench/kernels"
)

var kernelNames = []string{"gather", "scatter", "gs", "multigather", "multiscatter"}

// shape is a Copy without its arrays.
type shape struct {
	kernel              string
	length, count, wrap int64
	from                int64
	deltas              [2]int64
	ordered             bool
	// filling scatters to a permutation of its first elements.
	filling bool
}

// guarded returns a copy of the values that ends, or else begins, at a forbidden page.
func guarded[T guardpage.Element](t *testing.T, values []T, atEnd bool) []T {
	place := guardpage.After[T]
	if atEnd {
		place = guardpage.Before[T]
	}
	out := place(t, len(values))
	copy(out, values)
	return out
}

// build makes arrays that are no larger than the Copy needs, with indices that repeat.
func (s shape) build(t *testing.T, random *rand.Rand) Copy {
	atEnd := random.IntN(4) > 0
	draw := func(n, below int64) []int64 {
		indices := make([]int64, n)
		for j := range indices {
			indices[j] = random.Int64N(below)
		}
		return guarded(t, indices, atEnd)
	}
	side := func(plain, multi string, delta int64) (Access, []float64) {
		a := Access{Delta: delta}
		switch s.kernel {
		case plain, "gs":
			a.Index = draw(s.length, 3*s.length)
		case multi:
			a.Index, a.Outer = draw(s.length, 11), draw(11, 50)
		default:
			return Access{}, guarded(t, make([]float64, s.length*s.wrap), atEnd)
		}
		if s.filling && plain == "scatter" {
			offsets := a.Index
			if a.Outer != nil {
				a.Outer = draw(s.length, 1)
				offsets = a.Outer
			}
			for j, offset := range random.Perm(int(s.length)) {
				a.Index[j] = s.length - 1 - int64(j)
				offsets[j] = int64(offset)
			}
		}
		_, greatest := a.Bounds()
		return a, guarded(t, make([]float64, greatest+delta*(s.count-1)+1), atEnd)
	}
	c := Copy{Wrap: s.wrap}
	c.Load, c.Src = side("gather", "multigather", s.deltas[0])
	c.Save, c.Dst = side("scatter", "multiscatter", s.deltas[1])
	for i := range c.Src {
		c.Src[i] = float64(i + 1)
	}
	if s.ordered {
		for _, base := range random.Perm(int(s.count)) {
			c.Order = append(c.Order, uint32(base))
		}
		c.Order = guarded(t, c.Order, atEnd)
	}
	return c
}

// assignment is what the manual says that the kernels do.
func assignment(c Copy, s shape) []float64 {
	want := make([]float64, len(c.Dst))
	for i := s.from; i < s.count; i++ {
		for j := range s.length {
			at := func(a Access) int64 {
				base := i
				if s.ordered {
					base = int64(c.Order[i])
				}
				switch {
				case a.Outer != nil:
					return a.Outer[a.Index[j]] + a.Delta*base
				case a.Index != nil:
					return a.Index[j] + a.Delta*base
				}
				return j + s.length*(i%s.wrap)
			}
			want[at(c.Save)] = c.Src[at(c.Load)]
		}
	}
	return want
}

func TestEveryVariantMakesTheAssignment(t *testing.T) {
	lengths := []int64{23, 24, 25, 27, 31, 32, 33, 256, 259}
	for n := range int64(20) {
		lengths = append(lengths, n+1)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, kernel := range kernelNames {
		for _, length := range lengths {
			t.Run(fmt.Sprint(kernel, "/", length), func(t *testing.T) {
				apart := 3*length + 50
				for _, s := range []shape{
					{count: 1, wrap: 1, deltas: [2]int64{8, 8}},
					{count: 5, from: 5, wrap: 1, deltas: [2]int64{8, 8}},
					{count: 9, wrap: 9, deltas: [2]int64{1, apart}},
					{count: 67, from: 5, wrap: 3, deltas: [2]int64{3, 1}},
					{count: 83, from: 2, wrap: 1, deltas: [2]int64{8, length}, filling: true},
					{count: 150, from: 7, wrap: 11, deltas: [2]int64{2, length}, filling: true},
					{count: 70, from: 3, wrap: 70, deltas: [2]int64{12, 8 * apart}},
					{count: 4, from: 1, wrap: 1, deltas: [2]int64{0, 0}},
					{count: 13, wrap: 13, deltas: [2]int64{5, apart}, ordered: true},
					{count: 13, from: 4, wrap: 5, deltas: [2]int64{2, 3}, ordered: true},
				} {
					s.kernel, s.length = kernel, length
					c := s.build(t, random)
					want := assignment(c, s)
					for _, c.Atomic = range []bool{false, true} {
						for _, v := range c.Variants() {
							clear(c.Dst)
							if c.Loop(v, s.from, s.count)(); !slices.Equal(c.Dst, want) {
								t.Fatalf("%#v on %+v gives\n%v, want\n%v", v, s, c.Dst, want)
							}
						}
					}
				}
			})
		}
	}
}

// Two indices share a register only if each fits 32 bits, and must not be taken as signed.
func TestLargeIndices(t *testing.T) {
	const elements = 1<<32 + 64
	mapping, err := unix.Mmap(-1, 0, 8*elements, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		t.Skip("cannot map 32 GiB of address space: ", err)
	}
	defer func() { _ = unix.Munmap(mapping) }()
	for _, start := range []int64{1<<32 - 16, 1<<32 - 8} {
		const window = 1 << 16 // bytes, a multiple of any page
		if err := unix.Mprotect(mapping[8<<32-window:], unix.PROT_READ|unix.PROT_WRITE); err != nil {
			t.Fatal(err)
		}
		c := Copy{Src: unsafe.Slice((*float64)(unsafe.Pointer(&mapping[0])), elements), Dst: make([]float64, 16), Wrap: 1}
		var want []float64
		for j := range int64(16) {
			index := start + 15 - j
			c.Load.Index, c.Src[index], want = append(c.Load.Index, index), float64(index), append(want, float64(index))
		}
		for _, v := range c.Variants() {
			clear(c.Dst)
			if c.Loop(v, 0, 1)(); !slices.Equal(c.Dst, want) {
				t.Errorf("%s from %d gives %v", v, start, c.Dst)
			}
		}
	}
}

func TestLoopRefusesToLeaveAnArray(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, kernel := range kernelNames {
		whole := shape{kernel: kernel, length: 5, count: 4, wrap: 2, deltas: [2]int64{3, 3}}.build(t, random)
		shortSrc, shortDst := whole, whole
		shortSrc.Src, shortDst.Dst = whole.Src[1:], whole.Dst[1:]
		for _, v := range whole.Variants() {
			for _, c := range []Copy{shortSrc, shortDst} {
				func() {
					defer func() {
						if recover() == nil {
							t.Errorf("%s as %s ran on a short array", kernel, v)
						}
					}()
					c.Loop(v, 0, 4)()
				}()
			}
		}
	}
}

func TestEachInstructionSetHasAGatherThatDoesNotAllocate(t *testing.T) {
	c := shape{kernel: "gather", length: 8, count: 40, wrap: 2, deltas: [2]int64{8}}.build(t, rand.New(rand.NewPCG(5, 6)))
	for _, isa := range kernels.Supported() {
		if !slices.ContainsFunc(c.Variants(), func(v Variant) bool { return v.ISA == isa }) {
			t.Fatalf("%s is not among %v", isa, c.Variants())
		}
	}
	for _, v := range c.Variants() {
		if n := testing.AllocsPerRun(5, c.Loop(v, 0, 40)); n > 0 {
			t.Errorf("%#v allocates", v)
		}
	}
}
