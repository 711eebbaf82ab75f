package vector

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"gobench/kernels/gen/output"
)

// x86 writes AVX2 or AVX-512 through avo, which allocates the general registers.
type x86 struct {
	Routine
	c       *build.Context
	general []reg.Register
	loops   int
}

// pick returns the instruction for the routine's lanes.
func pick[F any](m *x86, single, double F) F {
	if m.Bits == 32 {
		return single
	}
	return double
}

func (m *x86) narrow(v Vector) reg.Register { return reg.Vector.Lookup(reg.Index(v), reg.S128) }

func (m *x86) op(o Operand) operand.Op {
	if v, ok := o.(Vector); ok {
		return reg.Vector.Lookup(reg.Index(v), map[ISA]reg.Spec{AVX2: reg.S256, AVX512: reg.S512}[m.ISA])
	}
	a := o.(Address)
	mem := operand.Mem{Base: m.general[a.Base], Disp: a.Offset}
	if a.Index != 0 {
		mem.Index, mem.Scale = m.general[a.Index], 1
	}
	return mem
}

// nth returns the address of the i-th vector from a.
func (m *x86) nth(a Address, i int) Address {
	a.Offset += i * m.Bytes
	return a
}

func (m *x86) allocate() Register {
	m.general = append(m.general, m.c.GP64())
	return Register(len(m.general) - 1)
}

func (m *x86) Arg(name string) Register {
	r := m.allocate()
	m.Reload(r, name)
	return r
}

func (m *x86) Reload(r Register, name string) { m.c.Load(m.c.Param(name), m.general[r]) }

func (m *x86) Times(r Register, factor int) Register {
	product := m.allocate()
	m.c.IMUL3Q(operand.U8(max(factor, -factor)), m.general[r], m.general[product])
	if factor < 0 {
		m.c.NEGQ(m.general[product])
	}
	return product
}

func (m *x86) Advance(bytes int, pointers ...Register) {
	for _, p := range pointers {
		m.c.ADDQ(operand.U32(bytes), m.general[p])
	}
}

func (m *x86) AdvanceBy(bytes Register, pointers ...Register) {
	for _, p := range pointers {
		m.c.ADDQ(m.general[bytes], m.general[p])
	}
}

func (m *x86) Loop(left Register, step int, body func()) {
	m.loops++
	loop, done := fmt.Sprint("loop", m.loops), fmt.Sprint("done", m.loops)
	m.c.SUBQ(operand.U32(step), m.general[left])
	m.c.JL(operand.LabelRef(done))
	m.c.Label(loop)
	body()
	m.c.SUBQ(operand.U32(step), m.general[left])
	m.c.JGE(operand.LabelRef(loop))
	m.c.Label(done)
	m.Advance(step, left)
}

func (m *x86) Load(from Address, vs ...Vector) {
	for i, v := range vs {
		m.c.VMOVUPD(m.op(m.nth(from, i)), m.op(v))
	}
}

func (m *x86) Store(to Address, nonTemporal bool, vs ...Vector) {
	for i, v := range vs {
		if nonTemporal {
			m.c.VMOVNTPD(m.op(v), m.op(m.nth(to, i)))
		} else {
			m.c.VMOVUPD(m.op(v), m.op(m.nth(to, i)))
		}
	}
}

func (m *x86) Fence() { m.c.SFENCE() }

func (m *x86) Operands(from Address, scratch ...Vector) (list []Operand) {
	for i := range scratch {
		list = append(list, m.nth(from, i))
	}
	return list
}

func (m *x86) LoadOne(from Address, v Vector) { m.c.VMOVSD(m.op(from), m.narrow(v)) }
func (m *x86) StoreOne(to Address, v Vector)  { m.c.VMOVSD(m.narrow(v), m.op(to)) }

func (m *x86) Broadcast(from Address, v Vector) {
	pick(m, m.c.VBROADCASTSS, m.c.VBROADCASTSD)(m.op(from), m.op(v))
}

func (m *x86) BroadcastArg(name string, v Vector) {
	arg, err := m.c.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	pick(m, m.c.VBROADCASTSS, m.c.VBROADCASTSD)(arg.Addr, m.op(v))
}

func (m *x86) Element(from Address, i int, scratch [2]Vector) Operand {
	from.Offset += i * m.Bits / 8
	m.Broadcast(from, scratch[i%2])
	return scratch[i%2]
}

func (m *x86) Prefetch(at Address) { m.c.PREFETCHT0(m.op(at)) }

func (m *x86) PrefetchTo(level Register, lines ...Address) {
	m.loops++
	second, done := fmt.Sprint("second", m.loops), fmt.Sprint("asked", m.loops)
	m.c.CMPQ(m.general[level], operand.U8(1))
	m.c.JL(operand.LabelRef(done))
	m.c.JG(operand.LabelRef(second))
	for _, at := range lines {
		m.Prefetch(at)
	}
	m.c.JMP(operand.LabelRef(done))
	m.c.Label(second)
	for _, at := range lines {
		m.c.PREFETCHT1(m.op(at))
	}
	m.c.Label(done)
}

func (m *x86) Zero(vs ...Vector) {
	for _, v := range vs {
		m.c.VXORPD(m.op(v), m.op(v), m.op(v))
	}
}

func (m *x86) Do(op Op, d, a Vector, b Operand) {
	[...]func(...operand.Op){
		Add: pick(m, m.c.VADDPS, m.c.VADDPD), Sub: pick(m, m.c.VSUBPS, m.c.VSUBPD),
		Mul: pick(m, m.c.VMULPS, m.c.VMULPD), Max: pick(m, m.c.VMAXPS, m.c.VMAXPD),
	}[op](m.op(b), m.op(a), m.op(d))
}

func (m *x86) FMA(d, a Vector, b Operand, c Vector) {
	if d == c {
		pick(m, m.c.VFMADD231PS, m.c.VFMADD231PD)(m.op(b), m.op(a), m.op(d))
		return
	}
	if d != a {
		m.c.VMOVAPD(m.op(a), m.op(d))
	}
	pick(m, m.c.VFMADD132PS, m.c.VFMADD132PD)(m.op(b), m.op(c), m.op(d))
}

func (m *x86) ShiftLeft32(v Vector, bits int) { m.c.VPSLLD(operand.U8(bits), m.op(v), m.op(v)) }

func (m *x86) Swap(d, a Vector, bytes int) {
	order := operand.U8(map[int]int{32: 0x4e, 16: 0xb1, 8: 0x4e, 4: 0xb1}[bytes]) // of halves, of neighbours
	switch {
	case bytes < 16:
		m.c.VPERMILPS(order, m.op(a), m.op(d))
	case m.ISA == AVX2:
		m.c.VPERM2F128(operand.U8(1), m.op(a), m.op(a), m.op(d))
	default:
		m.c.VSHUFF64X2(order, m.op(a), m.op(a), m.op(d))
	}
}

// Return avoids the SSE move that avo would choose, which is slow while upper lanes are in use.
func (m *x86) Return(v Vector) {
	result, err := m.c.ReturnIndex(0).Resolve()
	if err != nil {
		panic(err)
	}
	pick(m, m.c.VMOVSS, m.c.VMOVSD)(m.narrow(v), result.Addr)
}

func assembleX86(all []Routine) *build.Context {
	c := build.NewContext()
	for _, r := range all {
		output.BeginX86(c, r.Symbol, r.Signature)
		r.Body(&x86{Routine: r, c: c, general: []reg.Register{nil}})
		c.VZEROUPPER()
		c.RET()
	}
	return c
}
