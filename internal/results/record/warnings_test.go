package record

import (
	"fmt"
	"testing"
)

func TestWarningsNameTheirRowsOnce(t *testing.T) {
	// A mark is a row: a dot has no warning, a w has one, and a letter from a to c names a host too.
	sweep := func(point int, marks string) (rows []Result) {
		for i, mark := range marks {
			res := Result{Point: point, Params: Values{"size": Int(1 << i), "type": Text("char")}, Metrics: map[string]Metric{"time": {}}}
			res.Axes = []string{"size", "type"}
			if mark == 'w' {
				res.Warnings = []string{"slow"}
			} else if mark != '.' {
				res.Warnings = []string{OnHosts("slow", []string{string(mark), string(mark)})}
			}
			rows = append(rows, res)
		}
		return rows
	}
	kernels := sweep(0, ".ww")
	for i, name := range []string{"Copy", "Add", "Triad"} {
		kernels[i].Case, kernels[i].Axes = name, nil
	}
	for want, rows := range map[string][]Result{
		"[]":                                  sweep(0, "..."),
		"[slow]":                              append(sweep(0, "www"), Result{Skipped: "no such size"}),
		"[slow (size 1, 4 to 16, 64, 128)]":   sweep(0, "w.www.ww"),
		"[slow; seen on b, a (size 2 to 16)]": sweep(0, ".bwab"),
		"[slow (Add, Triad)]":                 kernels,
		"[slow (point 0: size 2; point 2)]":   append(append(sweep(0, ".w"), sweep(1, "..")...), sweep(2, "ww")...),
		"[slow (size 1, 4, 16, 64, 256, 1024, 4096, 16384, 65536, 262144, 1048576, 4194304 and 2 more)]": sweep(0, "w.w.w.w.w.w.w.w.w.w.w.w.w.w."),
	} {
		if got := fmt.Sprint((&Record{Results: rows}).Warnings()); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAWarningOfACheckNamesItsHostsOnce(t *testing.T) {
	const warning = "on n[1-2] (flops): slow"
	r := &Record{}
	for _, host := range []string{"n1", "n2", "n3"} {
		res := Result{Case: "node", Params: Values{"host": Text(host)}, Metrics: map[string]Metric{"flops": {}}}
		if res.Axes = []string{"host"}; host != "n3" {
			res.Warnings = []string{warning}
		}
		r.Results = append(r.Results, res)
	}
	if got := r.Warnings(); len(got) != 1 || got[0].String() != warning {
		t.Errorf("got %q", got)
	}
}
