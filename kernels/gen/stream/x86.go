package main

import (
	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"
)

// x86 emits AVX2 or AVX-512. The three pointers advance together, and an index register holds each
// further stream's distance from the first.
type x86 struct {
	*build.Context
	newVector func() reg.VecVirtual
	scalar    reg.VecVirtual
	arrays    [3]reg.Register
	place     operand.Mem // without its base
	values    []reg.VecVirtual
}

func (e *x86) at(a array) operand.Mem {
	m := e.place
	m.Base = e.arrays[a]
	return m
}

func (e *x86) load(from array) vector {
	v := e.newVector()
	e.VMOVUPD(e.at(from), v)
	e.values = append(e.values, v)
	return vector(len(e.values) - 1)
}

func (e *x86) scale(a vector) vector {
	e.VMULPD(e.scalar, e.values[a], e.values[a])
	return a
}

func (e *x86) add(a, b vector) vector {
	e.VADDPD(e.values[b], e.values[a], e.values[a])
	return a
}

func (e *x86) addScaled(a, b vector) vector {
	e.VFMADD231PD(e.values[b], e.scalar, e.values[a])
	return a
}

func emitX86(c *build.Context, r routine) {
	e, width := &x86{Context: c, newVector: c.YMM}, 32
	if r.isa == "AVX512" {
		e.newVector, width = c.ZMM, 64
	}
	c.Function(r.symbol())
	c.Attributes(attr.NOSPLIT)
	c.SignatureExpr("func" + signature)
	for i, name := range arrayNames {
		e.arrays[i] = c.Load(c.Param(name), c.GP64())
	}
	e.scalar = e.newVector()
	c.VBROADCASTSD(c.Load(c.Param("s"), c.XMM()), e.scalar)
	left := c.Load(c.Param("n"), c.GP64())
	c.SHLQ(operand.U8(3), left)
	streams := make([]operand.Mem, r.streams)
	for k := 1; k < r.streams; k++ {
		streams[k] = operand.Mem{Index: c.GP64(), Scale: 1}
		c.IMUL3Q(operand.U8(k), left, streams[k].Index)
	}

	c.Label("loop")
	for _, stream := range streams {
		for offset := 0; offset < r.stepBytes(); offset += width {
			e.place = stream.Offset(offset)
			v := r.value(e)
			if r.nonTemporal {
				c.VMOVNTPD(e.values[v], e.at(dst))
			} else {
				c.VMOVAPD(e.values[v], e.at(dst))
			}
		}
	}
	for _, pointer := range e.arrays {
		c.ADDQ(operand.U32(r.stepBytes()), pointer)
	}
	c.SUBQ(operand.U32(r.stepBytes()), left)
	c.JNE(operand.LabelRef("loop"))

	if r.nonTemporal {
		c.SFENCE() // the clock must not stop while stores are still buffered
	}
	c.VZEROUPPER()
	c.RET()
}

func assembleX86(all []routine) ([]byte, error) {
	c := build.NewContext()
	for _, r := range all {
		emitX86(c, r)
	}
	file, err := c.Result()
	if err != nil {
		return nil, err
	}
	if err := pass.Compile.Execute(file); err != nil {
		return nil, err
	}
	return printer.NewGoAsm(printer.Config{Name: "kernels/gen/stream"}).Print(file)
}
