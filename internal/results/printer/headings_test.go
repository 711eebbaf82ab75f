package printer_test

import (
	"cmp"
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"gobench/internal/results/printer"
	"gobench/internal/results/record"
)

var update = flag.Bool("update", false, "write testdata/headings.txt anew")

// Users' scripts read the headings and columns of tables. The file has those of every benchmark and layout,
// with default parameters and figures of 0.
func TestHeadingsStay(t *testing.T) {
	const path = "testdata/headings.txt"
	var text strings.Builder
	for _, b := range all {
		if b.AliasOf != "" {
			continue
		}
		defaults, _ := b.Resolve(nil) // an error only says that a run needs more
		metrics := map[string]record.Metric{}
		for _, m := range b.Metrics {
			metrics[m.Name] = record.Metric{Unit: m.Unit, Ranks: &record.Ranks{}}
		}
		for _, layout := range b.Layouts {
			r := &record.Record{Layout: layout, Launch: record.Launch{Ranks: 1}}
			cases := map[string]string{"check": "node links link verdict"}[b.Name]
			for name := range strings.FieldsSeq(cmp.Or(cases, "case")) {
				r.Results = append(r.Results, record.Result{Bench: b.Name, Case: name, Valid: true, Params: defaults.Values(), Metrics: metrics})
			}
			printed, err := printer.Reprint(r, layout, all.Declaration)
			if err != nil || strings.HasPrefix(printed, lacking) {
				t.Errorf("%s prints %q, %v", b.Name, printed, err)
			}
			text.WriteString("== " + b.Name + ", " + layout + "\n" + printed)
		}
	}
	if *update {
		if err := os.WriteFile(path, []byte(text.String()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if changes := diff.Diff(path, want, "now", []byte(text.String())); err != nil || changes != nil {
		t.Errorf("%v\n%s\nIf users are meant to see this change, run the test with -update.", err, changes)
	}
}
