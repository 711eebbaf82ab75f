package main

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"gobench/kernels/gen/output"
)

// x86 emits the loop over the iterations. It allocates the general registers itself, since how many
// are left decides where the indices go.
type x86 struct {
	*build.Context
	routine
	free   []reg.GPPhysical
	arrays [2]reg.GPPhysical // the iteration's base, or its dense row
	outer  reg.GPPhysical
	temp   reg.GPPhysical
	value  reg.GPPhysical // carries an element to a non-temporal store
	// left is 64 times the iterations after this one, plus 32. A shift looks only at the low six bits
	// of its count, so this register also serves to shift by 32.
	left reg.GPPhysical
	// A routine for any length walks the lists of indices with j, in blocks up to end.
	lists  [2]reg.GPPhysical
	j, end reg.GPPhysical
}

// body emits one iteration.
type body interface {
	// prepare runs before the loop, and may take all registers that are free.
	prepare()
	move()
	// width is the elements in a block.
	width() int
}

func (e *x86) take() reg.GPPhysical {
	r := e.free[0]
	e.free = e.free[1:]
	return r
}

// arg is where an argument lies. A routine may change it there.
func (e *x86) arg(name string) operand.Mem {
	return operand.NewParamAddr(argument(name))
}

func (e *x86) loadArg(name string) reg.GPPhysical {
	r := e.take()
	e.MOVQ(e.arg(name), r)
	return r
}

// constant puts an argument in a register, unless the indices need that more.
func (e *x86) constant(name string) operand.Op {
	if !e.hardware && 2*(len(e.free)-1) < e.length*len(e.sparseSides()) {
		return e.arg(name)
	}
	return e.loadArg(name)
}

// consecutive addresses element j of a dense row or a list of indices, counted from the register j if
// there is one.
func (e *x86) consecutive(base reg.Register, j int) operand.Mem {
	m := operand.Mem{Base: base, Disp: 8 * j}
	if e.j != nil {
		m.Index, m.Scale = e.j, 8
	}
	return m
}

// blocks emits the loop over the whole blocks of a pattern of any length, and leaves j after them.
func (e *x86) blocks(size int, move func()) {
	e.XORL(e.j.As32(), e.j.As32())
	e.TESTQ(e.end, e.end)
	e.JEQ(operand.LabelRef("rest"))
	e.Label("block")
	move()
	e.ADDQ(operand.U8(size), e.j)
	e.CMPQ(e.j, e.end)
	e.JNE(operand.LabelRef("block"))
	e.Label("rest")
}

// ifRest emits a move that is made if the length has one of the bits.
func (e *x86) ifRest(bits int, label string, move func()) {
	e.TESTQ(operand.U32(bits), e.arg("length"))
	e.JEQ(operand.LabelRef(label))
	move()
	e.Label(label)
}

func (e *x86) emit(b body) {
	e.arrays, e.temp, e.left = [2]reg.GPPhysical{e.loadArg("src"), e.loadArg("dst")}, e.take(), e.loadArg("n")
	if e.isNested() {
		e.outer = e.loadArg("outer")
	}
	if e.nonTemporal {
		e.value = e.take()
	}
	var steps [2]operand.Op
	for _, side := range e.sparseSides() {
		steps[side] = e.constant(stepArgs[side])
		if e.length == 0 {
			e.lists[side] = e.loadArg(indexArgs[side])
		}
	}
	var firstRow, endOfRows operand.Op
	denseSide, hasDense := e.denseSide()
	if hasDense {
		e.ADDQ(e.arrays[denseSide], e.arg("slots"))
		e.ADDQ(e.arg("slot"), e.arrays[denseSide])
		firstRow, endOfRows = e.constant(arrayArgs[denseSide]), e.constant("slots")
	}
	var length reg.GPPhysical
	if e.length == 0 {
		length, e.j, e.end = e.loadArg("length"), e.take(), e.loadArg("length")
		e.ANDQ(operand.I8(-b.width()), e.end)
	}
	b.prepare()
	e.SHLQ(operand.U8(6), e.left)
	e.SUBQ(operand.U8(32), e.left)
	e.MOVQ(e.left, e.arg("n"))
	e.JCS(operand.LabelRef("next"))

	e.Comment("align")
	e.Label("iteration")
	b.move()
	for _, side := range e.sparseSides() {
		e.ADDQ(steps[side], e.arrays[side])
	}
	if row := e.arrays[denseSide]; hasDense {
		if e.length > 0 {
			e.ADDQ(operand.U32(8*e.length), row)
		} else {
			e.LEAQ(operand.Mem{Base: row, Index: length, Scale: 8}, row)
		}
		e.CMPQ(row, endOfRows)
		e.CMOVQEQ(firstRow, row)
	}
	e.SUBQ(operand.U8(64), e.left)
	e.JCC(operand.LabelRef("iteration"))

	e.Label("next")
	e.MOVQ(e.arg("turns"), e.left)
	e.SUBQ(operand.U8(1), e.arg("turns"))
	e.JCS(operand.LabelRef("done"))
	e.MOVQ(e.arg("order"), e.temp)
	e.TESTQ(e.temp, e.temp)
	e.JEQ(operand.LabelRef("hop"))
	e.nextInOrder(steps)
	e.Label("hop")
	e.nextStream(firstRow, endOfRows)
	e.Label("done")
	if e.hardware {
		e.VZEROUPPER()
	}
	if e.nonTemporal {
		e.SFENCE() // the clock must not stop while stores are still buffered
	}
	e.RET()
}

// nextInOrder begins a turn of one iteration, at the entry of the order that temp points to.
func (e *x86) nextInOrder(steps [2]operand.Op) {
	e.ADDQ(operand.U8(4), e.arg("order"))
	for _, side := range e.sparseSides() {
		e.MOVL(operand.Mem{Base: e.temp}, e.arrays[side].As32())
		e.IMULQ(steps[side], e.arrays[side])
		e.ADDQ(e.arg(arrayArgs[side]), e.arrays[side])
	}
	e.MOVL(operand.U32(32), e.left.As32())
	e.JMP(operand.LabelRef("iteration"))
}

// nextStream begins a turn in the next stream. left holds the turns that remain.
func (e *x86) nextStream(firstRow, endOfRows operand.Op) {
	e.TESTQ(e.left, e.arg("lastStream"))
	for side, array := range e.arrays {
		e.MOVQ(e.arg(hopArgs[side]), e.temp)
		e.CMOVQEQ(e.arg(backArgs[side]), e.temp)
		e.LEAQ(operand.Mem{Base: array, Index: e.temp, Scale: 1}, array)
	}
	if side, ok := e.denseSide(); ok {
		row := e.arrays[side]
		e.MOVQ(row, e.temp)
		e.ADDQ(firstRow, e.temp)
		e.SUBQ(endOfRows, e.temp)
		e.CMPQ(row, endOfRows)
		e.CMOVQCC(e.temp, row)
	}
	for _, side := range e.sparseSides() {
		e.prefetch(side)
	}
	e.MOVQ(e.arg("n"), e.left)
	e.JMP(operand.LabelRef("iteration"))
}

// prefetch asks for the lines in a side's list. It uses left.
func (e *x86) prefetch(side int) {
	first, second, done := aheadArgs[side]+"L1", aheadArgs[side]+"L2", operand.LabelRef(aheadArgs[side]+"Done")
	offset := func() {
		e.MOVQ(operand.Mem{Base: e.left}, e.temp)
		e.TESTQ(e.temp, e.temp)
	}
	walk := func(label string, instruction func(operand.Op)) {
		e.Label(label)
		instruction(operand.Mem{Base: e.arrays[side], Index: e.temp, Scale: 1})
		e.ADDQ(operand.U8(8), e.left)
		offset()
		e.JNE(operand.LabelRef(label))
	}
	e.MOVQ(e.arg(aheadArgs[side]), e.left)
	offset()
	e.JEQ(done)
	e.CMPQ(e.arg("level"), operand.U8(1))
	e.JEQ(operand.LabelRef(first))
	walk(second, e.PREFETCHT1)
	e.JMP(done)
	walk(first, e.PREFETCHT0)
	e.Label(string(done))
}

func assembleX86(all [][]routine) []byte {
	c, sized := build.NewContext(), fmt.Sprintf("(a [%d]int64)", len(arguments)) // avo needs only the size
	for _, r := range slices.Concat(all...) {
		output.BeginX86(c, r.symbol(), sized)
		e := &x86{Context: c, routine: r, free: []reg.GPPhysical{
			reg.RSI, reg.RDI, reg.RAX, reg.RCX, reg.RDX, reg.RBX, reg.R8, reg.R9, reg.R10, reg.R11, reg.R12, reg.R13, reg.R14, reg.R15, reg.RBP,
		}}
		if r.hardware {
			e.emit(&vectorBody{x86: e})
		} else {
			e.emit(&scalarBody{x86: e})
		}
	}
	code := bytes.ReplaceAll(files.PrintX86(c), []byte(sized), []byte(signature))
	// avo has no PCALIGN. Without it, a short loop's speed would depend on where the linker puts it.
	return bytes.ReplaceAll(code, []byte("// align\n"), []byte("PCALIGN $64\n"))
}
