package db_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"gobench/internal/benchmarks"
	"gobench/internal/measure"
	"gobench/internal/results/db"
	"gobench/internal/results/printer"
	"gobench/internal/results/record"
)

var builtIn = measure.NewList(benchmarks.All())

// kept is a workspace of format 1. Its files are never changed: every release must open them whole.
const kept = "../../../testdata/records/format1"

// within reports whether every field of one JSON document is also in another.
func within(part, whole any) bool {
	switch part := part.(type) {
	case map[string]any:
		whole, _ := whole.(map[string]any)
		for name, value := range part {
			if !within(value, whole[name]) {
				return false
			}
		}
		return true
	case []any:
		whole, _ := whole.([]any)
		for i, value := range part {
			if i >= len(whole) || !within(value, whole[i]) {
				return false
			}
		}
		return true
	}
	return reflect.DeepEqual(part, whole)
}

func TestFormat1OpensWhole(t *testing.T) {
	paths, err := db.FilesAt(kept)
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		r, err := record.Read(path)
		if err != nil {
			t.Fatal(err)
		}
		table, _ := os.ReadFile(filepath.Join(kept, r.ID+".txt"))
		if got := reprint(t, r, r.Layout); got != string(table) || got == "" {
			t.Errorf("%s now prints\n%s", path, got)
		}
		if strings.HasSuffix(path, ".json") {
			stored, _ := os.ReadFile(path)
			var before, after any
			_, _ = json.Unmarshal(stored, &before), json.Unmarshal([]byte(reprint(t, r, "json")), &after)
			if before == nil || !within(before, after) {
				t.Errorf("%s loses or changes a field", path)
			}
		}
	}
}

func reprint(t *testing.T, r *record.Record, format string) string {
	printed, err := printer.Reprint(r, format, builtIn.Declaration)
	if err != nil {
		t.Fatal(err)
	}
	return printed
}

func TestSummaryTellsRowsApart(t *testing.T) {
	r := &record.Record{Points: 2, Results: []record.Result{{Bench: "roofline", Params: record.Values{"intensity": record.Float(0.25)}}}}
	r.Results[0].Axes = []string{"intensity"}
	if got := reprint(t, r, "table"); !strings.Contains(got, "intensity") || !strings.Contains(got, "0.25") {
		t.Error(got)
	}
}

// BenchmarkIndex times a listing of copies of a stored STREAM run, with and without an index.
func BenchmarkIndex(b *testing.B) {
	paths, _ := db.FilesAt(kept)
	var sample []byte
	for _, path := range paths {
		if r, _ := record.Read(path); r.Command[1] == "stream_mpi" && strings.HasSuffix(path, ".json") {
			sample, _ = os.ReadFile(path)
			sample = bytes.ReplaceAll(sample, []byte(r.ID), []byte("ID"))
		}
	}
	for _, runs := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(runs), func(b *testing.B) {
			dir := b.TempDir()
			if err := os.Mkdir(dir+"/runs", 0o777); err != nil {
				b.Fatal(err)
			}
			for i := range runs {
				if err := os.WriteFile(fmt.Sprintf("%s/runs/%016x.json", dir, i), sample, 0o666); err != nil {
					b.Fatal(err)
				}
			}
			for _, name := range []string{"rebuild", "list"} {
				b.Run(name, func(b *testing.B) {
					for b.Loop() {
						if name == "rebuild" {
							_ = os.Remove(fmt.Sprintf("%s/index-%d.sqlite", dir, os.Getuid()))
						}
						s, _ := db.Open(dir)
						if found, err := s.List(db.Filter{Limit: 20, Benches: []string{"stream_mpi"}}); len(found) != 20 {
							b.Fatal(len(found), err)
						}
						s.Close()
					}
				})
			}
		})
	}
}
