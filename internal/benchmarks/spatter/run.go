package spatter

import (
	"fmt"
	"maps"
	"runtime/debug"

	"gobench/internal/measure"
	"gobench/internal/measure/gpu"
	"gobench/internal/platform/job"
	"gobench/internal/results/record"
)

const warmRuns = 10

// engine runs one configuration at a time, on the CPU or on a GPU. Each is taken through loadAll, tuneAll, series and
// describeAll; then its traced form through loadAll and series. All ranks call the methods named All together.
type engine interface {
	// loadAll frees the last configuration's buffers, fills this one's source and zeroes its destination.
	loadAll(c *config) error
	// tuneAll picks the code to run from now on, and leaves the destination zero. It returns
	// a reason if the configuration cannot be run as asked.
	tuneAll() (skipped string)
	// series returns the runs and their checks. The best run counts, so each must show that it did its
	// work: a few elements that it stores are zeroed before it.
	series() measure.Series
	// describeAll sets the result's Variant and adds to its Info and Warnings.
	describeAll(res *record.Result)
	// workers are the threads that make the runs, or nil if a GPU does.
	workers() *measure.Placement
	close()
}

func run(r *measure.Run) error {
	configs, err := readConfigsAll(r)
	if err != nil {
		return err
	}
	open := openCPUAll
	if backendName.Get(r) == gpu.CUDA {
		open = openGPUAll
	}
	e, err := open(r, configs)
	if err != nil {
		return err
	}
	defer e.close()
	preamble := listConfigs(r, configs, e.workers())
	for i := range r.Steps(len(configs), "configuration") {
		res, err := runConfigAll(r, e, configs[i])
		if err != nil {
			return err
		}
		// The table's head sees only the first result that has figures.
		if res.Skipped == "" {
			maps.Copy(res.Info, preamble)
			preamble = nil
		}
		r.Emit(res)
	}
	return nil
}

// readConfigsAll has rank 0 read and validate every configuration, and gives them to all.
func readConfigsAll(r *measure.Run) ([]*config, error) {
	r.Phase("reading the configurations")
	room, err := r.All.Room()
	if err != nil {
		return nil, err
	}
	p := planner{ranks: r.Size, compress: compress.Get(r), room: room, warn: r.Warnf}
	switch {
	case r.Rank != 0:
	case file.Get(r) != "":
		err = p.readFile(file.Get(r), fromFlags(r.Args))
	default:
		err = p.add(fromFlags(r.Args))
		if err == nil {
			err = p.finish()
		}
	}
	if err := r.All.Agree(err); err != nil {
		return nil, err
	}
	for _, flag := range p.unusedFlags(r.Args) {
		r.Notef("--%s has no effect, since every entry of %s sets its own", flag, file.Get(r))
	}
	configs := job.FromRankZero(r.All.Group, p.configs)
	for _, c := range configs {
		c.rank = r.Rank
	}
	debug.FreeOSMemory() // what the reading left behind must not count against the arrays
	return configs, nil
}

// runConfigAll times and checks one configuration.
func runConfigAll(r *measure.Run, e engine, c *config) (res record.Result, err error) {
	res = record.Result{Case: c.Kernel, Params: c.params(), Info: record.Values{}}
	r.Phase("filling the arrays")
	if err := e.loadAll(c); err != nil {
		return res, err
	}
	r.Timing("trying the kernel's variants")
	res.Skipped = e.tuneAll()
	if res.Skipped != "" {
		return res, nil
	}
	series := e.series()
	series.Name, series.Bytes, series.Batch = fmt.Sprintf("spatter_%d_%s", c.ID, c.Kernel), float64(c.bytes()), 1
	res = r.All.MeasureInTurns(measure.Plan{
		Threads: e.workers(), Rule: measure.MeanOfRanks, WarmupSamples: warmRuns, Count: int(c.Runs), Advice: "raise the count",
	}, series)[0]
	res.Case, res.Params = c.Kernel, c.params()
	res.Info["bytes"], res.Info["pattern_length"] = record.Int(c.bytes()), record.Int(c.length())
	if c.Folded > 0 {
		res.Info["folded_indices"] = record.Int(c.Folded)
	}
	e.describeAll(&res)

	r.Phase("checking the results")
	if err := e.loadAll(c.traced()); err != nil {
		return res, err
	}
	if res.Valid {
		traced := e.series()
		traced.RunOnce()
		measure.SetVerdict(&res, r.All.Agree(traced.Check(1)))
	}
	return res, nil
}

// params are those that the kernel reads, as they were in the end.
func (c *config) params() record.Values {
	v := record.Values{
		"config": record.Int(c.ID), kernelName.Name: record.Text(c.Kernel), workSize.Name: record.Int(c.WorkSize),
		count.Name: record.Int(c.Count), wrap.Name: record.Int(c.Wrap), runs.Name: record.Int(c.Runs),
		boundary.Name: record.Int(c.Boundary), atomicWrites.Name: record.Bool(c.Atomic),
	}
	for slot, label := range c.Labels {
		v[deltaParams[slot].Name] = record.Int(c.Deltas[slot])
		if label != "" {
			v[patternParams[slot].Name] = record.Text(label)
		}
	}
	if c.PatternSize > 0 {
		v[patternSize.Name] = record.Int(c.PatternSize)
	}
	if c.Name != "" {
		v[configName.Name] = record.Text(c.Name)
	}
	if c.Seed != noSeed {
		v[seed.Name] = record.Int(c.Seed)
	}
	return v
}
