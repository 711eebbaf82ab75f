package spatter

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gobench/internal/bench"
	"gobench/internal/gpu"
	"gobench/internal/job"
	"gobench/internal/likwid"
	"gobench/internal/record"
	"gobench/kernels"
	"gobench/kernels/sparse"
)

func init() {
	addBackend(&backend{names: []string{"serial"}, title: "Serial", check: checkCPU, open: openCPU(bench.Unthreaded)})
	addBackend(&backend{names: []string{"openmp", "threads"}, title: "OpenMP", check: checkCPU, open: openCPU(bench.PerCore)})
}

// loopOf is a variable so that tests can put a faulty kernel in.
var loopOf = sparse.Copy.Loop

// contestMoves bounds the elements that a variant moves in one trial.
const contestMoves = 1 << 26

func checkCPU(a bench.Args) error {
	if a.Text(bench.ISA) == string(kernels.Go) && a.Text(access) == "hw" {
		return errors.New("--isa go has no gather or scatter instructions")
	}
	return gpu.CheckFlags(a, false)
}

// cpu runs configurations on pinned threads, each of which takes one stretch of the iterations.
type cpu struct {
	r    *bench.Run
	team *bench.Placement
	isas []kernels.ISA
	*arrays
	variant kernels.Indexed
	pass    func()
}

func openCPU(threading bench.Threading) func(*bench.Run, []*config) (engine, error) {
	return func(r *bench.Run, configs []*config) (engine, error) {
		isas, err := r.ISAs()
		if err != nil {
			return nil, err
		}
		if r.Text(access) == "scalar" && isas[0] == kernels.AVX512 {
			isas = append(isas, kernels.AVX2) // AVX-512 adds nothing to scalar accesses
		}
		team, err := r.Place(threading)
		if err != nil {
			return nil, err
		}
		e := &cpu{r: r, team: team, isas: isas}
		if err := e.reserve(configs); err != nil {
			e.close()
			return nil, err
		}
		for _, p := range []*bench.Param{workSize, sharedMemory, operation} {
			if r.Given(p) {
				r.Notef("--%s has no effect on a CPU", bench.Flag(p.Name))
			}
		}
		if threading == bench.Unthreaded && r.Int(threads) > 1 {
			r.Warnf("--backend serial runs one thread; for %d, use --backend openmp", r.Int(threads))
		}
		return e, nil
	}
}

// reserve holds the largest configuration against the memory.
func (e *cpu) reserve(configs []*config) error {
	largest, most := configs[0], int64(0)
	for _, c := range configs {
		if bytes := e.layOut(c).bytes; bytes > most {
			largest, most = c, bytes
		}
	}
	// Ranks may differ in their threads, and so in which is largest.
	origin := job.Share(e.r.Group, largest.Origin)
	if err := e.r.Reserve(most, smaller); err != nil {
		return fmt.Errorf("%s%w", origin, err)
	}
	return nil
}

func (e *cpu) layOut(c *config) layout {
	// Where each iteration has its own row, threads share nothing in one buffer either.
	return layOut(c, e.team.Size(), e.r.On(denseShared) || c.rows() == c.Count)
}

func (e *cpu) load(c *config) (err error) {
	e.free()
	if e.arrays, err = allocate(e.r, e.team, c, e.layOut(c)); err == nil && c.tracing {
		e.pass = e.passOf(e.variant, c.Count)
	}
	return err
}

// passOf returns a function that runs the first `most` iterations of each worker. It does not allocate.
func (e *cpu) passOf(v kernels.Indexed, most int64) func() {
	loops := make([]func(), len(e.spans))
	e.team.Do(func(worker int) { // each goes through the whole pattern
		s := e.spans[worker]
		loops[worker] = loopOf(e.copies[worker], v, s.from, min(s.to, s.from+most))
	})
	work := func(worker int) { loops[worker]() }
	return func() { e.team.Do(work) }
}

// allowed lists the variants that the flags leave open.
func (e *cpu) allowed() []kernels.Indexed {
	open := slices.DeleteFunc(e.copies[0].Variants(), func(v kernels.Indexed) bool {
		atomic := e.copies[0].Atomic // which only the reference can be, whatever --isa says
		return !atomic && !slices.Contains(e.isas, v.ISA) || e.r.Text(access) == map[bool]string{true: "scalar", false: "hw"}[v.Hardware]
	})
	if last := len(open) - 1; last > 0 && open[last].ISA == kernels.Go {
		return open[:last] // never the fastest
	}
	return open
}

func (e *cpu) tune() (skipped string, err error) {
	open := e.allowed()
	if e.r.Any(len(open) == 0) {
		if e.copies[0].Atomic {
			return fmt.Sprintf("%sthere is no atomic %s with --variant hw, since atomic stores are scalar", e.c.Origin, e.c.Kernel), nil
		}
		return fmt.Sprintf("%sthere is no %s with --variant %s and --isa %s on this processor", e.c.Origin, e.c.Kernel, e.r.Text(access), e.r.Text(bench.ISA)), nil
	}
	passes := make([]func(), len(open))
	for i, v := range open {
		passes[i] = e.passOf(v, max(1, contestMoves/e.c.length()))
	}
	e.variant = open[e.r.Fastest(len(open), func(candidate int) { passes[candidate]() })]
	e.pass = e.passOf(e.variant, e.c.Count)
	e.blank()
	return "", nil
}

func (e *cpu) mark() *likwid.Region {
	return likwid.Start(e.r, e.team.Team, fmt.Sprintf("spatter_%d_%s", e.c.ID, e.c.Kernel))
}

func (e *cpu) run() (float64, error) {
	start := bench.Now()
	e.pass()
	return (bench.Now() - start).Seconds(), nil
}

func (e *cpu) describe(res *record.Result) {
	name := e.variant.String()
	if e.copies[0].Atomic {
		name = string(e.variant.ISA) + "-atomic"
	}
	res.Variant = e.r.ByType(name)
	res.Info["threads"], res.Info["array_bytes"] = record.Int(e.threads()), record.Int(e.bytes)
	res.Info["huge_page_bytes"] = record.Int(e.r.CountHugePages())
	if e.bytes < e.team.CacheShare {
		res.Warnings = append(res.Warnings, "the arrays of a configuration fit in cache; for the bandwidth of memory, raise its count")
	}
	if t := res.Metrics[bench.Time.Name]; e.r.Rank == 0 && t.Min < 100*bench.ClockTick().Seconds() {
		res.Warnings = append(res.Warnings, "a run takes under 100 ticks of the clock; raise the count")
	}
}

func (e *cpu) verify() error {
	errs := make([]error, len(e.spans))
	e.team.Do(func(worker int) { errs[worker] = e.check(worker) })
	return cmp.Or(errs...)
}

func (e *cpu) threads() int { return e.team.Size() }

func (e *cpu) close() {
	e.free()
	e.team.Stop()
}
