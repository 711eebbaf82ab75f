package main

import (
	"bytes"
	"fmt"
)

// arm emits arm64 code, which avo does not. NEON has no gather, so there are only scalar loads.
// R0 to R2 point at the components, R3 at the next index and R4 counts those left. R5 and R6 are sums.
type arm struct {
	bytes.Buffer
	shape
}

func (e *arm) put(format string, args ...any) { fmt.Fprintf(&e.Buffer, "\t"+format+"\n", args...) }

func (e *arm) begin(routine, signature string, frame int) {
	fmt.Fprintf(&e.Buffer, "\n// func %s%s\nTEXT ·%[1]s(SB), NOSPLIT, $0-%[3]d\n", e.symbol(routine), signature, frame)
	for d, name := range components {
		e.put("MOVD %s+%d(FP), R%d", name, 8*d, d)
	}
	e.put("MOVD ZR, R5")
	e.put("MOVD ZR, R6")
}

func (e *arm) end(result int) {
	e.put("ADD R6, R5")
	e.put("MOVD R5, ret+%d(FP)", result)
	e.put("RET")
}

// item adds components of the item whose index is in a register, which it overwrites.
func (e *arm) item(index, dims int) {
	switch e.width {
	case 3:
		e.put("ADD R%d<<1, R%[1]d, R%[1]d", index)
	case 4:
		e.put("LSL $2, R%d", index)
	}
	for d := range dims {
		e.put("MOVD (R%d)(R%d<<3), R%d", d, index, 12+d)
	}
	for d := range dims {
		e.put("ADD R%d, R%d", 12+d, 5+(index+d)%2)
	}
}

// list loads the items of any number of indices, four at a time and then singly.
func (e *arm) list() {
	e.put("SUBS $4, R4")
	e.put("BLT rest")
	e.WriteString("four:\n")
	e.put("LDPW.P 8(R3), (R8, R9)")
	e.put("LDPW.P 8(R3), (R10, R11)")
	for index := 8; index < 12; index++ {
		e.item(index, e.dims)
	}
	e.put("SUBS $4, R4")
	e.put("BGE four")
	e.WriteString("rest:\n")
	e.put("ADDS $4, R4")
	e.put("BEQ done")
	e.WriteString("one:\n")
	e.put("MOVWU.P 4(R3), R8")
	e.item(8, e.dims)
	e.put("SUBS $1, R4")
	e.put("BNE one")
	e.WriteString("done:\n")
}

func (e *arm) sweep() {
	e.begin("sweep", sweepSignature, 56)
	e.put("MOVD index+24(FP), R19")
	e.put("MOVD n+32(FP), R20")
	e.put("MOVD passes+40(FP), R21")
	e.WriteString("pass:\n")
	e.put("MOVD R19, R3")
	e.put("MOVD R20, R4")
	e.list()
	e.put("SUBS $1, R21")
	e.put("BNE pass")
	e.end(48)
}

func (e *arm) rows() {
	e.begin("rows", rowsSignature, 72)
	for i, name := range []string{"index", "counts", "atoms", "pitch", "force"} {
		e.put("MOVD %s+%d(FP), R%d", name, 24+8*i, 19+i)
	}
	e.put("MOVD ZR, R7") // the atom
	e.WriteString("atom:\n")
	e.put("MOVD R7, R8")
	e.item(8, len(components))
	e.put("MOVD R19, R3")
	e.put("MOVWU.P 4(R20), R4")
	e.list()
	e.put("SCVTFD R7, F0")
	for range components {
		e.put("FMOVD (R23), F1")
		e.put("FADDD F0, F1")
		e.put("FMOVD.P F1, 8(R23)")
	}
	e.put("ADD R22<<2, R19, R19")
	e.put("ADD $1, R7")
	e.put("CMP R21, R7")
	e.put("BLT atom")
	e.end(64)
}

func assembleARM(shapes []shape) ([]byte, error) {
	var e arm
	e.WriteString(generated + "#include \"textflag.h\"\n")
	for _, e.shape = range shapes {
		e.sweep()
		e.rows()
	}
	return e.Bytes(), nil
}
