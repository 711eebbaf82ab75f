package record

import (
	"cmp"
	"maps"
	"slices"
)

// Matrix is a metric from each of some places to each of some others, such as cores or NUMA nodes. Unlike Links,
// it is no part of a network, and has no verdicts.
type Matrix struct {
	// From and To say what the rows and the columns are, such as "cpu".
	From    string   `json:"from"`
	To      string   `json:"to"`
	Rows    []string `json:"rows"`
	Columns []string `json:"columns"`
	// Values[i][j] is from row i to column j, and 0 where that was not measured.
	Values [][]float64 `json:"values"`
}

// At returns 0 for a cell that the matrix lacks: a record may come from anywhere.
func (m *Matrix) At(row, column int) float64 {
	if row >= len(m.Values) || column >= len(m.Values[row]) {
		return 0
	}
	return m.Values[row][column]
}

// MatrixOf joins the headline figures of the results of one point and case whose Plot is MatrixPlot. It passes over
// results that are not valid, and returns nil if none is left. Rows and columns are in ascending order.
func MatrixOf(cells []Result) *Matrix {
	cells = slices.DeleteFunc(slices.Clone(cells), func(res Result) bool { return !res.Valid || len(res.Axes) < 2 })
	if len(cells) == 0 {
		return nil
	}
	m := &Matrix{From: cells[0].Axes[0], To: cells[0].Axes[1]}
	var rows, columns map[Value]int
	m.Rows, rows = labelsOf(cells, m.From)
	m.Columns, columns = labelsOf(cells, m.To)
	for range m.Rows {
		m.Values = append(m.Values, make([]float64, len(m.Columns)))
	}
	for _, res := range cells {
		m.Values[rows[res.Params[m.From]]][columns[res.Params[m.To]]] = res.Metrics[res.Headline].Value
	}
	return m
}

// labelsOf returns the values of a parameter in order, and the place of each.
func labelsOf(results []Result, param string) (labels []string, places map[Value]int) {
	places = map[Value]int{}
	for _, res := range results {
		places[res.Params[param]] = 0
	}
	for place, v := range slices.SortedFunc(maps.Keys(places), func(a, b Value) int {
		return cmp.Or(cmp.Compare(a.Float(), b.Float()), cmp.Compare(a.String(), b.String()))
	}) {
		labels, places[v] = append(labels, v.String()), place
	}
	return labels, places
}

// Curve is one measured quantity against another, while a load rises. Its points differ from launch to launch, so
// runs are compared by the metrics of its result.
type Curve struct {
	X Quantity `json:"x"`
	Y Quantity `json:"y"`
	// Points are in order of their load. X may fall again where the load is more than the machine can serve.
	Points []CurvePoint `json:"points"`
	// Marks are named places on the curve, which may lie between its points.
	Marks []CurveMark `json:"marks,omitempty"`
}

// Quantity names an axis of a Curve. The unit is a base unit.
type Quantity struct {
	Name string `json:"name"`
	Unit string `json:"unit"`
}

// CurvePoint has the medians of the samples at one load.
type CurvePoint struct {
	Load float64   `json:"load"` // from 0 for none to 1 for all that can be made
	X    float64   `json:"x"`
	Y    float64   `json:"y"`
	CI95 []float64 `json:"ci95,omitempty"` // of Y, as in Metric
}

// CurveMark is a named place on a Curve.
type CurveMark struct {
	Name string  `json:"name"`
	X    float64 `json:"x"`
	Y    float64 `json:"y"`
}

// InfoWorkingSet is the key in Info of the bytes that one thread touches. Results that have it can make a size sweep.
const InfoWorkingSet = "working_set"

// Level is a cache or main memory, as a size sweep shows it. Sizes are bytes of one thread's working set.
type Level struct {
	Name string `json:"name"` // L1, L2, … or memory; "unnamed" if it matches none that the system reports
	// From and To are the first and the last size of its plateau. They are 0 for a cache that the system
	// reports and that the sweep passed without finding it.
	From int64 `json:"from,omitempty"`
	To   int64 `json:"to,omitempty"`
	// Bytes is the largest size whose figure is nearer to this level's than to the next one's. The last level has none.
	Bytes int64 `json:"bytes,omitempty"`
	// SystemBytes is a thread's share of the size that the system reports.
	SystemBytes int64 `json:"system_bytes,omitempty"`
	// Latency is in s. Bandwidth is in B/s, of all threads together. Either is 0 if it was not measured.
	Latency   float64 `json:"latency,omitempty"`
	Bandwidth float64 `json:"bandwidth,omitempty"`
}

// shapeNumbers returns the numbers of a result's curve, levels and matrices.
func (res *Result) shapeNumbers() (rows [][]float64) {
	if res.Curve != nil {
		for _, p := range res.Curve.Points {
			rows = append(rows, []float64{p.Load, p.X, p.Y}, p.CI95)
		}
		for _, mark := range res.Curve.Marks {
			rows = append(rows, []float64{mark.X, mark.Y})
		}
	}
	for _, level := range res.Levels {
		rows = append(rows, []float64{level.Latency, level.Bandwidth})
	}
	for _, m := range res.Metrics {
		if m.Matrix != nil {
			rows = append(rows, m.Matrix.Values...)
		}
	}
	return rows
}
