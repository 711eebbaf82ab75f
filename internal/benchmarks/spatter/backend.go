package spatter

import (
	"slices"

	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/measure/likwid"
	"gobench/internal/results/record"
)

// backend is a value of --backend.
type backend struct {
	names []string
	title string // for the banner
	// params are those that only this back end reads.
	params []*bench.Param
	// check, if set, refuses flags that it cannot honour.
	check func(bench.Args) error
	// banner, if set, adds lines from the first result's Info.
	banner func(s *bench.Sheet, first *record.Result)
	// open refuses, before anything runs, a configuration that would not fit. It is collective.
	open func(r *measure.Run, configs []*config) (engine, error)
}

// engine runs one configuration at a time. Each is taken through load, tune, run (many times), forget, run
// (many times, each between clearProbes and checkProbes), verify and describe; then its traced form
// through load, run and verify.
type engine interface {
	// load frees the last configuration's buffers, fills this one's source and zeroes its destination.
	// It is collective.
	load(c *config) error
	// tune picks the code that run uses until the next tune, and leaves the destination zero. It returns
	// a reason if the configuration cannot be run as asked. It is collective.
	tune() (skipped string, err error)
	// run makes one pass and returns its seconds.
	run() (float64, error)
	// forget removes what the runs so far have stored, so that verify sees only the later ones.
	forget()
	// clearProbes zeroes a few elements that every run stores, and checkProbes wants them stored again.
	clearProbes()
	checkProbes() error
	// verify checks what the passes since load have left.
	verify() error
	// describe sets the result's Variant and adds to its Info and Warnings. On rank 0 the Metrics are
	// there. It is collective.
	describe(res *record.Result)
	// threads is the number that -v2 shows.
	threads() int
	close()
}

// marker is an engine whose timed runs LIKWID can count.
type marker interface{ mark() *likwid.Region }

var backends = map[string]*backend{}

// addBackend is called from init functions.
func addBackend(b *backend) {
	for _, name := range b.names {
		backends[name] = b
	}
	backendName.Choices = append(backendName.Choices, b.names...)
	slices.Sort(backendName.Choices)
	benchmark.Params = append(benchmark.Params, b.params...)
}
