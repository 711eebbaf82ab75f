package main

import (
	"math"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"gobench/kernels/gen/output"
)

// x86 is one routine as it is written.
type x86 struct {
	*build.Context
	shape
	bases    [3]reg.Register
	sum      reg.Register // what the routine returns
	at, left reg.Register // the next index of the list, and how many remain
	loader
}

// loader emits one method's loads.
type loader interface {
	// lanes is the number of indices in a step.
	lanes() int
	// take loads the items of `count` steps, whose indices begin at x86.at.
	take(count int)
	// last loads the 1 to lanes() items that are left.
	last()
	// finish adds whatever the loader has summed by itself to x86.sum.
	finish()
}

func begin(c *build.Context, s shape, routine, signature string, lanes operand.Mem) *x86 {
	output.BeginX86(c, s.symbol(routine), signature)
	e := &x86{Context: c, shape: s, sum: c.GP64(), at: c.GP64(), left: c.GP64()}
	for d, name := range components {
		e.bases[d] = e.argument(name)
	}
	c.XORQ(e.sum, e.sum)
	if s.method == "scalar" {
		e.loader = newScalar(e)
	} else {
		e.loader = newHardware(e, lanes)
	}
	return e
}

func (e *x86) argument(name string) reg.Register { return e.Load(e.Param(name), e.GP64()) }

func (e *x86) element(d int, index reg.Register) operand.Mem {
	return operand.Mem{Base: e.bases[d], Index: index, Scale: 8}
}

// steps repeats `count` steps for as long as that leaves at least `spare` indices.
func (e *x86) steps(name string, count, spare int) {
	n := count * e.lanes()
	e.SUBQ(operand.U8(n+spare), e.left)
	e.JL(operand.LabelRef(name + "_done"))
	e.Label(name)
	e.take(count)
	e.ADDQ(operand.U32(4*n), e.at)
	e.SUBQ(operand.U8(n), e.left)
	e.JGE(operand.LabelRef(name))
	e.Label(name + "_done")
	e.ADDQ(operand.U8(n+spare), e.left)
}

func (e *x86) end() {
	e.finish()
	e.Store(e.sum, e.ReturnIndex(0))
	e.VZEROUPPER()
	e.RET()
}

func (e *x86) sweep() {
	index, n, passes := e.argument("index"), e.argument("n"), e.argument("passes")
	e.Label("pass")
	e.MOVQ(index, e.at)
	e.MOVQ(n, e.left)
	unroll := map[int]int{1: 4, 3: 2}[e.dims]
	if e.method == "avx512" {
		unroll = 7 / e.dims // a gather for each mask register
	}
	e.steps("unrolled", unroll, 0)
	e.steps("single", 1, 0)
	e.JZ(operand.LabelRef("passed"))
	e.last()
	e.Label("passed")
	e.DECQ(passes)
	e.JNZ(operand.LabelRef("pass"))
	e.end()
}

func (e *x86) rows() {
	row, counts, force := e.argument("index"), e.argument("counts"), e.argument("force")
	atom, number, one := e.GP64(), e.XMM(), e.XMM()
	e.MOVQ(operand.U64(math.Float64bits(1)), atom)
	e.VMOVQ(atom, one)
	e.VXORPD(number, number, number)
	e.XORQ(atom, atom)

	e.Label("atom")
	own := e.GP64()
	e.IMUL3Q(operand.U8(e.width), atom, own)
	for d := range components {
		e.ADDQ(e.element(d, own), e.sum)
	}
	e.MOVQ(row, e.at)
	e.MOVLQSX(operand.Mem{Base: counts, Index: atom, Scale: 4}, e.left)
	e.TESTQ(e.left, e.left)
	e.JZ(operand.LabelRef("forces"))
	// last always loads the end of a row, full or not, which saves a branch that is hard to predict.
	if e.method == "scalar" {
		e.steps("unrolled", 2, 1)
	}
	e.steps("single", 1, 1)
	e.last()

	e.Label("forces")
	for d := range components {
		f, place := e.XMM(), operand.Mem{Base: force, Disp: 8 * d}
		e.VADDSD(place, number, f)
		e.VMOVSD(f, place)
	}
	e.VADDSD(one, number, number)
	e.ADDQ(operand.U8(24), force)
	e.LEAQ(operand.Mem{Base: row, Index: e.argument("pitch"), Scale: 4}, row)
	e.INCQ(atom)
	e.CMPQ(atom, e.argument("atoms"))
	e.JL(operand.LabelRef("atom"))
	e.end()
}

// scalar loads with ordinary instructions. It takes two indices with one load, since loads are what
// limits it, and keeps two sums, so that their additions do not.
type scalar struct {
	*x86
	sums [2]reg.Register
	turn int
}

func newScalar(e *x86) *scalar {
	s := &scalar{x86: e, sums: [2]reg.Register{e.sum, e.GP64()}}
	e.XORQ(s.sums[1], s.sums[1])
	return s
}

func (*scalar) lanes() int { return 2 }

func (s *scalar) item(index reg.Register) {
	switch s.width {
	case 3:
		s.LEAQ(operand.Mem{Base: index, Index: index, Scale: 2}, index)
	case 4:
		s.SHLQ(operand.U8(2), index)
	}
	for d := range s.dims {
		s.ADDQ(s.element(d, index), s.sums[s.turn%2])
		s.turn++
	}
}

func (s *scalar) take(count int) {
	for i := range count {
		low, high := s.GP64(), s.GP64()
		s.MOVQ(operand.Mem{Base: s.at, Disp: 8 * i}, high)
		s.MOVL(high.As32(), low.As32())
		s.SHRQ(operand.U8(32), high)
		s.item(low)
		s.item(high)
	}
}

func (s *scalar) last() {
	index := s.GP64()
	s.Label("last")
	s.MOVLQSX(operand.Mem{Base: s.at}, index)
	s.item(index)
	s.ADDQ(operand.U8(4), s.at)
	s.DECQ(s.left)
	s.JNZ(operand.LabelRef("last"))
}

func (s *scalar) finish() { s.ADDQ(s.sums[1], s.sum) }

// hardware loads with VGATHERDPD.
type hardware struct {
	*x86
	wide               bool // AVX-512
	newData, newIndex  func() reg.VecVirtual
	total, laneNumbers reg.VecVirtual
}

func newHardware(e *x86, lanes operand.Mem) *hardware {
	h := &hardware{x86: e, newData: e.YMM, newIndex: e.XMM}
	h.wide = e.method == "avx512"
	if h.wide {
		h.newData, h.newIndex = e.ZMM, e.YMM
	}
	h.total, h.laneNumbers = h.zero(), h.newIndex()
	e.VMOVDQU(lanes, h.laneNumbers)
	return h
}

func (h *hardware) lanes() int { return map[bool]int{false: 4, true: 8}[h.wide] }

// zero returns a cleared register. A gather merges into its target, and would wait for its last use.
func (h *hardware) zero() reg.VecVirtual {
	v := h.newData()
	h.VXORPD(v, v, v)
	return v
}

// gather loads each component of the indexed items. A gather clears its mask, so each gets a new one.
// The gathers are adjacent: where they are microcoded, each return to ordinary decoding costs cycles.
func (h *hardware) gather(indices []reg.VecVirtual, newMask func() reg.Register) {
	var masks []reg.Register
	var values []reg.VecVirtual
	for _, index := range indices {
		switch h.width {
		case 3:
			twice := h.newIndex()
			h.VPADDD(index, index, twice)
			h.VPADDD(twice, index, index)
		case 4:
			h.VPSLLD(operand.U8(2), index, index)
		}
	}
	for range len(indices) * h.dims {
		masks, values = append(masks, newMask()), append(values, h.zero())
	}
	for i, v := range values {
		if from := h.element(i%h.dims, indices[i/h.dims]); h.wide {
			h.VGATHERDPD(from, masks[i], v)
		} else {
			h.VGATHERDPD(masks[i], from, v)
		}
	}
	for _, v := range values {
		h.VPADDQ(v, h.total, h.total)
	}
}

func (h *hardware) take(count int) {
	indices := make([]reg.VecVirtual, count)
	for i := range indices {
		indices[i] = h.newIndex()
		h.VMOVDQU(operand.Mem{Base: h.at, Disp: 4 * i * h.lanes()}, indices[i])
	}
	h.gather(indices, func() reg.Register {
		if h.wide {
			k := h.K()
			h.KXNORW(reg.K0, reg.K0, k)
			return k
		}
		v := h.YMM()
		h.VPCMPEQD(v, v, v)
		return v
	})
}

func (h *hardware) last() {
	index, left := h.newIndex(), h.newIndex()
	h.VMOVQ(h.left, left.AsX())
	h.VPBROADCASTD(left.AsX(), left)
	if h.wide {
		live := h.K()
		h.VPCMPGTD(h.laneNumbers, left, live)
		h.VMOVDQU32_Z(operand.Mem{Base: h.at}, live, index)
		h.gather([]reg.VecVirtual{index}, func() reg.Register {
			k := h.K()
			h.KMOVW(live, k)
			return k
		})
		return
	}
	live := h.XMM()
	h.VPCMPGTD(h.laneNumbers, left, live)
	h.VPMASKMOVD(operand.Mem{Base: h.at}, live, index)
	h.gather([]reg.VecVirtual{index}, func() reg.Register {
		v := h.YMM()
		h.VPMOVSXDQ(live, v)
		return v
	})
}

func (h *hardware) finish() {
	upper, lane := h.YMM(), h.GP64()
	if h.wide {
		h.VEXTRACTI64X4(operand.U8(1), h.total, upper)
		h.VPADDQ(upper, h.total.AsY(), h.total.AsY())
	}
	h.VEXTRACTI128(operand.U8(1), h.total.AsY(), upper.AsX())
	h.VPADDQ(upper.AsX(), h.total.AsX(), h.total.AsX())
	for i := range 2 {
		h.VPEXTRQ(operand.U8(i), h.total.AsX(), lane)
		h.ADDQ(lane, h.sum)
	}
}

func assembleX86(shapes []shape) []byte {
	c := build.NewContext()
	lanes := c.StaticGlobal("laneNumbers")
	c.DataAttributes(attr.RODATA | attr.NOPTR)
	for lane := range 8 {
		c.AppendDatum(operand.U32(lane))
	}
	for _, s := range shapes {
		begin(c, s, "sweep", sweepSignature, lanes).sweep()
		begin(c, s, "rows", rowsSignature, lanes).rows()
	}
	return files.PrintX86(c)
}
