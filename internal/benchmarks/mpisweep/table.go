package mpisweep

import (
	"gobench/internal/bench"
	"gobench/internal/benchmarks/commsweep"
	"gobench/internal/benchmarks/osu"
	"gobench/internal/measure"
	"gobench/internal/results/record"
)

// OSU's names for the values of -w and -s.
var (
	creations = map[string]string{"create": "MPI_Win_create", "allocate": "MPI_Win_allocate", "dynamic": "MPI_Win_create_dynamic"}
	syncs     = map[string]string{
		"lock": "MPI_Win_lock/unlock", "lock_all": "MPI_Win_lock_all/unlock_all", "flush": "MPI_Win_flush",
		"flush_local": "MPI_Win_flush_local", "fence": "MPI_Win_fence", "pscw": "MPI_Win_post/start/complete/wait",
	}
)

func (t *test) printHead(s *bench.Sheet, first *record.Result) {
	if t.onGraph() {
		printTopology(s, first)
	}
	t.printSides(s, first)
	if t.class != oneSided && !t.inStep() {
		s.Printf("\n")
	}
	osu.Title(s, t.titleOf(s.Record.Layout, first))
	switch p := first.Params; {
	case t.class == oneSided:
		s.Printf("# Window creation: %s\n# Synchronization: %s\n", creations[p[winOptions.Name].String()], syncs[p[syncOption.Name].String()])
	case isVaried(first):
		s.Printf("# [ pairs: %v ] [ window size: varied ]\n\n# Uni-directional Bandwidth (MB/sec)\n", first.Info["pairs"])
		return
	case t.inStep():
		s.Printf("# [ pairs: %v ] [ window size: %v ]\n", first.Info["pairs"], p[windowSize.Name])
	case t.overlaps():
		s.Printf(osu.OverlapLegend)
	}
	if !first.Info[opensBlock].Bool() {
		t.printHeadings(s, first)
	}
}

func (t *test) printHeadings(s *bench.Sheet, first *record.Result) {
	// OSU's program for MPI_Get_accumulate has one datatype, and does not name it.
	unnamed := t.getsAndAdds() && s.Record.Layout == osu.Layout && first.Params[datatype.Name].String() == chars.word
	if !t.isBarrier() && !unnamed {
		s.Printf("# Datatype: %v.\n", first.Info[infoDatatype])
	}
	osu.Headings(s, t.columns(s.Record.Layout, first))
}

func (t *test) printRow(s *bench.Sheet, row *record.Result) {
	if isVaried(row) {
		return
	}
	if row.Info[opensBlock].Bool() {
		t.printHeadings(s, row)
	}
	columns := t.columns(s.Record.Layout, row)
	if !row.Valid && !row.Params[validation.Name].Bool() {
		// Whoever reads only the table must not take the figure for a good one.
		columns = append(columns, osu.Validation(false))
	}
	osu.Row(s, columns)
}

func (t *test) columns(layout string, row *record.Result) (columns []osu.Column) {
	add := func(when bool, more ...osu.Column) {
		if when {
			columns = append(columns, more...)
		}
	}
	isFull := row.Params[full.Name].Bool()
	spread := isFull || layout != osu.Layout && t.class == collective
	var ranks record.Ranks
	if own := row.Metrics[bench.Time.Name].Ranks; own != nil {
		ranks = *own
	}

	add(!t.isBarrier(), osu.Size(row.Params["size"].Int()))
	tail := bench.Time
	switch {
	case t.inStep():
		tail = bench.Bandwidth
		add(true, osu.Megabytes("MB/s", row.Metrics[bench.Bandwidth.Name].Value))
		add(row.Params[printRate.Name].String() != "0", osu.Figure("Messages/s", row.Metrics[bench.MessageRate.Name].Value))
	case t.streams:
		tail = bench.Bandwidth
		add(true, osu.Megabytes("Bandwidth (MB/s)", row.Metrics[bench.Bandwidth.Name].Value))
	case t.overlaps():
		tail = osu.OverallTime
		add(true, osu.TimeOf(row, "Overall(us)", osu.OverallTime), osu.TimeOf(row, "Compute(us)", osu.ComputeTime))
		add(isFull, osu.TimeOf(row, "Coll. Init(us)", osu.InitTime), osu.TimeOf(row, "MPI_Test(us)", osu.TestTime), osu.TimeOf(row, "MPI_Wait(us)", osu.WaitTime))
		add(true, osu.TimeOf(row, "Pure Comm.(us)", bench.Time))
		add(spread, osu.Microseconds("Min Comm.(us)", ranks.Min), osu.Microseconds("Max Comm.(us)", ranks.Max))
		add(true, osu.Figure("Overlap(%)", row.Metrics[osu.Overlap.Name].Value))
	case t.class == oneSided:
		add(true, osu.TimeOf(row, "Latency (us)", bench.Time))
	default:
		if t.class != twoSided {
			tail = measure.SlowestTime
		}
		add(true, osu.TimeOf(row, "Avg Latency(us)", bench.Time))
		add(spread, osu.Microseconds("Min Latency(us)", ranks.Min), osu.Microseconds("Max Latency(us)", ranks.Max))
		add(isFull, osu.Iterations(row.Info[commsweep.InfoIterations].Int()))
	}
	verdict := osu.Validation(row.Valid)
	if layout == osu.Layout && t.class == oneSided && (t.sums || t.atomic) {
		verdict.Text = map[bool]string{true: "passed", false: "failed"}[row.Valid] // OSU's words in these
	}
	add(row.Params[validation.Name].Bool(), verdict)
	add(true, osu.TailColumns(row.Params, row.Metrics[tail.Name])...)
	carried, derived := row.Info[infoTransmitted]
	add(derived, osu.Transmitted(carried.Int()))
	return columns
}
