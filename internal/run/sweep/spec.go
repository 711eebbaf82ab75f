package sweep

import (
	"fmt"
	"slices"

	"gobench/internal/bench"
)

// Spec is the parameters of a benchmark as they were typed.
type Spec struct {
	Settings []bench.Setting // in the order typed
	Dims     []string
}

// AllText gives the kinds of names that have no declaration, such as variables.
func AllText(string) bench.Kind { return bench.KindText }

// KindIn returns the kinds of a benchmark's parameters. An unknown one counts as Text, so that
// Resolve reports it.
func KindIn(b *bench.Declaration) func(name string) bench.Kind {
	return func(name string) bench.Kind {
		if p := b.Param(name); p != nil {
			return p.Kind()
		}
		return bench.KindText
	}
}

// Points validates every point of the sweep, and names the parameters that it varies. An axis overrides a
// plain setting of the same parameter.
func (s Spec) Points(b *bench.Declaration) (points []bench.Args, swept []string, err error) {
	var dims []Dim
	for _, text := range s.Dims {
		d, err := ParseDim(text, KindIn(b))
		if err != nil {
			return nil, nil, fmt.Errorf("--kargs-dim %w", err)
		}
		if p := b.Param(d.Name); p != nil {
			d.Name = p.Name
		}
		dims, swept = append(dims, d), append(swept, d.Name)
	}
	n, err := Count(dims)
	if err != nil {
		return nil, nil, err
	}
	for point := range n {
		args, err := b.Resolve(slices.Concat(s.Settings, At(dims, point)))
		if err != nil {
			return nil, nil, err
		}
		points = append(points, args)
	}
	return points, swept, nil
}
