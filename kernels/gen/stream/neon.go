package main

import (
	"bytes"
	"fmt"
)

// neon emits arm64 code, which avo does not. A vector here is a pair of registers, loaded and stored
// by one instruction. R0 to R2 walk the first stream, R4 to R6 the others, and V31 holds the scalar.
// Go's assembler lacks vector FADD and FMUL, and STNP of vectors, so those are encoded by hand.
type neon struct {
	bytes.Buffer
	base   int // the register that points into dst; x and y follow
	offset int
	next   vector
}

const (
	scalarRegister = 31
	pairBytes      = 32
)

func (e *neon) line(format string, args ...any) { fmt.Fprintf(e, "\t"+format+"\n", args...) }

func (e *neon) load(from array) vector {
	v := e.next
	e.next = (e.next + 2) % 24
	e.line("FLDPQ %d(R%d), (F%d, F%d)", e.offset, e.base+int(from), v, v+1)
	return v
}

// arithmetic emits d = n op m on two lanes of float64.
func (e *neon) arithmetic(name string, opcode uint32, d, n, m vector) {
	e.line("WORD $%#08x // %s v%d.2d, v%d.2d, v%d.2d", opcode|uint32(m)<<16|uint32(n)<<5|uint32(d), name, d, n, m)
}

func (e *neon) scale(a vector) vector {
	for half := range vector(2) {
		e.arithmetic("fmul", 0x6e60dc00, a+half, a+half, scalarRegister)
	}
	return a
}

func (e *neon) add(a, b vector) vector {
	for half := range vector(2) {
		e.arithmetic("fadd", 0x4e60d400, a+half, a+half, b+half)
	}
	return a
}

func (e *neon) addScaled(a, b vector) vector {
	for half := range vector(2) {
		e.line("VFMLA V%d.D2, V%d.D2, V%d.D2", scalarRegister, b+half, a+half)
	}
	return a
}

func (e *neon) store(v vector, nonTemporal bool) {
	if !nonTemporal {
		e.line("FSTPQ (F%d, F%d), %d(R%d)", v, v+1, e.offset, e.base)
		return
	}
	word := 0xac000000 | uint32(e.offset/16)<<15 | uint32(v+1)<<10 | uint32(e.base)<<5 | uint32(v)
	e.line("WORD $%#08x // stnp q%d, q%d, [x%d, #%d]", word, v, v+1, e.base, e.offset)
}

func (e *neon) emit(r routine) {
	fmt.Fprintf(e, "\n// func %s%s\nTEXT ·%[1]s(SB), NOSPLIT, $0-40\n", r.symbol(), signature)
	for i, name := range arrayNames {
		e.line("MOVD %s+%d(FP), R%d", name, 8*i, i)
	}
	e.line("FMOVD s+24(FP), F%d", scalarRegister)
	e.line("VDUP V%d.D[0], V%[1]d.D2", scalarRegister)
	e.line("MOVD n+32(FP), R3")
	e.line("LSL $3, R3, R3") // bytes left in a stream
	e.line("MOVD R3, R7")    // from one stream to the next

	e.WriteString("loop:\n")
	e.base, e.next = 0, 0
	for stream := range r.streams {
		if stream > 0 {
			for i := range arrayNames {
				e.line("ADD R7, R%d, R%d", e.base+i, 4+i)
			}
			e.base = 4
		}
		for e.offset = 0; e.offset < r.stepBytes(); e.offset += pairBytes {
			e.store(r.value(e), r.nonTemporal)
		}
	}
	for i := range arrayNames {
		e.line("ADD $%d, R%d", r.stepBytes(), i)
	}
	e.line("SUBS $%d, R3", r.stepBytes())
	e.line("BNE loop")
	if r.nonTemporal {
		e.line("DMB $0xa") // ISHST
	}
	e.line("RET")
}

func assembleNEON(all []routine) ([]byte, error) {
	var e neon
	e.WriteString(generated + "#include \"textflag.h\"\n")
	for _, r := range all {
		e.emit(r)
	}
	return e.Bytes(), nil
}
