package stream

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"gobench/internal/bench"
	"gobench/internal/fault"
	"gobench/kernels"
)

// loopOf is a variable so that tests can put a faulty kernel in.
var loopOf = kernels.Kernel.Loop

// allowed lists the variants of a kernel that the flags leave open.
func allowed(a bench.Args, k kernels.Kernel, isas []kernels.ISA) []kernels.Variant {
	return slices.DeleteFunc(k.Variants(), func(v kernels.Variant) bool {
		return !slices.Contains(isas, v.ISA) ||
			v.ISA == kernels.Go && len(isas) > 1 || // never the fastest
			a.Text(stores) == "nt" && !v.NonTemporal || a.Text(stores) == "cached" && v.NonTemporal ||
			a.Text(streams) != "auto" && a.Text(streams) != strconv.Itoa(v.Streams)
	})
}

// prove holds a variant against the reference loop, at a length that takes all of its paths.
func prove(k kernels.Kernel, v kernels.Variant) error {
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
// To try every combination would take longer than the benchmark, so it settles one trait at a time:
// the kind of store, then the number of streams, then the instruction set.
func tune(r *bench.Run, a *arrays, isas []kernels.ISA, enough int64) (chosen [len(steps)]kernels.Variant, err error) {
	r.Phase("trying the kernels' variants")
	for i, s := range steps {
		open := allowed(r.Args, s.Kernel, isas)
		if len(open) == 0 {
			err = errors.New("this processor has no kernels for that --variant and --streams")
		}
		for _, v := range open {
			err = cmp.Or(err, prove(s.Kernel, v))
		}
		if err := r.Agree(err); err != nil {
			return chosen, err
		}
		best := open[0]
		for _, rival := range []func(v kernels.Variant) bool{
			func(v kernels.Variant) bool { return v.ISA == best.ISA && v.Streams == best.Streams },
			func(v kernels.Variant) bool { return v.ISA == best.ISA && v.NonTemporal == best.NonTemporal },
			func(v kernels.Variant) bool { return v.NonTemporal == best.NonTemporal && v.Streams == best.Streams },
		} {
			var field []kernels.Variant
			var passes []func()
			for _, v := range open {
				if rival(v) {
					field, passes = append(field, v), append(passes, a.pass(s, loopOf(s.Kernel, v), enough))
				}
			}
			best = field[r.Fastest(len(field), func(candidate int) { passes[candidate]() })]
		}
		chosen[i] = best
	}
	return chosen, nil
}
