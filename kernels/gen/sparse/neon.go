package main

import (
	"fmt"
	"slices"
	"strings"

	"gobench/kernels/gen/output"
)

// neon emits arm64 code. NEON has no gather or scatter: its hardware variant loads
// and stores single lanes of a vector, and its scalar one whole registers, paired on the dense side.
type neon struct {
	output.ARM
	routine
}

// R0 and R1 are the iteration's bases, and R2 and R3 their steps.
const (
	outer     = "R4"
	firstRow  = "R5"
	endOfRows = "R6"
	left      = "R7"
	temp      = "R8"
	blocks    = "R9"   // that are left in a pattern of any length
	spare     = blocks // between turns
	// A routine for any length holds no indices, and has these instead.
	length = "R12"
)

var (
	held    = strings.Fields("R10 R11 R12 R13 R14 R15 R16 R17 R19 R20 R21 R22 R23 R24 R25 R26")
	walkers = [2]string{"R10", "R11"} // in the lists of indices
)

func arg(name string) string {
	symbol, offset := argument(name)
	return fmt.Sprintf("%s+%d(FP)", symbol, offset)
}

// transfer loads or stores, as the side asks.
func (e *neon) transfer(instruction string, side int, memory, register string) {
	if side == to {
		memory, register = register, memory
	}
	e.Put("%s %s, %s", instruction, memory, register)
}

func (e *neon) dense(side, j, elements int) {
	memory := fmt.Sprintf("%d(R%d)", 8*j, side)
	switch {
	case elements == 1:
		e.transfer("FMOVD", side, memory, "F0")
	case e.hardware:
		e.transfer("FMOVQ", side, memory, "F0")
	default:
		e.transfer([]string{from: "FLDPD", to: "FSTPD"}[side], side, memory, "(F0, F1)")
	}
}

func (e *neon) heldIndex(side, j int) string {
	return held[slices.Index(e.sparseSides(), side)*e.length+j]
}

func (e *neon) element(side, j int) {
	index := temp
	if e.length == 0 {
		e.Put("MOVD %d(%s), %s", 8*j, walkers[side], index)
	} else {
		index = e.heldIndex(side, j)
	}
	if e.sides[side] == nested {
		e.Put("MOVD (%s)(%s<<3), %s", outer, index, temp)
		index = temp
	}
	if e.hardware && j%2 == 1 {
		e.Put("ADD %s<<3, R%d, %s", index, side, temp)
		e.transfer([]string{from: "VLD1", to: "VST1"}[side], side, "("+temp+")", "V0.D[1]")
		return
	}
	e.transfer("FMOVD", side, fmt.Sprintf("(R%d)(%s<<3)", side, index), fmt.Sprint("F", j%2))
}

// move emits n elements, and steps past them in the dense row and in the lists of indices.
func (e *neon) move(n int) {
	moveElements(e, e.kernel, n)
	for side, a := range e.sides {
		if a == dense {
			e.Put("ADD $%d, R%d", 8*n, side)
		} else if e.length == 0 {
			e.Put("ADD $%d, %s", 8*n, walkers[side])
		}
	}
}

func (e *neon) moveAnyLength() {
	for _, side := range e.sparseSides() {
		e.Put("MOVD %s, %s", arg(indexArgs[side]), walkers[side])
	}
	e.Put("AND $-%d, %s, %s", block, length, blocks)
	e.Put("CBZ %s, rest", blocks)
	e.Label("block")
	e.move(block)
	e.Put("SUBS $%d, %s", block, blocks)
	e.Put("BNE block")
	e.Label("rest")
	for n := block / 2; n > 0; n /= 2 {
		e.Put("TST $%d, %s", n, length)
		e.Put("BEQ after%d", n)
		e.move(n)
		e.Label("after%d", n)
	}
}

func (e *neon) prepare() {
	for side, name := range arrayArgs {
		e.Put("MOVD %s, R%d", arg(name), side)
	}
	for _, side := range e.sparseSides() {
		e.Put("MOVD %s, R%d", arg(stepArgs[side]), 2+side)
		e.Put("MOVD %s, %s", arg(indexArgs[side]), temp)
		for j := range e.length {
			e.Put("MOVD %d(%s), %s", 8*j, temp, e.heldIndex(side, j))
		}
	}
	if side, ok := e.denseSide(); ok {
		e.Put("MOVD R%d, %s", side, firstRow)
		e.Put("MOVD %s, %s", arg("slots"), endOfRows)
		e.Put("ADD %s, %s", firstRow, endOfRows)
		e.Put("MOVD %s, %s", arg("slot"), temp)
		e.Put("ADD %s, R%d", temp, side)
	}
	if e.isNested() {
		e.Put("MOVD %s, %s", arg("outer"), outer)
	}
	if e.length == 0 {
		e.Put("MOVD %s, %s", arg("length"), length)
	}
	e.Put("MOVD %s, %s", arg("n"), left)
}

func (e *neon) emit() {
	e.Begin(e.symbol(), signature, 8*len(arguments))
	e.prepare()
	e.Put("CBZ %s, next", left)
	e.Put("PCALIGN $32")
	e.Label("iteration")
	if e.length == 0 {
		e.moveAnyLength()
	} else {
		e.move(e.length)
	}
	for _, side := range e.sparseSides() {
		e.Put("ADD R%d, R%d", 2+side, side)
	}
	if side, ok := e.denseSide(); ok {
		e.Put("CMP %s, R%d", endOfRows, side)
		e.Put("CSEL EQ, %s, R%d, R%[2]d", firstRow, side)
	}
	e.Put("SUBS $1, %s", left)
	e.Put("BNE iteration")

	e.Label("next")
	e.Put("MOVD %s, %s", arg("turns"), left)
	e.Put("CBZ %s, done", left)
	e.Put("SUB $1, %s, %s", left, temp)
	e.Put("MOVD %s, %s", temp, arg("turns"))
	e.Put("MOVD %s, %s", arg("order"), temp)
	e.Put("CBZ %s, hop", temp)
	e.nextInOrder()
	e.Label("hop")
	e.nextStream()
	e.Label("done")
	e.Put("RET")
}

// nextInOrder begins a turn of one iteration, at the entry of the order that temp points to.
func (e *neon) nextInOrder() {
	e.Put("MOVWU.P 4(%s), %s", temp, left)
	e.Put("MOVD %s, %s", temp, arg("order"))
	for _, side := range e.sparseSides() {
		e.Put("MOVD %s, R%d", arg(arrayArgs[side]), side)
		e.Put("MADD %s, R%d, R%d, R%[2]d", left, side, 2+side)
	}
	e.Put("MOVD $1, %s", left)
	e.Put("B iteration")
}

// nextStream begins a turn in the next stream. left holds the turns that remain.
func (e *neon) nextStream() {
	e.Put("MOVD %s, %s", arg("lastStream"), temp)
	e.Put("TST %s, %s", temp, left)
	for side := range e.sides {
		e.Put("MOVD %s, %s", arg(hopArgs[side]), temp)
		e.Put("MOVD %s, %s", arg(backArgs[side]), spare)
		e.Put("CSEL EQ, %s, %s, %[2]s", spare, temp)
		e.Put("ADD %s, R%d", temp, side)
	}
	if side, ok := e.denseSide(); ok {
		e.Put("SUBS %s, R%d, %s", endOfRows, side, temp)
		e.Put("ADD %s, %s", firstRow, temp)
		e.Put("CSEL HS, %s, R%d, R%[2]d", temp, side)
	}
	e.Put("MOVD %s, %s", arg("level"), spare)
	for _, side := range e.sparseSides() {
		list, kind := aheadArgs[side], []string{from: "PLD", to: "PST"}[side]
		e.Put("MOVD %s, %s", arg(list), left)
		e.Label("%s", list)
		e.Put("MOVD.P 8(%s), %s", left, temp)
		e.Put("CBZ %s, %sDone", temp, list)
		e.Put("ADD R%d, %s", side, temp)
		e.Put("TBNZ $1, %s, %sL2", spare, list)
		e.Put("PRFM (%s), %sL1KEEP", temp, kind)
		e.Put("B %s", list)
		e.Label("%sL2", list)
		e.Put("PRFM (%s), %sL2KEEP", temp, kind)
		e.Put("B %s", list)
		e.Label("%sDone", list)
	}
	e.Put("MOVD %s, %s", arg("n"), left)
	e.Put("B iteration")
}

func assembleNEON(all [][]routine) []byte {
	var e neon
	for _, e.routine = range slices.Concat(all...) {
		e.emit()
	}
	return e.Bytes()
}
