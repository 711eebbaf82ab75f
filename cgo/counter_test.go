package cgo

import (
	"math"
	"testing"

	"pgregory.net/rapid"
)

func TestTrusted(t *testing.T) {
	for _, c := range []struct {
		arch      string
		invariant bool
		sources   []string
		want      bool
	}{
		{"amd64", true, []string{"tsc", "hpet"}, true},
		{"amd64", true, nil, true},
		{"amd64", true, []string{"hpet", "acpi_pm"}, false},
		{"amd64", false, []string{"tsc"}, false},
		{"arm64", true, []string{"arch_sys_counter"}, true},
		{"ppc64le", false, []string{"timebase"}, false},
	} {
		if got := trusted(c.arch, c.invariant, c.sources); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

// A steady rate is found, however long the process was kept waiting. One that changes is refused.
func TestFrequency(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		hz := rapid.Float64Range(24e6, 6e9).Draw(t, "hz")
		window := rapid.Int64Range(int64(calibrationWindow), 1e9)
		first, second := window.Draw(t, "first"), window.Draw(t, "second")
		start := moment{rapid.Int64Range(0, 1<<62).Draw(t, "ticks"), rapid.Int64Range(0, 1<<62).Draw(t, "clock")}
		after := func(m moment, nanoseconds int64, hz float64) moment {
			return moment{m.ticks + int64(hz*float64(nanoseconds)/1e9), m.nanoseconds + nanoseconds}
		}
		middle := after(start, first, hz)
		if got := frequency([3]moment{start, middle, after(middle, second, hz)}); !(math.Abs(got/hz-1) <= 1e-4) {
			t.Errorf("a steady counter: %g Hz", got)
		}
		for _, factor := range []float64{-1, 0, 0.99, 1.01} {
			if got := frequency([3]moment{start, middle, after(middle, second, factor*hz)}); got != 0 {
				t.Errorf("a rate that changes by a factor of %g: %g Hz", factor, got)
			}
		}
	})
	if got := frequency([3]moment{{7, 0}, {7, 5e6}, {7, 1e7}}); got != 0 {
		t.Errorf("a counter that stands still: %g Hz", got)
	}
}
