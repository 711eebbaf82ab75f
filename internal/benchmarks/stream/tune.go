package stream

import (
	"cmp"
	"fmt"

	"gobench/internal/base/fault"
	"gobench/internal/measure"
	"gobench/kernels"
)

// loopOf is a variable so that tests can put a faulty kernel in.
var loopOf = kernels.Kernel.Loop

// selfTest compares a variant with the reference loop, at a length that takes all of its paths.
func selfTest(k kernels.Kernel, v kernels.Variant) error {
	const n = 3*8*pageElements + 77
	x, y, got, want := make([]float64, n), make([]float64, n), make([]float64, n+1)[1:], make([]float64, n)
	fill(x, 0, 1)
	fill(y, n, 3)
	loopOf(k, v)(got, x, y, scalar)
	k.Loop(kernels.Variant{ISA: kernels.Go})(want, x, y, scalar)
	for i := range want {
		if !near(got[i], want[i]) {
			return fault.With(fault.Invalid, fmt.Errorf("data check failed before timing: %s as %s gives %v for element %d, not %v", k.Name(), v, got[i], i, want[i]))
		}
	}
	return nil
}

// tune picks each step's variant on the real arrays, or on `enough` elements of very large ones.
func tune(r *measure.Run, a *arrays, enough int64) (chosen [len(steps)]kernels.Variant, err error) {
	r.Phase("trying the kernels' variants")
	bytes := 3 * 8 * a.Total / int64(r.Size)
	for i, s := range steps {
		open, err := r.All.Variants(s.Variants())
		if err != nil {
			return chosen, err
		}
		open = r.All.LimitStreams(open, len(a.parts[len(a.parts)-1].data[0]))
		for _, v := range open {
			err = cmp.Or(err, selfTest(s.Kernel, v))
		}
		if err := r.All.Agree(err); err != nil {
			return chosen, err
		}
		chosen[i] = r.All.Tune(a.Placement, open, bytes, func(v kernels.Variant) func(passes int) { return a.passes(s, loopOf(s.Kernel, v), enough) })
	}
	return chosen, nil
}
