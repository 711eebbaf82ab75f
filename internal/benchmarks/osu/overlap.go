package osu

import "gobench/internal/bench"

// The metrics of an operation that runs beside a computation: its whole time, its phases, and the share of
// its time alone that the computation hides.
var (
	OverallTime = bench.Metric{Name: "overall_time", Unit: "s", Better: bench.Lower}
	InitTime    = bench.Metric{Name: "init_time", Unit: "s", Better: bench.Lower}
	ComputeTime = bench.Metric{Name: "compute_time", Unit: "s"}
	TestTime    = bench.Metric{Name: "test_time", Unit: "s", Better: bench.Lower}
	WaitTime    = bench.Metric{Name: "wait_time", Unit: "s", Better: bench.Lower}
	Overlap     = bench.Metric{Name: "overlap", Unit: "%", Better: bench.Higher}
)

// OverlapLegend stands under the title of a table of those.
const OverlapLegend = "# Overall = Coll. Init + Compute + MPI_Test + MPI_Wait\n\n"
