package machine

import (
	"cmp"
	"slices"
)

// CoresIn counts the physical cores that a mask reaches.
func (m *Machine) CoresIn(mask []int) int {
	cores := map[int]bool{}
	for _, id := range mask {
		cores[m.CPU(id).Core] = true
	}
	return len(cores)
}

// Spread picks a CPU of the mask for each of n threads. Up to one a core, they stand at even
// distances, so that every socket, memory domain and cache gets its share. No core gets a second
// thread before all have one, and no CPU before all have one. Neighbours in the list are neighbours in
// the machine, so a rank that takes a run of it stays together.
func (m *Machine) Spread(mask []int, n int) []int {
	nearness := func(a, b int) int {
		x, y := m.CPU(a), m.CPU(b)
		return cmp.Or(cmp.Compare(x.Socket, y.Socket), cmp.Compare(x.Domain, y.Domain),
			cmp.Compare(x.Cache, y.Cache), cmp.Compare(x.Core, y.Core), cmp.Compare(a, b))
	}
	// Layer k holds the k-th CPU of every core that has one.
	var layers [][]int
	depth := map[int]int{}
	for _, id := range slices.SortedFunc(slices.Values(mask), nearness) {
		core := m.CPU(id).Core
		if depth[core] == len(layers) {
			layers = append(layers, nil)
		}
		layers[depth[core]] = append(layers[depth[core]], id)
		depth[core]++
	}
	picks := make([]int, 0, n)
	for k := 0; len(picks) < n; k++ {
		layer := layers[k%len(layers)]
		take := min(len(layer), n-len(picks))
		for i := range take {
			picks = append(picks, layer[i*len(layer)/take])
		}
	}
	slices.SortFunc(picks, nearness)
	return picks
}
