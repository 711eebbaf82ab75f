package plot

import (
	"encoding/xml"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestTicksAreInPeoplesUnits(t *testing.T) {
	for want, c := range map[string]struct {
		Axis
		values []float64
	}{
		"2 ns|5 ns|10 ns|20 ns|50 ns|100 ns":          {Axis{Unit: "s", Scale: Log}, []float64{1.9e-9, 1.2e-7}},
		"170 GB/s|180 GB/s|190 GB/s|200 GB/s":         {Axis{Unit: "B/s"}, []float64{165e9, 200e9}},
		"0 B|8 B|64 B|512 B|4 KiB|32 KiB":             {Axis{Unit: "B", Scale: Binary}, []float64{0, 1, 1 << 16}},
		"1/4|1/2|1|2":                                 {Axis{Scale: Binary}, []float64{0.25, 2}},
		"1|2":                                         {Axis{Scale: Whole}, []float64{1, 2}},
		"1970-01-01|1970-01-03|1970-01-05|1970-01-07": {Axis{Scale: Dates}, []float64{0, 6 * 86400}},
	} {
		var labels []string
		for _, tick := range c.fit(c.values, false).ticks {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, "|"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAnyChartIsWellFormedWithItsPointsInView(t *testing.T) {
	value := rapid.OneOf(rapid.Float64(), rapid.Float64Range(0, 100), rapid.SampledFrom([]float64{0, 1, math.NaN(), math.Inf(1)}))
	rapid.Check(t, func(t *rapid.T) {
		scale := rapid.SampledFrom([]Scale{Linear, Whole, Log, Binary, Dates})
		label := rapid.OneOf(rapid.String(), rapid.Just("</text><b>&")).Draw(t, "label")
		c := Chart{X: Axis{Label: label, Unit: "B", Scale: scale.Draw(t, "x")}, Y: Axis{Label: label, Unit: "s", Scale: scale.Draw(t, "y")}, Series: []Series{{}}}
		for range rapid.IntRange(0, 4).Draw(t, "points") {
			c.Series[0].Points = append(c.Series[0].Points, Point{X: value.Draw(t, "x"), Y: value.Draw(t, "y"), High: value.Draw(t, "high"), Tip: "tip", Label: label})
		}
		f, err := c.Draw()
		if err != nil || xml.Unmarshal([]byte(f.SVG), new(struct{})) != nil || strings.Contains(string(f.SVG), "<b>") {
			t.Fatalf("%v in %s", err, f.SVG)
		}
		for i := range f.Hover.Tips {
			if x, y := f.Hover.X[i], f.Hover.Y[i]; x < 0 || x > width || y < 0 || y > height {
				t.Fatalf("a point is at %d, %d", x, y)
			}
		}
	})
}

func TestOnlyWhatIsBeyondItsLimitIsWarm(t *testing.T) {
	for _, lowerIsBetter := range []bool{false, true} {
		s := ByLimit(func(int, int) float64 { return 90 }, 90, 1/0.9, lowerIsBetter, "B/s")
		for _, v := range []float64{1, 89.9, 90, 90.1, 100, 1e4} {
			c := s.colour(s.badness(0, 0, v)).solid()
			if beyond := v != 90 && v > 90 == lowerIsBetter; c.R > c.B != beyond {
				t.Errorf("%g is %v where lower is better: %v", v, c, lowerIsBetter)
			}
		}
		if !slices.Contains(s.labels, "90 B/s limit") {
			t.Errorf("the bar has %q", s.labels)
		}
	}
}
