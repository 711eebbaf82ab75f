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

// GroupBy gathers the items that have the same key. Groups and their items keep the order in which they first appear.
func GroupBy[T any, K comparable](items []T, key func(T) K) (groups [][]T) {
	places := map[K]int{}
	for _, item := range items {
		k := key(item)
		place, known := places[k]
		if !known {
			place, places[k], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[place] = append(groups[place], item)
	}
	return groups
}
