package report

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"gobench/internal/results/db"
	"gobench/internal/results/record"
)

// stored writes the runs to files, and returns a function that reads them as the command does.
func stored(b *testing.B, runs []*record.Record) func() []*record.Record {
	var paths []string
	for _, r := range runs {
		f, err := os.Create(filepath.Join(b.TempDir(), r.ID+".json"))
		if err != nil || r.WriteJSON(f) != nil || f.Close() != nil {
			b.Fatal("cannot store a run: ", err)
		}
		paths = append(paths, f.Name())
	}
	return func() []*record.Record {
		s, err := db.Open(b.TempDir())
		if err != nil {
			b.Fatal(err)
		}
		defer s.Close()
		runs, err := s.Load(paths...)
		if err != nil {
			b.Fatal(err)
		}
		return runs
	}
}

// BenchmarkHundredRuns reads and draws 100 runs of 1,000 points, of which the later half is slower.
func BenchmarkHundredRuns(b *testing.B) {
	var runs []*record.Record
	for day := range 100 {
		runs = append(runs, latencies(day, 1000, "MPI", 1+float64(day/50)/5))
	}
	read := stored(b, runs)
	for name, input := range map[string]func([]*record.Record) Input{
		"history": func(runs []*record.Record) Input { return one(runs...) },
		"sides":   func(runs []*record.Record) Input { return inputOf(runs[:50], runs[50:]) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(float64(len(written(b, input(read()))))/1e6, "MB")
			}
		})
	}
}

// BenchmarkFleet reads and draws a check of 2,000 nodes, and reports how long Chromium takes to load the page and lay it out.
func BenchmarkFleet(b *testing.B) {
	read, page := stored(b, []*record.Record{checked(2000, true)}), ""
	for b.Loop() {
		page = written(b, one(read()...))
	}
	b.ReportMetric(float64(len(page))/1e6, "MB")
	result, _ := inChromium(b, page, `function inspect(page) { return page.document.body.offsetHeight && page.performance.now() }`)
	ms, err := strconv.ParseFloat(result, 64)
	if err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(ms/1e3, "s-to-open")
}
