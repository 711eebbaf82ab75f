package node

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
