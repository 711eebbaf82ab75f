package vector

import (
	"fmt"
	"slices"
	"strings"

	"gobench/kernels/gen/output"
)

// neon writes arm64 code. Go's assembler lacks most vector arithmetic, and STNP of
// vectors, so those are encoded here.
type neon struct {
	Routine
	*output.ARM
	args  []string
	last  Register
	loops int
}

// Scratch registers.
const (
	spareRegister Register = 17
	spareVector   Vector   = 31
)

// lane is one number of a vector, as an operand.
type lane struct {
	Vector
	index int
}

func (m *neon) lanes() int { return 128 / m.Bits }

// shape is the lanes as Go's assembler writes them: "D2", "S4".
func (m *neon) shape() string { return map[int]string{32: "S4", 64: "D2"}[m.Bits] }

// place returns an address as a register and an offset.
func (m *neon) place(a Address) (Register, int) {
	if a.Index == 0 {
		return a.Base, a.Offset
	}
	m.Put("ADD R%d, R%d, R%d", a.Index, a.Base, spareRegister)
	return spareRegister, a.Offset
}

func (m *neon) allocate() Register {
	m.last++
	if m.last == spareRegister {
		panic(m.Symbol + " needs too many registers")
	}
	return m.last
}

func (m *neon) arg(name string) string {
	return fmt.Sprintf("%s+%d(FP)", name, 8*slices.Index(m.args, name))
}

func (m *neon) Arg(name string) Register {
	r := m.allocate()
	m.Reload(r, name)
	return r
}

func (m *neon) Reload(r Register, name string) { m.Put("MOVD %s, R%d", m.arg(name), r) }

func (m *neon) Times(r Register, factor int) Register {
	product := m.allocate()
	m.Put("MOVD $%d, R%d", factor, product)
	m.Put("MUL R%d, R%d", r, product)
	return product
}

func (m *neon) Advance(bytes int, pointers ...Register) {
	for _, p := range pointers {
		m.Put("ADD $%d, R%d", bytes, p)
	}
}

func (m *neon) AdvanceBy(bytes Register, pointers ...Register) {
	for _, p := range pointers {
		m.Put("ADD R%d, R%d", bytes, p)
	}
}

func (m *neon) Loop(left Register, step int, body func()) {
	m.loops++
	n := m.loops
	m.Put("SUBS $%d, R%d", step, left)
	m.Put("BLT done%d", n)
	m.Label("loop%d", n)
	body()
	m.Put("SUBS $%d, R%d", step, left)
	m.Put("BGE loop%d", n)
	m.Label("done%d", n)
	m.Advance(step, left)
}

func (m *neon) Load(from Address, vs ...Vector) {
	base, offset := m.place(from)
	for pair := range slices.Chunk(vs, 2) {
		if len(pair) == 2 {
			m.Put("FLDPQ %d(R%d), (F%d, F%d)", offset, base, pair[0], pair[1])
		} else {
			m.Put("FMOVQ %d(R%d), F%d", offset, base, pair[0])
		}
		offset += 32
	}
}

func (m *neon) Store(to Address, nonTemporal bool, vs ...Vector) {
	base, offset := m.place(to)
	for pair := range slices.Chunk(vs, 2) {
		switch {
		case nonTemporal:
			word := 0xac000000 | offset/16<<15 | int(pair[1])<<10 | int(base)<<5 | int(pair[0])
			m.Put("WORD $%#08x // stnp q%d, q%d, [x%d, #%d]", word, pair[0], pair[1], base, offset)
		case len(pair) == 2:
			m.Put("FSTPQ (F%d, F%d), %d(R%d)", pair[0], pair[1], offset, base)
		default:
			m.Put("FMOVQ F%d, %d(R%d)", pair[0], offset, base)
		}
		offset += 32
	}
}

func (m *neon) Fence() { m.Put("DMB $0xa // ISHST") }

func (m *neon) Operands(from Address, scratch ...Vector) (list []Operand) {
	m.Load(from, scratch...)
	for _, v := range scratch {
		list = append(list, v)
	}
	return list
}

func (m *neon) LoadOne(from Address, v Vector) {
	base, offset := m.place(from)
	m.Put("FMOVD %d(R%d), F%d", offset, base, v)
}

func (m *neon) StoreOne(to Address, v Vector) {
	base, offset := m.place(to)
	m.Put("FMOVD F%d, %d(R%d)", v, offset, base)
}

func (m *neon) broadcast(source string, v Vector) {
	m.Put("FMOV%c %s, F%d", m.shape()[0], source, v)
	m.Put("VDUP V%d.%c[0], V%[1]d.%[3]s", v, m.shape()[0], m.shape())
}

func (m *neon) Broadcast(from Address, v Vector) {
	base, offset := m.place(from)
	m.broadcast(fmt.Sprintf("%d(R%d)", offset, base), v)
}

func (m *neon) BroadcastArg(name string, v Vector) { m.broadcast(m.arg(name), v) }

func (m *neon) Element(from Address, i int, scratch [2]Vector) Operand {
	v := scratch[i/m.lanes()%2]
	if i%m.lanes() == 0 {
		from.Offset += i * m.Bits / 8
		m.Load(from, v)
	}
	return lane{v, i % m.lanes()}
}

func (m *neon) Prefetch(at Address) { m.prefetch(1, at) }

func (m *neon) prefetch(level int, lines ...Address) {
	for _, at := range lines {
		base, offset := m.place(at)
		m.Put("PRFM %d(R%d), PLDL%dKEEP", offset, base, level)
	}
}

func (m *neon) PrefetchTo(level Register, lines ...Address) {
	m.loops++
	m.Put("CMP $1, R%d", level)
	m.Put("BLT asked%d", m.loops)
	m.Put("BGT second%d", m.loops)
	m.prefetch(1, lines...)
	m.Put("B asked%d", m.loops)
	m.Label("second%d", m.loops)
	m.prefetch(2, lines...)
	m.Label("asked%d", m.loops)
}

func (m *neon) Zero(vs ...Vector) {
	for _, v := range vs {
		m.Put("VEOR V%d.B16, V%[1]d.B16, V%[1]d.B16", v)
	}
}

// word emits an instruction on three vectors, given its encoding for float32.
func (m *neon) word(name string, opcode int, d, a, b Vector, bLanes string) {
	shape := fmt.Sprint(m.lanes(), strings.ToLower(m.shape()[:1]))
	if bLanes == "" {
		bLanes = shape
	}
	m.Put("WORD $%#08x // %s v%d.%s, v%d.%[4]s, v%[6]d.%[7]s", opcode|m.Bits/64<<22|int(b)<<16|int(a)<<5|int(d), name, d, shape, a, b, bLanes)
}

func (m *neon) Do(op Op, d, a Vector, b Operand) {
	name := [...]string{Add: "fadd", Sub: "fsub", Mul: "fmul", Max: "fmax"}[op]
	m.word(name, [...]int{Add: 0x4e20d400, Sub: 0x4ea0d400, Mul: 0x6e20dc00, Max: 0x4e20f400}[op], d, a, b.(Vector), "")
}

func (m *neon) FMA(d, a Vector, b Operand, c Vector) {
	if d != c {
		m.Put("VMOV V%d.B16, V%d.B16", c, spareVector)
		m.FMA(spareVector, a, b, spareVector)
		m.Put("VMOV V%d.B16, V%d.B16", spareVector, d)
	} else if l, ok := b.(lane); ok {
		quarter := l.index * m.Bits / 32 // its two bits lie apart
		m.word("fmla", 0x4f801000|quarter/2<<11|quarter%2<<21, d, a, l.Vector, fmt.Sprintf("%s[%d]", strings.ToLower(m.shape()[:1]), l.index))
	} else {
		m.Put("VFMLA V%d.%s, V%d.%[2]s, V%[4]d.%[2]s", b, m.shape(), a, d)
	}
}

func (m *neon) ShiftLeft32(v Vector, bits int) { m.Put("VSHL $%d, V%d.S4, V%[2]d.S4", bits, v) }

func (m *neon) Swap(d, a Vector, bytes int) {
	m.Put("VEXT $%d, V%d.B16, V%[2]d.B16, V%d.B16", bytes, a, d)
}

func (m *neon) Return(v Vector) { m.Put("FMOV%c F%d, ret+%d(FP)", m.shape()[0], v, 8*len(m.args)) }

func assembleNEON(all []Routine) []byte {
	out := &output.ARM{}
	for _, r := range all {
		m := &neon{Routine: r, ARM: out}
		args, result, _ := strings.Cut(r.Signature[1:], ")")
		for arg := range strings.SplitSeq(args, ",") {
			m.args = append(m.args, strings.Fields(arg)[0])
		}
		size := 8 * len(m.args)
		if result != "" {
			size += r.Bits / 8
		}
		m.Begin(r.Symbol, r.Signature, size)
		r.Body(m)
		m.Put("RET")
	}
	return out.Bytes()
}
