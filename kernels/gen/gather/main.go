// Command gather writes the loops of package gather for every method and layout.
package main

import (
	"fmt"
	"strings"

	"gobench/kernels/gen/output"
)

// shape is one way to load items of one layout. It gives two routines, sweep and rows.
type shape struct {
	method string // the name of its constant in package gather
	width  int    // elements from one item to the next
	dims   int    // components that are loaded
}

const (
	sweepSignature = "(x, y, z *float64, index *int32, n, passes int) uint64"
	rowsSignature  = "(x, y, z *float64, index, counts *int32, atoms, pitch int, force *float64) uint64"
)

var components = [...]string{"x", "y", "z"}

func (s shape) symbol(routine string) string {
	return fmt.Sprintf("%s_%s_w%dd%d", routine, s.method, s.width, s.dims)
}

var files = output.Files{Name: "gather", Dir: "../gather", Package: "gather"}

// write makes one architecture's assembly, and the Go file that enters it in the table.
func write(arch string, assemble func([]shape) []byte, methods ...string) {
	var shapes []shape
	var entries, declarations strings.Builder
	for _, method := range methods {
		for _, layout := range [][2]int{{1, 1}, {1, 3}, {3, 1}, {3, 3}, {4, 1}, {4, 3}} {
			s := shape{method, layout[0], layout[1]}
			shapes = append(shapes, s)
			fmt.Fprintf(&entries, "assembly[shape{%s, %d, %d}] = routines{%s, %s}\n", method, s.width, s.dims, s.symbol("sweep"), s.symbol("rows"))
			for _, routine := range []string{s.symbol("sweep") + sweepSignature, s.symbol("rows") + rowsSignature} {
				fmt.Fprintf(&declarations, "\n//go:noescape\nfunc %s\n", routine)
			}
		}
	}
	files.Write(arch, assemble(shapes), entries.String(), declarations.String())
}

func main() {
	write("amd64", assembleX86, "scalar", "avx2", "avx512")
	write("arm64", assembleARM, "scalar")
}
