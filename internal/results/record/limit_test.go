package record

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func lowerLimit(t *testing.T) {
	t.Helper()
	usual := mostBytes
	mostBytes = 16 << 10
	t.Cleanup(func() { mostBytes = usual })
}

func TestEndlessPipeIsRefused(t *testing.T) {
	lowerLimit(t)
	out, in, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = out.Close(), in.Close() }()
	go func() {
		for err := error(nil); err == nil; {
			_, err = in.WriteString(`{"results": [`)
		}
	}()
	if _, err := Read(fmt.Sprint("/dev/fd/", out.Fd())); !strings.Contains(fmt.Sprint(err), "larger than the limit of 16 KiB") {
		t.Error(err)
	}
}

func TestWhatIsStoredCanBeRead(t *testing.T) {
	lowerLimit(t)
	many := slices.Repeat([]float64{1.25}, 1000)
	for name, c := range map[string]struct {
		results  int
		metric   Metric
		warnings int // -1 if nothing makes it fit
	}{
		"small":   {1, Metric{Value: 2, Samples: many}, 0},
		"samples": {5, Metric{Value: 2, Samples: many, Ranks: &Ranks{Samples: [][]float64{many}}}, 1},
		"links":   {5, Metric{Value: 2, Samples: many, Links: &Links{Values: [][]float64{many}}}, 2},
		"rows":    {500, Metric{Value: 2}, -1},
	} {
		dir, r := t.TempDir(), New(nil, "table", nil)
		j, err := Begin(dir, r)
		for i := 0; i < c.results && err == nil; i++ {
			r.Results = append(r.Results, Result{Valid: true, Metrics: map[string]Metric{"time": c.metric}})
			err = j.Add(&r.Results[i])
		}
		if err != nil {
			t.Fatal(err)
		}
		r.Status = OK
		_, err = j.Finish(r)
		left, _ := filepath.Glob(filepath.Join(dir, runsFolder, "*"))
		if errors.Is(err, ErrTooLarge) != (c.warnings < 0) || len(left) != 1 {
			t.Fatalf("%s: %v, leaving %v", name, err, left)
		}
		got, err := Read(left[0])
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		first := got.Results[0]
		if whole := len(got.Results) == c.results; whole != (c.warnings >= 0) || whole != (got.Status == OK) ||
			len(first.Warnings) != max(0, c.warnings) || first.Metrics["time"].Value != 2 {
			t.Errorf("%s: %s with %d results, and the warnings %q", name, got.Status, len(got.Results), first.Warnings)
		}
		if kept := r.Results[0]; len(kept.Metrics["time"].Samples) != len(c.metric.Samples) || kept.Warnings != nil {
			t.Errorf("%s: the caller's record has changed", name)
		}
	}
}
