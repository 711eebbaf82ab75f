package record

import (
	"math"
	"reflect"
	"slices"
	"testing"
)

func TestCellsMakeAMatrixInOrderOfNumbers(t *testing.T) {
	cell := func(from, to int, value float64, valid bool) Result {
		return Result{
			Valid: valid, Params: Values{"a": Int(from), "b": Int(to)}, Metrics: map[string]Metric{"m": {Value: value}},
			Description: Description{Headline: "m", Axes: []string{"a", "b"}},
		}
	}
	got := MatrixOf([]Result{cell(10, 2, 1, true), cell(2, 2, 2, true), cell(2, 11, 3, true), cell(10, 11, 4, false)})
	want := &Matrix{From: "a", To: "b", Rows: []string{"2", "10"}, Columns: []string{"2", "11"}, Values: [][]float64{{2, 3}, {1, 0}}}
	if !reflect.DeepEqual(got, want) || got.At(0, 1) != 3 || got.At(2, 0) != 0 || got.At(0, 2) != 0 {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got := MatrixOf([]Result{cell(0, 0, 1, false), {Valid: true}}); got != nil {
		t.Errorf("no valid cell gives %+v", got)
	}
}

func TestShapesMustBeFinite(t *testing.T) {
	for _, res := range []Result{
		{Curve: &Curve{Points: []CurvePoint{{Y: math.NaN()}}}},
		{Curve: &Curve{Marks: []CurveMark{{X: math.Inf(1)}}}},
		{Levels: []Level{{Bandwidth: math.Inf(1)}}},
		{Metrics: map[string]Metric{"m": {Matrix: &Matrix{Values: [][]float64{{math.NaN()}}}}}},
	} {
		if res.Finite() {
			t.Errorf("%+v counts as finite", res)
		}
	}
}

func TestRowsHaveTheCurve(t *testing.T) {
	res := &Result{
		Metrics: map[string]Metric{"m": {}}, Params: Values{"ntest": Int(3)},
		Curve: &Curve{X: Quantity{"bandwidth", "B/s"}, Y: Quantity{"latency", "s"}, Points: []CurvePoint{{Load: 0.5, X: 7, Y: 9}}},
	}
	var got [][3]string
	for _, row := range (&Record{}).Rows(res)[1:] {
		if len(row) != len(Columns) {
			t.Fatalf("%d cells for %d columns", len(row), len(Columns))
		}
		cell := func(name string) string { return row[slices.Index(Columns, name)].String() }
		got = append(got, [3]string{cell("metric"), cell("value"), cell("params")})
	}
	if want := [][3]string{{"curve_bandwidth", "7", "load=0.5 ntest=3"}, {"curve_latency", "9", "load=0.5 ntest=3"}}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
