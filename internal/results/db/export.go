package db

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"gobench/internal/results/record"
)

// Export writes a row for each metric of each result and for each score, with a column for every
// parameter and label. It reads the files twice, to hold only one at a time.
func Export(w io.Writer, format string, choices []Choice) error {
	params, labels := record.Values{}, map[string]string{} // only their names count
	err := readEach(choices, func(r *record.Record, res *record.Result) {
		maps.Copy(params, res.Params)
		maps.Copy(labels, r.Labels)
	})
	if err != nil {
		return err
	}
	paramNames, labelNames := slices.Sorted(maps.Keys(params)), slices.Sorted(maps.Keys(labels))
	columns := append(slices.Clone(record.Columns), "started", "status", "hosts", "library")
	for _, name := range paramNames {
		columns = append(columns, "param."+name)
	}
	for _, name := range labelNames {
		columns = append(columns, "label."+name)
	}
	t := NewRowWriter(w, format, append(columns, "verdict")...)
	defer t.End()
	return readEach(choices, func(r *record.Record, res *record.Result) {
		setting := r.Setting(res)
		more := []record.Value{
			record.Text(r.Started.UTC().Format(time.RFC3339)), record.Text(string(r.Status)), record.Text(Abbreviate(hostNames(setting.Nodes))), record.Text(setting.Launch.Library),
		}
		for _, name := range paramNames {
			more = append(more, res.Params[name])
		}
		for _, name := range labelNames {
			more = append(more, cellOf(r.Labels, name, record.Text))
		}
		more = append(more, record.Text(string(r.Verdict)))
		for _, row := range r.Rows(res) {
			t.Row(append(row, more...)...)
		}
	})
}

func readEach(choices []Choice, visit func(*record.Record, *record.Result)) error {
	for _, c := range choices {
		r, err := c.Read()
		if err != nil {
			return err
		}
		for _, res := range append(r.Results, r.ScoreResults()...) {
			visit(r, &res)
		}
	}
	return nil
}

func hostNames(nodes []record.Node) (names []string) {
	for _, h := range record.Hosts(nodes) {
		names = append(names, h.Name)
	}
	return names
}

// Abbreviate lists a few names, or else gives the first and counts the rest.
func Abbreviate(names []string) string {
	if len(names) > 3 {
		return fmt.Sprintf("%s +%d", names[0], len(names)-1)
	}
	return strings.Join(names, " ")
}
