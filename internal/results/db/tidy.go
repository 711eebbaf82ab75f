package db

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"gobench/internal/base/text"
	"gobench/internal/results/record"
)

// Tidy writes rows of values as CSV, as a JSON array of objects, or as a table.
type Tidy struct {
	w       io.Writer
	format  string
	columns []string
	csv     *csv.Writer
	table   [][]string
	rows    int
}

// NewTidy begins the output. Errors of the writer are for its owner to notice.
func NewTidy(w io.Writer, format string, columns ...string) *Tidy {
	t := &Tidy{w: w, format: format, columns: columns, table: [][]string{columns}}
	if format == "csv" {
		heads := make([]record.Value, len(columns))
		for i, name := range columns {
			heads[i] = record.Text(name)
		}
		t.csv = csv.NewWriter(w)
		_ = t.csv.Write(record.Cells(heads))
	}
	return t
}

// Row adds one value for each column.
func (t *Tidy) Row(row ...record.Value) {
	switch t.rows++; t.format {
	case "csv":
		_ = t.csv.Write(record.Cells(row))
	case "json":
		line := []byte(",\n{")
		if t.rows == 1 {
			line[0] = '['
		}
		for i, value := range row {
			name, _ := json.Marshal(t.columns[i])
			cell, _ := value.MarshalJSON() // finite, since it came from JSON
			line = append(append(append(append(line, name...), ':'), cell...), ',')
		}
		line[len(line)-1] = '}'
		_, _ = t.w.Write(line)
	default:
		cells := make([]string, len(row))
		for i, value := range row {
			cells[i] = value.String()
		}
		t.table = append(t.table, cells)
	}
}

// End completes the output.
func (t *Tidy) End() {
	switch {
	case t.format == "csv":
		t.csv.Flush()
	case t.format != "json":
		_, _ = io.WriteString(t.w, text.Table(t.table))
	case t.rows == 0:
		_, _ = io.WriteString(t.w, "[]\n")
	default:
		_, _ = io.WriteString(t.w, "\n]\n")
	}
}

// Export writes a row for each metric of each result and for each score, with a column for every
// parameter and label. It reads the files twice, to hold only one at a time.
func Export(w io.Writer, format string, paths []string) error {
	params, labels := map[string]bool{}, map[string]bool{}
	err := readEach(paths, func(r *record.Record, res *record.Result) {
		for name := range res.Params {
			params[name] = true
		}
		for name := range r.Labels {
			labels[name] = true
		}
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
	t := NewTidy(w, format, append(columns, "verdict")...)
	defer t.End()
	return readEach(paths, func(r *record.Record, res *record.Result) {
		setting := r.Setting(res)
		var hosts []string
		for _, node := range setting.Nodes {
			for _, h := range node.Hosts {
				hosts = append(hosts, h.Name)
			}
		}
		more := []record.Value{
			record.Text(r.Started.UTC().Format(time.RFC3339)), record.Text(string(r.Status)), record.Text(Hosts(hosts)), record.Text(setting.Launch.Library),
		}
		for _, name := range paramNames {
			more = append(more, res.Params[name])
		}
		for _, name := range labelNames {
			var cell record.Value
			if label, ok := r.Labels[name]; ok {
				cell = record.Text(label)
			}
			more = append(more, cell)
		}
		more = append(more, record.Text(string(r.Verdict)))
		for _, row := range r.Rows(res) {
			t.Row(append(row, more...)...)
		}
	})
}

func readEach(paths []string, visit func(*record.Record, *record.Result)) error {
	for _, path := range paths {
		r, err := record.Read(path)
		if err != nil {
			return err
		}
		for _, res := range append(r.Results, r.ScoreResults()...) {
			visit(r, &res)
		}
	}
	return nil
}

// Hosts names a few hosts, and counts the rest.
func Hosts(names []string) string {
	if len(names) > 3 {
		return fmt.Sprintf("%s +%d", names[0], len(names)-1)
	}
	return strings.Join(names, " ")
}

// RankSamples writes each rank's figure of every metric, as sample 0, and then the samples that it took.
func RankSamples(w io.Writer, format string, r *record.Record) {
	t := NewTidy(w, format, "point", "bench", "case", "size", "metric", "unit", "rank", "host", "sample", "value")
	defer t.End()
	hosts := map[int]map[int]string{} // by part and rank
	for i := range r.Results {
		res := &r.Results[i]
		if hosts[res.Part] == nil {
			hosts[res.Part] = record.HostsByRank(r.Setting(res).Nodes)
		}
		for _, name := range slices.Sorted(maps.Keys(res.Metrics)) {
			m := res.Metrics[name]
			if m.Ranks == nil {
				continue
			}
			for rank, figure := range m.Ranks.Values {
				values := []float64{figure}
				if rank < len(m.Ranks.Samples) {
					values = append(values, m.Ranks.Samples[rank]...)
				}
				for sample, value := range values {
					if figure != 0 {
						t.Row(record.Int(res.Point), record.Text(res.Bench), record.Text(res.Case), res.Params[record.SizeParam], record.Text(name),
							record.Text(m.Unit), record.Int(rank), record.Text(hosts[res.Part][rank]), record.Int(sample), record.Float(value))
					}
				}
			}
		}
	}
}
