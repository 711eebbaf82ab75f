package osu

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gobench/internal/bench"
	"gobench/internal/results/record"
)

func TestRanges(t *testing.T) {
	for text, want := range map[string]string{
		"8": "[4 8]", "2": "[2]", ":16": "[4 8 16]", "1K:4K": "[1024 2048 4096]", "24:100": "[24 48 96]",
		"0:2": "[0 1 2]", "0": "[0]", "32:": "[32 64]", "1M:": "[1048576]", " 8 : 8 ": "[8]",
		"": "is not MAX", ":": "is not MAX", "1:2:3": "is not MAX", "8:4": "is above", "-1:4": "negative",
		"1x": "not a number", "1.5": "not a whole number",
	} {
		b, err := MessageSize.Parse(text)
		got := fmt.Sprint(b.Or(Range{4, 64}).Sizes())
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("-m %q gives %s, want %s", text, got, want)
		}
	}
}

func TestSizesDoubleUpToAnyBound(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		low := rapid.Int64Min(0).Draw(t, "low")
		high := rapid.Int64Range(low, math.MaxInt64).Draw(t, "high")
		b, err := MessageSize.Parse(fmt.Sprint(low, ":", high))
		sizes := b.Or(Range{}).Sizes()
		if err != nil || sizes[0] != low {
			t.Fatalf("%v, %v", sizes, err)
		}
		for i, size := range sizes[1:] {
			if size != max(1, 2*sizes[i]) {
				t.Fatalf("%d follows %d", size, sizes[i])
			}
		}
		if last := sizes[len(sizes)-1]; last > high || high > 0 && last <= high/2 {
			t.Fatalf("the sweep ends at %d", last)
		}
	})
}

func TestPercentiles(t *testing.T) {
	if got, err := Tail.Parse("50, 99.9"); err != nil || !slices.Equal(got, []float64{50, 99.9}) {
		t.Errorf("got %v", got)
	}
	if got := TailColumns(nil, record.Metric{}); got != nil {
		t.Errorf("without -z, got %v", got)
	}
	for _, text := range []string{"", "0", "101", "50,", "50,50", "x", "1,2,3,4,5,6"} {
		if _, err := Tail.Parse(text); err == nil {
			t.Errorf("-z%s is accepted", text)
		}
	}
}

func TestTable(t *testing.T) {
	s := &bench.Sheet{Record: &record.Record{Build: record.Build{Version: "v1.2.3"}}}
	Title(s, "MPI Latency Test")
	for _, columns := range [][]Column{
		{Size(8), Microseconds("Avg Latency(us)", 1.234e-6), Iterations(10), Validation(true)},
		{Microseconds("Avg Latency(us)", 2e-6), Validation(false)},
		{Size(1 << 30), Figure("Messages/s", 1e15), Megabytes("P99.9 Tail BW(MB/s)", 5e6)},
	} {
		Headings(s, columns)
		Row(s, columns)
	}
	const want = `# OSU MPI Latency Test v1.2.3
# Size       Avg Latency(us)  Iterations        Validation
8                       1.23          10              Pass
# Avg Latency(us)        Validation
             2.00              Fail
# Size            Messages/s P99.9 Tail BW(MB/s)
1073741824 1000000000000000.00              5.00
`
	if s.String() != want {
		t.Errorf("got\n%swant\n%s", s.String(), want)
	}
}
