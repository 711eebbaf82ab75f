package record

import (
	"bytes"
	"encoding/json"
	"testing"

	"pgregory.net/rapid"

	"gobench/internal/base/text"
)

func TestMatricesAreWrittenAsJSONWouldWriteThem(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SampledFrom([]string{"time", "values", `"values":[null]`, `x"values`})
		metric := rapid.Custom(func(t *rapid.T) (m Metric) {
			if rows := rapid.SliceOfN(rapid.SliceOfN(rapid.Float64(), 1, 4), 0, 3).Draw(t, "rows"); len(rows) != 1 {
				m.Links = &Links{Ends: []string{names.Draw(t, "end")}, Values: rows}
			}
			return m
		})
		r := New(nil, "table", nil)
		j, err := Begin(dir, r)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = j.file.Close() }()
		for _, metrics := range rapid.SliceOfN(rapid.MapOfN(names, metric, 0, 3), 0, 3).Draw(t, "results") {
			r.Results = append(r.Results, Result{Metrics: metrics})
			err = j.Add(&r.Results[len(r.Results)-1])
		}
		var written, plain, got, want bytes.Buffer
		_, _ = text.WriteJSON(&plain, r), json.Compact(&want, plain.Bytes())
		if err != nil || r.WriteJSON(&written) != nil || json.Compact(&got, written.Bytes()) != nil || got.String() != want.String() {
			t.Fatalf("%v: wrote %s\nwant %s", err, &written, &want)
		}
		replayed, err := Read(j.file.Name())
		if err != nil {
			t.Fatal(err)
		}
		for i, res := range r.Results {
			got, _ := json.Marshal(replayed.Results[i].Metrics)
			if want, _ := json.Marshal(res.Metrics); !bytes.Equal(got, want) {
				t.Fatalf("the journal has %s, want %s", got, want)
			}
		}
	})
}
