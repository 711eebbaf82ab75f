package openshmem

import (
	"cmp"
	"math"
	"strconv"

	"gobench/internal/bench"
	"gobench/internal/benchmarks/commsweep"
	"gobench/internal/benchmarks/osu"
	"gobench/internal/results/record"
)

// The labels and columns are shmembench's. Its scripts take the first number with two decimals for a
// result, so none may stand above the results.

const rule = "==============================================\n"

// figure writes a number with so many decimals, and with more if it would have under three digits.
func figure(value float64, decimals int) string {
	if value > 0 {
		decimals = max(decimals, 2-int(math.Floor(math.Log10(value))))
	}
	return strconv.FormatFloat(value, 'f', decimals, 64)
}

func microseconds(seconds float64) string { return figure(seconds*1e6, 3) }

// hasSpread checks that a result has its spread over the ranks, if its table can show that.
func (t *test) hasSpread(s *bench.Sheet, row *record.Result) bool {
	shown := t.kind == collective || t.kind == barrier && row.Params[full.Name].Bool()
	return s.Require(!shown || row.Metrics[bench.Time.Name].Ranks != nil)
}

func (t *test) printHead(s *bench.Sheet, first *record.Result) {
	if !t.hasSpread(s, first) {
		return
	}
	if s.Record.Layout == osu.Layout {
		osu.Title(s, t.osuTitle(first))
		if t.kind == overlap {
			s.Printf(osu.OverlapLegend)
		}
		osu.Headings(s, t.osuColumns(first))
		return
	}
	field := func(label, value string) { s.Printf("  %-24s%s\n", label+":", value) }
	s.Printf("\n" + rule + "===          Test Information              ===\n" + rule)
	field("OpenSHMEM Name", first.Info["shmem_name"].String())
	field("OpenSHMEM Version", first.Info["shmem_version"].String())
	s.Printf("\n")
	field("Number of PEs", strconv.Itoa(s.Record.Launch.Ranks))
	field("Benchmark", t.name)
	field("Benchmark Type", first.Params[benchtype.Name].String())
	if t.sized() {
		field("Min Msg Size (bytes)", first.Params[minSize.Name].String())
		field("Max Msg Size (bytes)", first.Params[maxSize.Name].String())
	}
	field("Ntimes", cmp.Or(first.Params[ntimes.Name].String(), "auto"))
	if t.strided() {
		field("Stride", first.Params[stride.Name].String())
	}
	s.Printf("\n")
	if t.sized() {
		s.Printf(rule + "===          Benchmark Results             ===\n" + rule)
		printCells(s, osu.AsHeadings(t.columns(first)))
	}
}

func (t *test) columns(row *record.Result) []osu.Column {
	time := row.Metrics[bench.Time.Name]
	columns := []osu.Column{
		{Heading: "Message Size", Text: row.Params["size"].String(), Width: -16},
		{Heading: "Avg Time (us)", Text: microseconds(time.Value), Width: -16},
		{Heading: "Avg MB/s", Text: figure(row.Info["bytes"].Float()/time.Value/1e6, 2), Width: -14},
	}
	switch t.kind {
	case collective:
		return append(columns,
			osu.Column{Heading: "Min Time (us)", Text: microseconds(time.Ranks.Min), Width: -16},
			osu.Column{Heading: "Max Time (us)", Text: microseconds(time.Ranks.Max), Width: -16})
	case overlap:
		return append(columns,
			osu.Column{Heading: "Overall (us)", Text: microseconds(row.Metrics[osu.OverallTime.Name].Value), Width: -16},
			osu.Column{Heading: "Compute (us)", Text: microseconds(row.Metrics[osu.ComputeTime.Name].Value), Width: -16},
			osu.Column{Heading: "Overlap (%)", Text: strconv.FormatFloat(row.Metrics[osu.Overlap.Name].Value, 'f', 2, 64), Width: -14})
	case messageRate:
		return append(columns, osu.Column{Heading: "Messages/s", Text: figure(row.Metrics[bench.MessageRate.Name].Value, 2), Width: -16})
	}
	return columns
}

func printCells(s *bench.Sheet, columns []osu.Column) {
	for i, c := range columns {
		s.Printf("%s%*s", " "[:min(i, 1)], c.Width, c.Text)
	}
	s.Printf("\n")
}

func (t *test) printRow(s *bench.Sheet, row *record.Result) {
	switch {
	case !row.Valid:
		s.Printf("# data check failed: %s\n", row.Error)
	case !t.hasSpread(s, row):
	case s.Record.Layout == osu.Layout:
		osu.Row(s, t.osuColumns(row))
	case t.sized():
		printCells(s, t.columns(row))
	default:
		t.printBlock(s, row)
	}
}

// printBlock prints the result of a test that has no sizes.
func (t *test) printBlock(s *bench.Sheet, row *record.Result) {
	time, count := row.Metrics[bench.Time.Name].Value, row.Info[commsweep.InfoIterations].Int()
	total := microseconds(time * float64(count))
	if t.kind == barrier {
		s.Printf(rule + "===        shmem_barrier_all Latency       ===\n" + rule)
		s.Printf("Avg Time per Barrier (us): %s\nTotal Time for %d Barriers (us): %s\n"+rule+"\n", microseconds(time), count, total)
		return
	}
	name := t.name
	if t.kind == allAtomics {
		name = row.Variant
	}
	s.Printf(rule+"%s Latency        \n"+rule, name)
	s.Printf("Avg Time per Operation (us):   %s\nTotal Time for %d Operations (us): %s\n", microseconds(time), count, total)
	s.Printf("Rate (million ops/s):          %s\n"+rule, figure(row.Metrics[bench.MessageRate.Name].Value/1e6, 3))
}

func (t *test) printFoot(s *bench.Sheet, rows []record.Result) {
	if t.group() == bench.SHMEMCollectives {
		commsweep.PrintSlowest(s, rows)
	}
	if s.Record.Layout != osu.Layout && t.sized() {
		s.Printf("\n")
	}
}
