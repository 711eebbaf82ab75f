// Package ordered works on lists whose order users see.
package ordered

// Unique returns the first of each set of equal items, in their order.
func Unique[T comparable](items []T) (unique []T) {
	seen := map[T]bool{}
	for _, item := range items {
		if !seen[item] {
			unique = append(unique, item)
		}
		seen[item] = true
	}
	return unique
}
