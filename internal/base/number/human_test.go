package number

import (
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestHuman(t *testing.T) {
	for _, c := range []struct {
		value      float64
		base, want string
	}{
		{187.2e9, "B/s", "187 GB/s"}, {1.9e-9, "s", "1.9 ns"}, {32768, "B", "32 KiB"}, {91e9, "flop/s", "91 Gflop/s"},
		{12, "%", "12%"}, {1.5, "x", "1.5x"}, {12.34e6, "1/s", "12.3 M/s"}, {40, "1/s", "40/s"}, {2.45e9, "Hz", "2.45 GHz"},
		{999.7e6, "B/s", "1 GB/s"}, {999.4e6, "B/s", "999 MB/s"}, {1000, "B", "1000 B"}, {1<<20 - 1, "B", "1 MiB"},
		{0.25e-9, "s", "0.25 ns"}, {-2.5e-6, "s", "-2.5 µs"}, {7200, "s", "7200 s"}, {0, "s", "0 s"},
		{1234567, "count", "1234567"}, {0.356309, "", "0.356"}, {4.04, "cycle", "4.04 cycles"}, {3, "ranks", "3 ranks"},
		{math.NaN(), "B/s", "NaN B/s"}, {math.Inf(1), "s", "+Inf s"}, {1e300, "", "1e+300"},
	} {
		if got := Human(c.value, c.base); got != c.want {
			t.Errorf("Human(%v, %q) = %q, want %q", c.value, c.base, got, c.want)
		}
	}
}

func TestHumanReadsBackWithinHalfAPercent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		base := rapid.SampledFrom([]string{"s", "B", "B/s", "flop/s", "Hz"}).Draw(t, "base")
		value := math.Pow(10, rapid.Float64Range(-12, 18).Draw(t, "exponent"))
		figure, unit, _ := strings.Cut(Human(value, base), " ")
		read, err := Real(figure)
		if got := read * Prefixes[strings.TrimSuffix(unit, base)]; err != nil || math.Abs(got/value-1) > 0.00501 {
			t.Fatalf("%v %s is written as %s %s (%v)", value, base, figure, unit, err)
		}
	})
}
