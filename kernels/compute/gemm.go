package compute

import "gobench/kernels"

// tile is a micro-kernel, and the rows and columns of C that it makes.
type tile struct {
	run        func(c, a, b *byte, k, pitch, add int)
	rows, cols int
}

var tiles = map[slot]tile{}

// Matrix is a view of elements whose rows lie Pitch apart.
type Matrix[T Float] struct {
	Data  []T
	Pitch int
}

// Gemm multiplies matrices on one thread, in blocks that are first packed: a panel of A stays in L1
// while a block of B streams from L2, and the packed rows of A lie further out.
type Gemm[T Float] struct {
	tile
	m, n, k       int
	height, width int // of a block of C, in whole tiles
	depth         int // of the blocks of A and B
}

// kStep is what the micro-kernel takes of k at a time. Panels are padded to it with zeros.
const kStep = 4

func pad(depth int) int { return (depth + kStep - 1) / kStep * kStep }

// NewGemm plans the product of an m×k and a k×n matrix, for a thread with that many bytes of L2 cache.
// m, n and k must be positive.
func NewGemm[T Float](isa kernels.ISA, m, n, k, l2Bytes int) Gemm[T] {
	const maxHeight, maxDepth = 4096, 256
	g := Gemm[T]{tile: tiles[slot{"gemm", isa, 8 * sizeOf[T]()}], m: m, n: n, k: k}
	if isa == kernels.Go {
		return g
	}
	g.depth = blockSize(k, maxDepth, kStep)
	g.height, g.width = blockSize(m, maxHeight, g.rows), blockSize(n, l2Bytes/2/g.depth/sizeOf[T](), g.cols)
	return g
}

// blockSize returns the size, a multiple of step, of the fewest equal blocks of about `most` that cover n.
func blockSize(n, most, step int) int {
	blocks := (n-1)/max(most, step) + 1
	return ((n-1)/blocks/step + 1) * step
}

// Scratch is the number of elements that Run needs to work in.
func (g Gemm[T]) Scratch() int { return g.depth*(g.width+g.height) + g.rows*g.cols }

// Run sets c to a times b. It is quickest if scratch begins a cache line.
func (g Gemm[T]) Run(c, a, b Matrix[T], scratch []T) {
	if g.run == nil {
		g.reference(c, a, b)
		return
	}
	packedB, packedA, edge := scratch, scratch[g.depth*g.width:], scratch[g.depth*(g.width+g.height):g.Scratch()]
	for top := 0; top < g.m; top += g.height {
		height := min(g.height, g.m-top)
		for k := 0; k < g.k; k += g.depth {
			depth := min(g.depth, g.k-k)
			padded := pad(depth)
			for left := 0; left < g.n; left += g.width {
				width := min(g.width, g.n-left)
				g.packB(packedB, b.from(k, left), depth, width)
				for i := 0; i < height; i += g.rows {
					panel, rows := packedA[i*padded:][:g.rows*padded], min(g.rows, height-i)
					if left == 0 {
						g.packA(panel, a.from(top+i, k), rows, depth)
					}
					for j := 0; j < width; j += g.cols {
						to, cols := c.from(top+i, left+j), min(g.cols, width-j)
						if rows == g.rows && cols == g.cols {
							_ = to.Data[(rows-1)*to.Pitch+cols-1] // assembly checks no bounds
							g.run(raw(&to.Data[0]), raw(&panel[0]), raw(&packedB[j*padded]), padded, to.Pitch*sizeOf[T](), min(k, 1))
						} else {
							g.run(raw(&edge[0]), raw(&panel[0]), raw(&packedB[j*padded]), padded, g.cols*sizeOf[T](), 0)
							to.merge(Matrix[T]{edge, g.cols}, rows, cols, k > 0)
						}
					}
				}
			}
		}
	}
}

func (m Matrix[T]) from(row, col int) Matrix[T] { return Matrix[T]{m.Data[row*m.Pitch+col:], m.Pitch} }

func (m Matrix[T]) row(i, n int) []T { return m.Data[i*m.Pitch:][:n] }

// merge copies or adds a corner of another matrix.
func (m Matrix[T]) merge(other Matrix[T], rows, cols int, add bool) {
	for i := range rows {
		to, from := m.row(i, cols), other.row(i, cols)
		if !add {
			copy(to, from)
			continue
		}
		for j, v := range from {
			to[j] += v
		}
	}
}

// packA stores a panel column by column, with zeros beyond the end of a.
func (g Gemm[T]) packA(panel []T, a Matrix[T], rows, depth int) {
	if rows < g.rows || depth < pad(depth) {
		clear(panel)
	}
	i := 0
	for ; i+4 <= rows; i += 4 { // several rows at once keep more cache misses in flight
		r0, r1, r2, r3 := a.row(i, depth), a.row(i+1, depth), a.row(i+2, depth), a.row(i+3, depth)
		for k, v := range r0 {
			to := (*[4]T)(panel[k*g.rows+i:])
			to[0], to[1], to[2], to[3] = v, r1[k], r2[k], r3[k]
		}
	}
	for ; i < rows; i++ {
		for k, v := range a.row(i, depth) {
			panel[k*g.rows+i] = v
		}
	}
}

// packB stores panels side by side, each row by row, with zeros beyond the end of b.
func (g Gemm[T]) packB(packed []T, b Matrix[T], depth, width int) {
	const together = 8 // rows, as in packA
	padded := pad(depth)
	for first := 0; first < depth; first += together {
		for j := 0; j < width; j += g.cols {
			panel, cols := Matrix[T]{packed[j*padded:][:g.cols*padded], g.cols}, min(g.cols, width-j)
			if first == 0 && (cols < g.cols || depth < padded) {
				clear(panel.Data)
			}
			panel.from(first, 0).merge(b.from(first, j), min(together, depth-first), cols, false)
		}
	}
}

func (g Gemm[T]) reference(c, a, b Matrix[T]) {
	for i := range g.m {
		to := c.row(i, g.n)
		clear(to)
		for k, factor := range a.row(i, g.k) {
			for j, v := range b.row(k, g.n) {
				to[j] += factor * v
			}
		}
	}
}
