// Package doctor describes the machine, the libraries and the ranks' places, as a run would find them.
package doctor

import (
	"cmp"
	"strings"

	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/measure/gpu"
	"gobench/internal/platform/job"
	"gobench/internal/platform/machine"
	"gobench/internal/results/record"
	"gobench/kernels"
)

// Benchmarks returns doctor.
func Benchmarks() []*measure.Benchmark {
	// If the job cannot start, rank 0 still describes the machine, and then gives that error.
	var joinError error
	return []*measure.Benchmark{{
		Declaration: bench.Declaration{
			Name: "doctor", Summary: "Describe the machine, the libraries, the GPUs and, under a launcher, each rank's place", Tool: true,
			Params: bench.List(measure.Threads, measure.Pin),
			Table:  bench.Table{Head: printNodes, Row: printFinding, Foot: printRanks},
		},
		Join: func(s job.Site, _ []bench.Args) (job.Job, error) {
			j, err := job.JoinMPIIfLaunched(s)
			if err != nil && s.Launcher.Rank == 0 {
				j, joinError, err = job.Lone{}, err, nil
			}
			return j, err
		},
		Run:            func(r *measure.Run) error { return run(r, joinError) },
		AddToInventory: gpu.AddToInventory,
	}}
}

// The cases of doctor's results. Each says what it found in its Info.
const (
	kernelsCase = "kernels"
	clockCase   = "clock"
	memoryCase  = "memory"
	libraryCase = "library"
	gpuCase     = "gpu"
)

func run(r *measure.Run, joinError error) error {
	p, err := r.All.Place(measure.PerCore)
	if err != nil {
		return err
	}
	defer p.Stop()
	if r.Rank != 0 {
		return nil
	}
	found := func(what string, info record.Values) { r.Emit(record.Result{Case: what, Valid: true, Info: info}) }

	var isas []string
	for _, isa := range kernels.Supported() {
		isas = append(isas, string(isa))
	}
	found(kernelsCase, record.Values{"isa": record.Text(strings.Join(isas, " "))})
	found(clockCase, record.Values{"tick": record.Float(measure.ClockTick().Seconds())})
	for _, pool := range machine.Here().Pools() {
		found(memoryCase, record.Values{"pool": record.Text(pool.Name), "free": record.Int(pool.Free)})
	}
	for _, rt := range job.Runtimes {
		found(libraryCase, library(r, rt))
	}
	devices, wrong := gpus(r, p)
	for _, info := range devices {
		found(gpuCase, info)
	}
	return cmp.Or(joinError, wrong)
}

// library describes the library that is running the job, or the one that would be loaded.
func library(r *measure.Run, rt *job.Runtime) record.Values {
	lib, err := r.All.Job.Describe(), error(nil)
	if lib.Runtime != rt.Name {
		lib, err = rt.Probe(r.Site)
	}
	if err != nil {
		return record.Values{"name": record.Text(rt.Title), "problem": record.Text(err.Error())}
	}
	return record.Values{
		"name": record.Text(rt.Title), "version": record.Text(lib.Library), "abi": record.Text(lib.ABI),
		"path": record.Text(cmp.Or(lib.Path, "linked in")), "found_by": record.Text(lib.FoundBy),
	}
}
