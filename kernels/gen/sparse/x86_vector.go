package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// vectorBody uses the gather and scatter instructions. What is left after the whole vectors is moved
// under a mask.
type vectorBody struct {
	*x86
	rest reg.Register // the mask
	held [2][]reg.Register
}

func (v *vectorBody) wide() bool { return v.isa == "AVX512" }

func (v *vectorBody) width() int {
	if v.wide() {
		return 8
	}
	return 4
}

func (v *vectorBody) vector() reg.VecVirtual {
	if v.wide() {
		return v.ZMM()
	}
	return v.YMM()
}

func (v *vectorBody) prepare() {
	if v.length == 0 || v.length%v.width() > 0 {
		v.maskRest()
	}
	for _, side := range v.sparseSides() {
		for j := 0; j < v.length; j += v.width() {
			v.MOVQ(v.arg(indexArgs[side]), v.temp)
			v.held[side] = append(v.held[side], v.load(operand.Mem{Base: v.temp, Disp: 8 * j}, v.length-j < v.width()))
		}
	}
}

func (v *vectorBody) maskRest() {
	lanes := v.loadArg("length")
	v.ANDQ(operand.U8(v.width()-1), lanes)
	if v.wide() {
		v.rest = v.K()
		v.XORL(v.temp.As32(), v.temp.As32())
		v.BTSQ(lanes, v.temp)
		v.DECQ(v.temp)
		v.KMOVB(v.temp.As32(), v.rest)
		return
	}
	mask, numbers := v.YMM(), v.YMM()
	v.MOVL(operand.U32(0x03020100), v.temp.As32())
	v.VMOVQ(v.temp, numbers.AsX())
	v.VPMOVZXBQ(numbers.AsX(), numbers)
	v.VMOVQ(lanes, mask.AsX())
	v.VPBROADCASTQ(mask.AsX(), mask)
	v.VPCMPGTQ(numbers, mask, mask)
	v.rest = mask
}

func (v *vectorBody) move() {
	for j := 0; j < v.length; j += v.width() {
		v.moveVector(j, v.length-j < v.width())
	}
	if v.length == 0 {
		v.blocks(v.width(), func() { v.moveVector(0, false) })
		v.ifRest(v.width()-1, "moved", func() { v.moveVector(0, true) })
	}
}

func (v *vectorBody) moveVector(j int, partial bool) {
	var data reg.Register
	if v.sides[from] == dense {
		data = v.load(v.consecutive(v.arrays[from], j), partial)
	} else {
		data = v.gather(v.VGATHERQPD, v.arrays[from], v.index(from, j, partial), partial)
	}
	switch row := v.consecutive(v.arrays[to], j); {
	case v.sides[to] != dense:
		index := v.index(to, j, partial)
		v.VSCATTERQPD(data, v.mask(partial), operand.Mem{Base: v.arrays[to], Index: index, Scale: 8})
	case !partial:
		v.VMOVUPD(data, row)
	case v.wide():
		v.VMOVUPD(data, v.rest, row)
	default:
		v.VMASKMOVPD(data, v.rest, row)
	}
}

func (v *vectorBody) load(m operand.Mem, partial bool) reg.Register {
	data := v.vector()
	switch {
	case !partial:
		v.VMOVUPD(m, data)
	case v.wide():
		v.VMOVUPD_Z(m, v.rest, data)
	default:
		v.VMASKMOVPD(m, v.rest, data)
	}
	return data
}

// index returns the register with the offsets of the elements from j on.
func (v *vectorBody) index(side, j int, partial bool) (index reg.Register) {
	if v.length == 0 {
		index = v.load(v.consecutive(v.lists[side], j), partial)
	} else {
		index = v.held[side][j/v.width()]
	}
	if v.sides[side] == nested {
		return v.gather(v.VPGATHERQQ, v.outer, index, partial)
	}
	return index
}

// mask returns a fresh one, since a gather or scatter clears it.
func (v *vectorBody) mask(partial bool) reg.Register {
	if v.wide() {
		mask := v.K()
		if partial {
			v.KMOVB(v.rest, mask)
		} else {
			v.KXNORB(reg.K0, reg.K0, mask) // K0 is never written, so this waits for nothing
		}
		return mask
	}
	mask := v.YMM()
	if partial {
		v.VMOVDQA(v.rest, mask)
	} else {
		v.VPCMPEQD(mask, mask, mask)
	}
	return mask
}

func (v *vectorBody) gather(instruction func(a, b, c operand.Op), base, index reg.Register, partial bool) reg.Register {
	data, mask, m := v.vector(), v.mask(partial), operand.Mem{Base: base, Index: index, Scale: 8}
	v.VXORPD(data, data, data) // or the gather would wait for the register's last value
	if v.wide() {
		instruction(m, mask, data)
	} else {
		instruction(mask, m, data)
	}
	return data
}
