package pattern

// Fold replaces each index by its remainder, and returns how many that changes.
func Fold(indices []int64, boundary int64) (changed int64) {
	for k, index := range indices {
		if index >= boundary {
			indices[k] = index % boundary
			changed++
		}
	}
	return changed
}

// Compress numbers the 4 KiB pages that the indices touch from 0, in the order of first touch.
func Compress(indices []int64) {
	const page = 512 // elements
	numbers := map[int64]int64{}
	for k, index := range indices {
		n, seen := numbers[index/page]
		if !seen {
			n = int64(len(numbers))
			numbers[index/page] = n
		}
		indices[k] = n*page + index%page
	}
}
