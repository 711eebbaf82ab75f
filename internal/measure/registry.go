package measure

import (
	"maps"
	"slices"
	"strings"

	"gobench/internal/bench"
)

var registry = map[string]*Benchmark{}

// Register adds benchmarks.
func Register(benchmarks ...*Benchmark) {
	for _, b := range benchmarks {
		if registry[b.Name] != nil {
			panic("two benchmarks are named " + b.Name)
		}
		if b.Layouts == nil {
			b.Layouts = []string{"table"}
		}
		registry[b.Name] = b
	}
}

// Lookup returns the benchmark of that name, or nil.
func Lookup(name string) *Benchmark { return registry[name] }

// PrinterOf returns the benchmark that prints results of this name, or nil.
func PrinterOf(name string) *Benchmark {
	if strings.HasPrefix(name, "user/") {
		name = bench.UserKernel
	}
	return registry[name]
}

// All returns the benchmarks, by name.
func All() List {
	return slices.SortedFunc(maps.Values(registry), func(a, b *Benchmark) int { return strings.Compare(a.Name, b.Name) })
}
