// Package vector lets a generator describe a loop once and write it for AVX2, AVX-512 and NEON.
package vector

import (
	"fmt"
	"strings"

	"gobench/kernels/gen/output"
)

// Line is the bytes in a cache line, and a whole number of vectors in every instruction set.
const Line = 64

// ISA is an instruction set.
type ISA struct {
	Name  string // of its constant in package kernels
	Bytes int    // in a vector
}

// The instruction sets. A routine may use 16, 32 and 31 vector registers: NEON keeps one for itself.
var (
	AVX2   = ISA{"AVX2", 32}
	AVX512 = ISA{"AVX512", 64}
	NEON   = ISA{"NEON", 16}
)

// Register is a general register, counted from 1.
type Register int

// Vector is a vector register. Each routine allocates its own.
type Vector int

// Vectors returns n registers from first on.
func Vectors(first Vector, n int) []Vector {
	list := make([]Vector, n)
	for i := range list {
		list[i] = first + Vector(i)
	}
	return list
}

// Address is Base + Index + Offset, in bytes. Index may be left out.
type Address struct {
	Base, Index Register
	Offset      int
}

// At returns the address that lies some bytes after a pointer.
func At(base Register, offset int) Address { return Address{Base: base, Offset: offset} }

// Operand is a Vector, or what Operands or Element returned.
type Operand interface{ operand() }

func (Vector) operand()  {}
func (Address) operand() {}

// Op is an operation on each lane of two vectors.
type Op int

// The operations.
const (
	Add Op = iota
	Sub
	Mul
	Max
)

// Machine writes the instructions of one routine.
type Machine interface {
	// Arg loads a pointer or an int into a new register, and Reload into one that exists.
	Arg(name string) Register
	Reload(r Register, name string)
	// Times returns a new register that holds r*factor.
	Times(r Register, factor int) Register
	Advance(bytes int, pointers ...Register)
	AdvanceBy(bytes Register, pointers ...Register)
	// Loop runs body and takes step off left, for as long as left is at least step.
	Loop(left Register, step int, body func())

	// Load and Store move adjacent vectors. A non-temporal store takes whole, aligned lines, and a
	// Fence after the last.
	Load(from Address, vs ...Vector)
	Store(to Address, nonTemporal bool, vs ...Vector)
	Fence()
	// Operands is Load for values that are used once. It leaves them in memory where that is quicker.
	Operands(from Address, scratch ...Vector) []Operand
	// LoadOne and StoreOne move the first lane, which must be a float64.
	LoadOne(from Address, v Vector)
	StoreOne(to Address, v Vector)
	// Broadcast fills every lane from memory, and BroadcastArg from an argument.
	Broadcast(from Address, v Vector)
	BroadcastArg(name string, v Vector)
	// Element returns the i-th number at an address, in every lane, for FMA with d == c. Elements
	// must be asked for in order from 0.
	Element(from Address, i int, scratch [2]Vector) Operand
	// Prefetch asks for a line in L1. PrefetchTo asks for some in the cache that a register names: 1, 2, or 0 for none.
	Prefetch(at Address)
	PrefetchTo(level Register, lines ...Address)

	Zero(vs ...Vector)
	Do(op Op, d, a Vector, b Operand)     // d = a op b
	FMA(d, a Vector, b Operand, c Vector) // d = a*b + c, where b is d only if c is
	ShiftLeft32(v Vector, bits int)       // of each lane, as an integer
	Swap(d, a Vector, bytes int)          // brings the second group of that many bytes to the front
	Return(v Vector)                      // makes the first lane the result
}

// Routine is one function in assembly.
type Routine struct {
	ISA
	Symbol string
	// Signature has arguments that each begin 8 bytes after the one before, and at most one result.
	Signature string
	Bits      int // in a lane: 32 or 64
	// Entry is the Go statement that puts the routine into its table, with %s for its symbol.
	Entry string
	Body  func(Machine)
}

// Reduce combines all lanes of the vectors, whose number is a power of two, and returns the result.
func (r Routine) Reduce(m Machine, op Op, vs []Vector, scratch Vector) {
	for half := len(vs) / 2; half > 0; half /= 2 {
		for i := range half {
			m.Do(op, vs[i], vs[i], vs[i+half])
		}
	}
	for bytes := r.Bytes / 2; bytes >= r.Bits/8; bytes /= 2 {
		m.Swap(scratch, vs[0], bytes)
		m.Do(op, vs[0], vs[0], scratch)
	}
	m.Return(vs[0])
}

// Write writes every instruction set's routines, with their declarations and table entries.
func Write(files output.Files, routines func(ISA) []Routine) {
	write := func(arch string, all []Routine, code []byte) {
		var entries, declarations strings.Builder
		for _, r := range all {
			fmt.Fprintf(&entries, r.Entry+"\n", r.Symbol)
			fmt.Fprintf(&declarations, "\nfunc %s%s\n", r.Symbol, r.Signature)
		}
		files.Write(arch, code, entries.String(), declarations.String())
	}
	x86, neon := append(routines(AVX2), routines(AVX512)...), routines(NEON)
	write("amd64", x86, files.PrintX86(assembleX86(x86)))
	write("arm64", neon, assembleNEON(neon))
}
