package main

import (
	"gobench/kernels/gen/output"
)

// arm emits arm64 code. NEON has no gather, so there are only scalar loads.
// R0 to R2 point at the components, R3 at the next index and R4 counts those left. R5 and R6 are sums.
type arm struct {
	output.ARM
	shape
}

func (e *arm) begin(routine, signature string, frame int) {
	e.Begin(e.symbol(routine), signature, frame)
	for d, name := range components {
		e.Put("MOVD %s+%d(FP), R%d", name, 8*d, d)
	}
	e.Put("MOVD ZR, R5")
	e.Put("MOVD ZR, R6")
}

func (e *arm) end(result int) {
	e.Put("ADD R6, R5")
	e.Put("MOVD R5, ret+%d(FP)", result)
	e.Put("RET")
}

// item adds components of the item whose index is in a register, which it overwrites.
func (e *arm) item(index, dims int) {
	switch e.width {
	case 3:
		e.Put("ADD R%d<<1, R%[1]d, R%[1]d", index)
	case 4:
		e.Put("LSL $2, R%d", index)
	}
	for d := range dims {
		e.Put("MOVD (R%d)(R%d<<3), R%d", d, index, 12+d)
	}
	for d := range dims {
		e.Put("ADD R%d, R%d", 12+d, 5+(index+d)%2)
	}
}

// list loads the items of any number of indices, four at a time and then singly.
func (e *arm) list() {
	e.Put("SUBS $4, R4")
	e.Put("BLT rest")
	e.Label("four")
	e.Put("LDPW.P 8(R3), (R8, R9)")
	e.Put("LDPW.P 8(R3), (R10, R11)")
	for index := 8; index < 12; index++ {
		e.item(index, e.dims)
	}
	e.Put("SUBS $4, R4")
	e.Put("BGE four")
	e.Label("rest")
	e.Put("ADDS $4, R4")
	e.Put("BEQ done")
	e.Label("one")
	e.Put("MOVWU.P 4(R3), R8")
	e.item(8, e.dims)
	e.Put("SUBS $1, R4")
	e.Put("BNE one")
	e.Label("done")
}

func (e *arm) sweep() {
	e.begin("sweep", sweepSignature, 56)
	e.Put("MOVD index+24(FP), R19")
	e.Put("MOVD n+32(FP), R20")
	e.Put("MOVD passes+40(FP), R21")
	e.Label("pass")
	e.Put("MOVD R19, R3")
	e.Put("MOVD R20, R4")
	e.list()
	e.Put("SUBS $1, R21")
	e.Put("BNE pass")
	e.end(48)
}

func (e *arm) rows() {
	e.begin("rows", rowsSignature, 72)
	for i, name := range []string{"index", "counts", "atoms", "pitch", "force"} {
		e.Put("MOVD %s+%d(FP), R%d", name, 24+8*i, 19+i)
	}
	e.Put("MOVD ZR, R7") // the atom
	e.Label("atom")
	e.Put("MOVD R7, R8")
	e.item(8, len(components))
	e.Put("MOVD R19, R3")
	e.Put("MOVWU.P 4(R20), R4")
	e.list()
	e.Put("SCVTFD R7, F0")
	for range components {
		e.Put("FMOVD (R23), F1")
		e.Put("FADDD F0, F1")
		e.Put("FMOVD.P F1, 8(R23)")
	}
	e.Put("ADD R22<<2, R19, R19")
	e.Put("ADD $1, R7")
	e.Put("CMP R21, R7")
	e.Put("BLT atom")
	e.end(64)
}

func assembleARM(shapes []shape) []byte {
	var e arm
	for _, e.shape = range shapes {
		e.sweep()
		e.rows()
	}
	return e.Bytes()
}
