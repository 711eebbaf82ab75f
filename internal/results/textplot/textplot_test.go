package textplot

import (
	"math"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"gobench/internal/bench"
	"gobench/internal/results/record"
)

func unknown(string) *bench.Declaration { return nil }

func timeAt(size int64, seconds float64) record.Result {
	res := record.Result{Bench: "demo", Valid: true, Params: record.Values{"size": record.Int(size)}, Metrics: map[string]record.Metric{"time": bench.Time.Exactly(seconds)}}
	res.Headline, res.Axes = "time", []string{"size"}
	return res
}

func mustDraw(t *testing.T, r *record.Record, wanted ...string) string {
	t.Helper()
	out, err := Draw(r, "", 80, unknown)
	for _, want := range wanted {
		if err != nil || !strings.Contains(out, want) {
			t.Errorf("%q is not in\n%s%v", want, out, err)
		}
	}
	return out
}

func TestAStepIsDrawnAboveItsSize(t *testing.T) {
	r := &record.Record{}
	for size := int64(1); size <= 1<<20; size *= 2 {
		r.Results = append(r.Results, timeAt(size, map[bool]float64{true: 14e-6, false: 2e-6}[size > 1024]))
	}
	wrong := timeAt(1<<21, 1)
	wrong.Valid = false
	r.Results = append(r.Results, wrong)
	rows := strings.Split(mustDraw(t, r, "demo: time by size (log scale)\n", "min 2 µs at 1 B, max 14 µs at 2 KiB\n", " 1 MiB\n"), "\n")
	// Of 64 columns, 2 KiB is at 11/20.
	if top := []rune(rows[1]); !strings.HasPrefix(strings.TrimSpace(rows[1]), "14 µs ┤") || top[axisColumn+35] != '╭' {
		t.Errorf("the top row is %q", rows[1])
	}
	if axis := []rune(rows[height+2]); axis[axisColumn] != '├' || []rune(rows[height+1])[axisColumn] != '┤' {
		t.Errorf("the axes do not meet:\n%s\n%s", rows[height+1], rows[height+2])
	}
}

func TestAPlateauIsDrawnBesideTheNearestLabel(t *testing.T) {
	r := &record.Record{}
	for i, ns := range []float64{1.25, 1.29, 1.29, 1.29, 3.75, 3.75, 3.75, 3.75, 125} {
		r.Results = append(r.Results, timeAt(1<<i, ns*1e-9))
	}
	var labels []string
	for row := range strings.Lines(mustDraw(t, r)) {
		if label, line, isRow := strings.Cut(strings.Replace(row, "┼", "┤", 1), "┤"); isRow && strings.Contains(line, "──────────") {
			labels = append(labels, strings.TrimSpace(label))
		}
	}
	if got := strings.Join(labels, ", "); got != "3.35 ns, 1.25 ns" {
		t.Errorf("the plateaus are at %s", got)
	}
}

func TestSweptValuesMakeLinesOrTheAxis(t *testing.T) {
	r := &record.Record{Swept: []string{"{np}"}}
	for point, np := range []string{"2", "2", "2", "4"} {
		for _, size := range []int64{8, 16} {
			res := timeAt(size, []float64{1, 50, 2, 7}[point]*float64(size))
			res.Point, res.Params["{np}"] = point, record.Text(np)
			r.Results = append(r.Results, res)
		}
	}
	mustDraw(t, r, "─── {np}=2  min 16 s at 8 B, max 32 s at 16 B\n", "*** {np}=4  min 56 s at 8 B")
	r.Results = []record.Result{r.Results[0], r.Results[6]}
	mustDraw(t, r, "time by {np}\n", "min 8 s at 2, max 56 s at 4\n")
	r.Results = r.Results[:1]
	if out, err := Draw(r, "", 80, unknown); err == nil {
		t.Errorf("one point is drawn:\n%s", out)
	}
}

func TestACurveKeepsItsLastPoint(t *testing.T) {
	res := timeAt(0, 1)
	res.Curve = &record.Curve{
		X: record.Quantity{Name: "bandwidth", Unit: "B/s"}, Y: record.Quantity{Name: "latency", Unit: "s"},
		Points: []record.CurvePoint{{X: 1e9, Y: 80e-9}, {X: 50e9, Y: 90e-9}, {X: 100e9, Y: 150e-9}, {X: 99e9, Y: 300e-9}},
	}
	mustDraw(t, &record.Record{Results: []record.Result{res}}, "latency by bandwidth\n", " 300 ns ┤", "max 300 ns at 99 GB/s")
}

func TestAnyFiguresFitTheTerminal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := &record.Record{}
		for _, size := range rapid.SliceOfNDistinct(rapid.Int64Range(-2, 1<<50), 2, 200, rapid.ID).Draw(t, "sizes") {
			r.Results = append(r.Results, timeAt(size, rapid.Float64Range(-1, math.MaxFloat64).Draw(t, "time")))
		}
		columns := rapid.IntRange(40, 200).Draw(t, "columns")
		out, err := Draw(r, "", columns, unknown)
		rows := strings.Split(out, "\n")
		if err != nil || len(rows) > height+8 {
			t.Fatalf("%v\n%s", err, out)
		}
		for _, row := range rows[1 : len(rows)-2] { // not the title and the legend
			if utf8.RuneCountInString(row) > columns {
				t.Fatalf("%q is wider than %d", row, columns)
			}
		}
	})
}
