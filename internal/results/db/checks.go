package db

import (
	"io"
	"maps"
	"slices"
	"time"

	"gobench/internal/base/fault"
	"gobench/internal/results/record"
)

// row is a host or a link: its own cells, and its figures by column.
type row struct {
	point   int
	cells   []record.Value
	figures map[string]float64
}

// ExportHosts writes a row for each host of each check, with its verdict and a column for each metric.
func ExportHosts(w io.Writer, format string, choices []Choice) error {
	columns := []string{"host", "verdict", "reason", "exclude", "slurm_name", "drain_reason", "kind"}
	return exportRows(w, format, choices, "hosts: only gobench check judges them", columns, func(r *record.Record, visit func(row)) {
		for _, h := range r.CheckedHosts() {
			figures := map[string]float64{}
			for key, m := range h.Metrics {
				figures[key] = m.Value
			}
			visit(row{h.Point, []record.Value{
				record.Text(h.Name), record.Text(h.Verdict), record.Text(h.Reason), record.Bool(h.Exclude),
				record.Text(h.SlurmName), record.Text(h.DrainReason()), record.Text(h.Kind),
			}, figures})
		}
	})
}

// ExportLinks writes a row for each link that was measured, with its verdict and a column for each metric.
func ExportLinks(w io.Writer, format string, choices []Choice) error {
	columns := []string{"from", "to", "verdict", "reason", "attempts"}
	return exportRows(w, format, choices, "links: only gobench check and mpi_links measure them", columns, func(r *record.Record, visit func(row)) {
		for l := range r.Links() {
			visit(row{l.Point, []record.Value{record.Text(l.From), record.Text(l.To), record.Text(l.Verdict), record.Text(l.Reason), record.Int(l.Attempts)}, l.Figures})
		}
	})
}

// exportRows reads the files twice, to hold only one at a time: first for the names of the figures.
func exportRows(w io.Writer, format string, choices []Choice, lacking string, columns []string, rows func(*record.Record, func(row))) error {
	each := func(visit func(*record.Record, row)) error {
		for _, c := range choices {
			r, err := c.Read()
			if err != nil {
				return err
			}
			rows(r, func(one row) { visit(r, one) })
		}
		return nil
	}
	figures, labels, count := map[string]float64{}, map[string]string{}, 0 // only their names count
	err := each(func(r *record.Record, one row) {
		maps.Copy(figures, one.figures)
		maps.Copy(labels, r.Labels)
		count++
	})
	if err != nil {
		return err
	}
	if count == 0 && len(choices) > 0 {
		return fault.Usagef("these runs hold no %s", lacking)
	}
	figureNames, labelNames := slices.Sorted(maps.Keys(figures)), slices.Sorted(maps.Keys(labels))
	columns = slices.Concat([]string{"id", "started", "point"}, columns, figureNames)
	for _, name := range labelNames {
		columns = append(columns, "label."+name)
	}
	t := NewRowWriter(w, format, columns...)
	defer t.End()
	return each(func(r *record.Record, one row) {
		cells := append(make([]record.Value, 0, len(columns)), record.Text(r.ID), record.Text(r.Started.UTC().Format(time.RFC3339)), record.Int(one.point))
		cells = append(cells, one.cells...)
		for _, name := range figureNames {
			cells = append(cells, cellOf(one.figures, name, record.Float))
		}
		for _, name := range labelNames {
			cells = append(cells, cellOf(r.Labels, name, record.Text))
		}
		t.Row(cells...)
	})
}

// cellOf is empty for a name that is missing.
func cellOf[T string | float64](values map[string]T, name string, cell func(T) record.Value) record.Value {
	if value, ok := values[name]; ok {
		return cell(value)
	}
	return record.Value{}
}
