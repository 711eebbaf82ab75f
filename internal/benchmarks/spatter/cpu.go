package spatter

import (
	"fmt"

	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/platform/memory"
	"gobench/internal/results/record"
	"gobench/kernels"
	"gobench/kernels/sparse"
)

// loopOf is a variable so that tests can put a faulty kernel in.
var loopOf = sparse.Copy.Loop

// cpu runs configurations on pinned threads, each of which takes one stretch of the iterations.
type cpu struct {
	r    *measure.Run
	team *measure.Placement
	isas []kernels.ISA

	// These belong to the present configuration.
	layout
	c       *config
	block   *memory.Block
	copies  []sparse.Copy // by worker
	spans   []span
	variant sparse.Variant
	pass    func()
	passes  int // so far, of all variants
}

// openCPUAll starts the threads. It refuses, before anything runs, a configuration that would not fit the memory.
func openCPUAll(r *measure.Run, configs []*config) (engine, error) {
	isas, err := r.All.ISAs()
	if err != nil {
		return nil, err
	}
	if (access.Get(r) == "scalar" || access.Get(r) == "nt") && isas[0] == kernels.AVX512 {
		isas = append(isas, kernels.AVX2) // AVX-512 adds nothing to scalar accesses
	}
	threading := measure.PerCore
	if backendName.Get(r) == "serial" {
		threading = measure.Unthreaded
	}
	team, err := r.All.Place(threading)
	if err != nil {
		return nil, err
	}
	largest, most := configs[0], int64(0)
	for _, c := range configs {
		if bytes := layOut(c, team.Size(), denseShared.Get(r)).bytes; bytes > most {
			largest, most = c, bytes
		}
	}
	origin := job.FromRankZero(r.All.Group, largest.Origin) // ranks may differ in their threads, and so in which is largest
	if err := r.All.Reserve(most, smaller); err != nil {
		team.Stop()
		return nil, fmt.Errorf("%s%w", origin, err)
	}
	for _, p := range bench.List(workSize, sharedMemory, operation) {
		if r.Given(p) {
			r.Notef("--%s has no effect on a CPU", bench.Flag(p.Name))
		}
	}
	if threading == measure.Unthreaded && threads.Get(r) > 1 {
		r.Warnf("--backend serial runs one thread; for %d, use --backend openmp", threads.Get(r))
	}
	return &cpu{r: r, team: team, isas: isas}, nil
}

// passOf returns a function in which each worker runs one of the pieces that cut makes of its iterations:
// with each pass, the next. The function does not allocate.
func (e *cpu) passOf(v sparse.Variant, cut func(span) []span) func() {
	loops := make([][]func(), len(e.spans))
	e.team.Do(func(worker int) { // each goes through the whole pattern
		for _, s := range cut(e.spans[worker]) {
			loops[worker] = append(loops[worker], loopOf(e.copies[worker], v, s.from, s.to))
		}
	})
	work := func(worker int) { loops[worker][e.passes%len(loops[worker])]() }
	return func() {
		e.passes++
		e.team.Do(work)
	}
}

func whole(s span) []span { return []span{s} }

func (e *cpu) inCache() bool { return e.bytes < e.team.CacheShare }

func (e *cpu) tuneAll() (skipped string) {
	open, why := e.agreeOnVariants()
	if e.r.All.Any(len(open) == 0) {
		return e.c.Origin + why
	}
	e.variant = measure.PickInStages(e.r.All, open, func(v sparse.Variant) func() { return e.passOf(v, e.c.trials) }, e.stages()...)
	e.pass = e.passOf(e.variant, whole)
	e.blank()
	return ""
}

func (e *cpu) series() measure.Series {
	return measure.Series{
		Run:          func(int) { e.pass() },
		Reset:        e.forget,
		BeforeSample: e.clearProbes,
		CheckSample:  e.checkProbes,
		Check:        func(int64) error { return e.team.Try(e.check) },
	}
}

func (e *cpu) describeAll(res *record.Result) {
	name := e.variant.String()
	if e.c.atomic() {
		name = string(e.variant.ISA) + "-atomic"
	}
	res.Variant = e.r.All.ByType(name)
	res.Info[measure.Streams.Name] = record.Text(e.r.All.ByType(fmt.Sprint(e.variant.Streams)))
	e.r.All.NamePrefetch(res, e.variant.Prefetch)
	res.Info["threads"], res.Info["array_bytes"] = record.Int(e.team.Size()), record.Int(e.bytes)
	res.Info["huge_page_bytes"] = record.Int(e.r.All.CountHugePages())
	if e.inCache() {
		res.Warnings = append(res.Warnings, e.r.CacheWarningf("the arrays of a configuration fit in cache; for the bandwidth of memory, raise its count"))
	}
}

func (e *cpu) workers() *measure.Placement { return e.team }

func (e *cpu) close() {
	e.free()
	e.team.Stop()
}
