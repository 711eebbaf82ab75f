package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// scalarBody addresses each element by itself. Loads bound its speed, so a short pattern's indices stay
// in registers, two to each where there are too few. It uses SSE's encoding, in which an indexed load
// into the upper half of a vector stays one operation on Intel's cores.
type scalarBody struct {
	*x86
	held [2][]heldIndex
}

type heldIndex struct {
	in   reg.GPPhysical
	part part
}

type part int

const (
	whole part = iota
	low
	high
)

func (s *scalarBody) width() int { return block }

func (s *scalarBody) prepare() {
	if s.length == 0 {
		return
	}
	pairs := s.length*len(s.sparseSides()) - len(s.free)
	var open reg.GPPhysical // has its high half free
	for _, side := range s.sparseSides() {
		s.MOVQ(s.arg(indexArgs[side]), s.temp)
		for j := range s.length {
			h, index := heldIndex{open, high}, operand.Mem{Base: s.temp, Disp: 8 * j}
			if open != nil {
				s.RORQ(operand.U8(32), open)
				s.ORQ(index, open)
				s.RORQ(operand.U8(32), open)
				open = nil
			} else {
				h = heldIndex{s.take(), whole}
				s.MOVQ(index, h.in)
				pairs--
				if pairs >= 0 {
					open, h.part = h.in, low
				}
			}
			s.held[side] = append(s.held[side], h)
		}
	}
}

func (s *scalarBody) move() {
	if s.length > 0 {
		s.elements(s.length)
		return
	}
	s.blocks(block, func() { s.elements(block) })
	for n := block / 2; n > 0; n /= 2 {
		s.ifRest(n, fmt.Sprint("after", n), func() {
			s.elements(n)
			s.ADDQ(operand.U8(n), s.j)
		})
	}
}

// elements emits the loads and stores for those below n. The only non-temporal store of one element takes
// a general register.
func (s *scalarBody) elements(n int) {
	if !s.nonTemporal {
		moveElements(s, s.kernel, n)
		return
	}
	for j := range n {
		s.MOVQ(s.address(from, j), s.value)
		s.MOVNTIQ(s.value, s.address(to, j))
	}
}

// address returns where element j lies on a side.
func (s *scalarBody) address(side, j int) operand.Mem {
	if s.sides[side] == dense {
		return s.consecutive(s.arrays[side], j)
	}
	return operand.Mem{Base: s.arrays[side], Index: s.index(side, j), Scale: 8}
}

// index returns the register with the offset of element j.
func (s *scalarBody) index(side, j int) reg.Register {
	index := s.temp
	switch {
	case s.length == 0:
		s.MOVQ(s.consecutive(s.lists[side], j), index)
	case s.held[side][j].part == low:
		s.MOVL(s.held[side][j].in.As32(), index.As32())
	case s.held[side][j].part == high:
		s.SHRXQ(s.left, s.held[side][j].in, index)
	default:
		index = s.held[side][j].in
	}
	if s.sides[side] == nested {
		s.MOVQ(operand.Mem{Base: s.outer, Index: index, Scale: 8}, s.temp)
		return s.temp
	}
	return index
}

// transfer loads or stores, as the side asks.
func transfer(instruction func(from, to operand.Op), side int, memory operand.Mem, register reg.Register) {
	if side == from {
		instruction(memory, register)
	} else {
		instruction(register, memory)
	}
}

func (s *scalarBody) dense(side, j, elements int) {
	instruction := s.MOVUPS
	if elements == 1 {
		instruction = s.MOVSD
	}
	transfer(instruction, side, s.address(side, j), reg.X0)
}

func (s *scalarBody) element(side, j int) {
	instruction := s.MOVSD
	if j%2 == 1 {
		instruction = s.MOVHPS
	}
	transfer(instruction, side, s.address(side, j), reg.X0)
}
