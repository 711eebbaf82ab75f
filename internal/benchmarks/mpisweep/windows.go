package mpisweep

import (
	"fmt"
	"slices"

	"gobench/internal/bench"
	"gobench/internal/results/record"
)

var (
	varyWindow    = bench.Switch(bench.Param{Name: "vary_window", Short: "V", Help: "measure each size with windows of 1, 2, 4 and so on to 128"})
	variedWindows = []int{1, 2, 4, 8, 16, 32, 64, 128}
)

// withWindows repeats each series for the windows of -V.
func withWindows(all []series) (varied []series) {
	for _, one := range all {
		for _, one.window = range variedWindows {
			varied = append(varied, one)
		}
	}
	return varied
}

func isVaried(row *record.Result) bool { return row.Params[varyWindow.Name].Bool() }

// printWindows prints the tables of -V, which have a row for each size and a column for each window.
func printWindows(s *bench.Sheet, rows []record.Result) {
	for isVaried(&rows[0]) {
		name := rows[0].Info[infoDatatype].String()
		n := slices.IndexFunc(rows, func(row record.Result) bool { return row.Info[infoDatatype].String() != name })
		if n < 0 {
			n = len(rows)
		}
		s.Printf("# Datatype: %s.\n", name)
		printMatrix(s, rows[:n], bench.Bandwidth, 1e6)
		if rows[0].Params[printRate.Name].String() != "0" {
			s.Printf("\n# Message Rate Profile\n")
			printMatrix(s, rows[:n], bench.MessageRate, 1)
		}
		if rows = rows[n:]; len(rows) == 0 {
			return
		}
	}
}

func printMatrix(s *bench.Sheet, rows []record.Result, m bench.Metric, unit float64) {
	var sizes []int64
	cells := map[int64]string{}
	for _, row := range rows {
		size, cell := row.Params["size"].Int(), fmt.Sprintf("%.2f", row.Metrics[m.Name].Value/unit)
		if !row.Valid {
			cell = "Fail"
		}
		if cells[size] == "" {
			sizes = append(sizes, size)
		}
		cells[size] += fmt.Sprintf("  %10s", cell)
	}
	s.Printf("#      ")
	for _, window := range variedWindows {
		s.Printf("  %10d", window)
	}
	for _, size := range sizes {
		s.Printf("\n%-7d%s", size, cells[size])
	}
	s.Printf("\n")
}
