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

// Axes returns the axes of the sweep, and the settings that all of its points have. A size that is written
// FROM:TO is an axis too, and varies fastest.
func (s Spec) Axes(b *bench.Declaration) (dims []Dim, settings []bench.Setting, err error) {
	for _, text := range s.Dims {
		d, err := ParseDim(text, KindIn(b))
		if err != nil {
			return nil, nil, fmt.Errorf("--kargs-dim %w", err)
		}
		if p := b.Param(d.Name); p != nil {
			d.Name = p.Name
		}
		dims = append(dims, d)
	}
	settings, ranges, err := sizeRanges(b, s.Settings, dims)
	return append(dims, ranges...), settings, err
}

// Points validates every point of the sweep, and names the parameters that it varies. An axis overrides a
// plain setting of the same parameter.
func (s Spec) Points(b *bench.Declaration) (points []bench.Args, swept []string, err error) {
	dims, settings, err := s.Axes(b)
	if err != nil {
		return nil, nil, err
	}
	for _, d := range dims {
		swept = append(swept, d.Name)
	}
	n, err := Count(dims)
	if err != nil {
		return nil, nil, err
	}
	for point := range n {
		args, err := b.Resolve(slices.Concat(settings, At(dims, point)))
		if err != nil {
			return nil, nil, err
		}
		points = append(points, args)
	}
	return points, swept, nil
}
