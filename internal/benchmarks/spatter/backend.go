package spatter

import (
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/measure/gpu"
	"gobench/internal/results/record"
)

// backend is a value of --backend.
type backend struct {
	title string // for the banner
	// check refuses flags that it cannot honour.
	check func(bench.Args) error
	// banner, if set, adds lines from the first result's Info.
	banner func(s *bench.Sheet, first *record.Result)
	// open refuses, before anything runs, a configuration that would not fit. All ranks call it together.
	open func(r *measure.Run, configs []*config) (engine, error)
}

// engine runs one configuration at a time. Each is taken through load, tune, series and describeJob; then its
// traced form through load and series. All ranks call load, tune and describeJob together.
type engine interface {
	// load frees the last configuration's buffers, fills this one's source and zeroes its destination.
	load(c *config) error
	// tune picks the code to run until the next tune, and leaves the destination zero. It returns
	// a reason if the configuration cannot be run as asked.
	tune() (skipped string)
	// series returns the runs and their checks, with the threads that make them unless a GPU does. The best run counts,
	// so each must show that it did its work: a few elements that it stores are zeroed before it.
	series() (measure.Series, *measure.Placement)
	// describeJob sets the result's Variant and adds to its Info and Warnings.
	describeJob(res *record.Result)
	// threads is the number that -v2 shows.
	threads() int
	close()
}

var threaded = &backend{title: "OpenMP", check: checkCPU, open: openCPU(measure.PerCore)}

var backends = map[string]*backend{
	"serial": {title: "Serial", check: checkCPU, open: openCPU(measure.Unthreaded)},
	"openmp": threaded, "threads": threaded, "cpu": threaded,
	gpu.CUDA: {title: "CUDA", check: checkGPU, banner: printGPU, open: openGPU},
}
