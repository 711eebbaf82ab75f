package node

import "math"

// piece is a thread's part of a rectangle. It may be empty.
type piece struct{ top, left, rows, cols int }

// divide cuts m rows by n columns into a piece for each thread, whose columns begin at multiples of
// grain. Threads that follow each other, and so are near in the machine, have the same rows.
func divide(threads, m, n, grain int) []piece {
	down, across := threadGrid(threads, m, n)
	edge := func(col int) int { return min(n, roundUp(n*col/across, grain)) }
	pieces := make([]piece, threads)
	for i := range pieces {
		row, col := i/across, i%across
		top, left := m*row/down, edge(col)
		pieces[i] = piece{top, left, m*(row+1)/down - top, edge(col+1) - left}
	}
	return pieces
}

// threadGrid returns the rows and columns of threads whose pieces of an m×n rectangle have the shortest
// sides, and so the least to pack or to read from their neighbours.
func threadGrid(threads, m, n int) (down, across int) {
	down = threads
	for d := threads; d > 0; d-- {
		if threads%d == 0 && threads/d <= n && m*(threads/d)+n*d < m*(threads/down)+n*down {
			down = d
		}
	}
	return down, threads / down
}

// divideExactly gives each thread the same number of cells of an m×n rectangle, to within one, in a few pieces.
// A grid of threads cannot: a prime number of them would get whole rows. Bands of rows go to threads that follow each
// other, which take a band's cells column by column.
func divideExactly(threads, m, n int) [][]piece {
	bands, across := threadGrid(threads, m, n)
	if bands > 2*across && n > 1 {
		bands = int(math.Round(math.Sqrt(float64(threads))))
	}
	shares := make([][]piece, threads)
	edge := func(worker int) int { return m * n * worker / threads } // in cells, row by row
	for band := range bands {
		worker := threads * band / bands
		from, to := edge(worker), edge(threads*(band+1)/bands)
		for col, given := 0, from; col < n; col++ {
			for top, end := (from+n-1-col)/n, (to+n-1-col)/n; top < end; {
				for given == edge(worker+1) {
					worker++
				}
				rows := min(end-top, edge(worker+1)-given)
				shares[worker] = addColumn(shares[worker], piece{top, col, rows, 1})
				top, given = top+rows, given+rows
			}
		}
	}
	return shares
}

// addColumn widens the last piece if the column fits it.
func addColumn(pieces []piece, column piece) []piece {
	if len(pieces) > 0 {
		if last := &pieces[len(pieces)-1]; last.top == column.top && last.rows == column.rows && last.left+last.cols == column.left {
			last.cols++
			return pieces
		}
	}
	return append(pieces, column)
}
