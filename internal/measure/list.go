package measure

import (
	"slices"
	"strings"

	"gobench/internal/bench"
)

// List is the benchmarks of a program, in order of their names.
type List []*Benchmark

// NewList joins families of benchmarks, and gives the default layout to those that declare none.
func NewList(families ...[]*Benchmark) List {
	list := slices.Concat(families...)
	slices.SortFunc(list, func(a, b *Benchmark) int { return strings.Compare(a.Name, b.Name) })
	for i, b := range list {
		if i > 0 && list[i-1].Name == b.Name {
			panic("two benchmarks are named " + b.Name)
		}
		if b.Layouts == nil {
			b.Layouts = []string{"table"}
		}
	}
	return list
}

// Find returns the benchmark of that name, or nil.
func (l List) Find(name string) *Benchmark {
	if at := slices.IndexFunc(l, func(b *Benchmark) bool { return b.Name == name }); at >= 0 {
		return l[at]
	}
	return nil
}

// Declaration returns that of the benchmark that a result names, or nil. All users' kernels share one.
func (l List) Declaration(name string) *bench.Declaration {
	if strings.HasPrefix(name, "user/") {
		name = bench.UserKernel
	}
	if b := l.Find(name); b != nil {
		return &b.Declaration
	}
	return nil
}
