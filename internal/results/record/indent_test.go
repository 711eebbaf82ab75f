package record

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestOnlyRowsOfAMatrixAreNotIndented(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune(`a1"\:,[]{} `)))
		r := New(rapid.SliceOf(text).Draw(t, "command"), "table", rapid.MapOf(text, text).Draw(t, "labels"))
		r.Results = []Result{{Metrics: map[string]Metric{"time": {Samples: []float64{1, 2}, Links: &Links{Values: [][]float64{{-1, 2e-9}, {}}}}}}}
		compact, _ := json.Marshal(r)
		var got, want bytes.Buffer
		written, err := writeIndented(&got, compact)
		_ = json.Indent(&want, compact, "", " ")
		row := "[\n        -1,\n        2e-9\n       ]"
		if err != nil || written != int64(got.Len()) || got.String() != strings.Replace(want.String(), row, "[-1,2e-9]", 1) || got.Len() == want.Len() {
			t.Fatalf("%v, %d bytes:\n%s\nwant\n%s", err, written, &got, &want)
		}
	})
}
