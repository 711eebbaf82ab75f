package gather

import (
	"flag"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gobench/internal/bench"
	"gobench/internal/results/record"
)

func TestDefaultSizes(t *testing.T) {
	for _, c := range []struct{ dims, lanes, count, last int }{{1, 8, 15, 298932}, {3, 4, 30, 65474292}, {3, 8, 30, 65503896}} {
		if got := sizes(bench.Args{}, layout{dims: c.dims}, c.lanes); len(got) != c.count || got[len(got)-1] != c.last {
			t.Errorf("%+v: sizes %v", c, got)
		}
	}
}

// The closed forms agree with counting index by index.
func TestReach(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	layouts := []layout{{1, 1, 1, false}, {3, 3, 3, false}, {3, 1, 3, false}, {3, 3, 4, false}, {3, 1, 4, false}, {3, 3, 1, true}, {3, 1, 1, true}}
	rapid.Check(t, func(t *rapid.T) {
		l, n := rapid.SampledFrom(layouts).Draw(t, "layout"), rapid.IntRange(1, 700).Draw(t, "n")
		step, line := rapid.IntRange(0, 1<<31-1).Draw(t, "stride"), 8<<rapid.IntRange(0, 5).Draw(t, "line")
		index := make([]int32, n)
		fillIndices(index, step)
		items, lines, cut := map[int32]bool{}, map[int]bool{}, 0
		for i, k := range index {
			if int(k) != i*step%n {
				t.Fatalf("index %d is %d", i, k)
			}
			items[k] = true
			for d := range l.gathered {
				lines[8*l.position(int(k), d, n)/line] = true
			}
			if first := 8 * l.width * int(k); !l.soa && first/line != (first+8*(l.gathered-1))/line {
				cut++
			}
		}
		if got, want := l.reachOf(n, step, line), (reach{len(items), len(lines)*line + roundUp(4*n, line), cut}); got != want {
			t.Fatalf("reach %+v, want %+v", got, want)
		}
		clear(lines)
		for lane := range 8 {
			lines[8*l.position(lane*step, 0, n)/line] = true
		}
		if got := l.linesPerGather(step, 8, line); got != len(lines) {
			t.Fatalf("%d lines in a gather, want %d", got, len(lines))
		}
	})
}

func TestValues(t *testing.T) {
	for l, want := range map[layout][]int{
		{1, 1, 1, false}: {0, 1}, {3, 3, 3, false}: {0, 1, 2, 3, 4, 5}, {3, 3, 4, false}: {0, 1, 2, -1, 3, 4, 5, -1}, {3, 3, 1, true}: {0, 1, 2, 3, 4, 5},
	} {
		got := make([]float64, l.elements(2))
		l.fill(got, 2)
		if !slices.EqualFunc(got, want, func(x float64, value int) bool { return math.Float64bits(x) == scramble(value) }) {
			t.Errorf("%+v holds %v, want %v", l, got, want)
		}
	}
}

func TestRowsOfKnownTimes(t *testing.T) {
	c := &core{hertz: 2e9}
	figures := func(seconds, gathers, elements float64) map[string]record.Metric {
		samples := []float64{seconds / 2, 3 * seconds / 2}
		return map[string]record.Metric{
			bench.Time.Name: bench.Time.Of(samples, bench.Mean), vectorIterations.Name: vectorIterations.Exactly(2 * gathers / 3),
			cyclesPerGather.Name: cyclesOf(cyclesPerGather, samples, c.hertz, gathers), cyclesPerElement.Name: cyclesOf(cyclesPerElement, samples, c.hertz, elements),
		}
	}
	row := &record.Result{
		Valid: true, Params: record.Values{"elements": record.Int(1000)}, Metrics: figures(3e-6, 750, 3000),
		Info: record.Values{
			"dims": record.Int(3), "gathered_dims": record.Int(3), "bytes": record.Int(28000), "cut_lines": record.Int(250), "total_time": record.Float(0.5),
		},
	}
	var s bench.Sheet
	printSweepRow(&s, row)
	printTraceRow(&s, row)
	want := "1000,28.00,250,0.5000000000,0.000003000000,24.000000,8.000000,2.000000\n0.000006,0.003000,0.012000,24.000000,8.000000,2.000000\n"
	if got := strings.ReplaceAll(s.String(), " ", ""); got != want {
		t.Errorf("the rows are\n%swant\n%s", got, want)
	}
}
