// Command sparse writes Spatter's five kernels in every variant: once for each short length of pattern,
// with the indices in registers, and once for any length.
package main

import (
	"fmt"
	"slices"
	"strings"

	"gobench/kernels/gen/output"
)

// access is how a kernel addresses one of its two arrays.
type access int

const (
	dense access = iota
	indexed
	nested // through the outer pattern
)

// The sides of a kernel.
const (
	from = iota
	to
)

// arguments are the fields, of 8 bytes each, of the type of that name in package sparse, which explains
// them. go vet compares the two.
var arguments = strings.Fields(`src dst load save outer order srcAhead dstAhead level
	srcStep dstStep srcHop dstHop srcBack dstBack slot slots length n turns lastStream`)

// The arguments that belong to each side.
var (
	arrayArgs = [2]string{"src", "dst"}
	indexArgs = [2]string{"load", "save"}
	aheadArgs = [2]string{"srcAhead", "dstAhead"}
	stepArgs  = [2]string{"srcStep", "dstStep"}
	hopArgs   = [2]string{"srcHop", "dstHop"}
	backArgs  = [2]string{"srcBack", "dstBack"}
)

// argument returns the assembler's name for one, and its offset.
func argument(name string) (symbol string, offset int) {
	return "a_" + name, 8 * slices.Index(arguments, name)
}

type kernel struct {
	name  string
	sides [2]access
}

var kernels = []kernel{
	{"gather", [2]access{indexed, dense}},
	{"scatter", [2]access{dense, indexed}},
	{"gs", [2]access{indexed, indexed}},
	{"multigather", [2]access{nested, dense}},
	{"multiscatter", [2]access{dense, nested}},
}

// sparseSides lists the sides that have indices.
func (k kernel) sparseSides() (sides []int) {
	for side, a := range k.sides {
		if a != dense {
			sides = append(sides, side)
		}
	}
	return sides
}

// denseSide returns the side without indices, if there is one.
func (k kernel) denseSide() (side int, ok bool) {
	if k.sides[from] == dense {
		return from, true
	}
	return to, k.sides[to] == dense
}

func (k kernel) isNested() bool { return k.sides[from] == nested || k.sides[to] == nested }

// variant is the instructions that move the elements.
type variant struct {
	isa                   string // the name of its constant in package kernels
	hardware, nonTemporal bool
}

// routine is one kernel in one variant, for patterns of one length or, with 0, of any.
type routine struct {
	kernel
	variant
	length int
}

const (
	signature = "(a arguments)"
	// heldIndices is the most that a routine keeps in registers, over both sides.
	heldIndices = 16
	// block is the elements that a scalar routine for any length moves between two branches.
	block = 8
)

func (r routine) symbol() string {
	kind, length := "Scalar", "Any"
	if r.hardware {
		kind = "HW"
	} else if r.nonTemporal {
		kind = "NT"
	}
	if r.length > 0 {
		length = fmt.Sprint(r.length)
	}
	return r.name + r.isa + kind + length
}

// families returns the routines by kernel and variant, each list by length.
func families(variants ...variant) (all [][]routine) {
	for _, k := range kernels {
		for _, v := range variants {
			if v.isa == "AVX2" && v.hardware && k.sides[to] != dense {
				continue // it has no scatter
			}
			var family []routine
			for length := 0; length*len(k.sparseSides()) <= heldIndices; length++ {
				family = append(family, routine{k, v, length})
			}
			all = append(all, family)
		}
	}
	return all
}

// mover emits scalar accesses. It holds two elements at a time, so that the dense side needs half as
// many instructions; j is the first of them, or the one meant.
type mover interface {
	dense(side, j, elements int)
	element(side, j int)
}

// moveElements emits the loads and stores for the elements below n.
func moveElements(m mover, k kernel, n int) {
	for j := 0; j < n; j += 2 {
		elements := min(2, n-j)
		for side, a := range k.sides {
			if a == dense {
				m.dense(side, j, elements)
				continue
			}
			for lane := range elements {
				m.element(side, j+lane)
			}
		}
	}
}

var files = output.Files{Name: "sparse", Dir: "../sparse", Package: "sparse", Imports: `import "gobench/kernels"`}

// write makes one architecture's assembly, and the Go file that enters it in the table.
func write(arch string, assemble func([][]routine) []byte, variants ...variant) {
	all := families(variants...)
	var table, declarations strings.Builder
	for _, family := range all {
		first := family[0]
		fmt.Fprintf(&table, "{%q, kernels.Indexed{ISA: kernels.%s, Hardware: %t}, %t, []routine{\n",
			first.name, first.isa, first.hardware, first.nonTemporal)
		for _, r := range family {
			fmt.Fprintf(&table, "%s,\n", r.symbol())
			fmt.Fprintf(&declarations, "\n//go:noescape\nfunc %s%s\n", r.symbol(), signature)
		}
		table.WriteString("}},\n")
	}
	files.Write(arch, assemble(all), "assembly = []family{\n"+table.String()+"}\n", declarations.String())
}

func main() {
	write("amd64", assembleX86, variant{isa: "AVX512", hardware: true}, variant{isa: "AVX2", hardware: true},
		variant{isa: "AVX2"}, variant{isa: "AVX2", nonTemporal: true})
	write("arm64", assembleNEON, variant{isa: "NEON", hardware: true}, variant{isa: "NEON"}) // it has no non-temporal store of one element
}
