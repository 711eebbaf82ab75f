package spatter

import (
	"cmp"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"

	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/measure/likwid"
	"gobench/internal/measure/timed"
	"gobench/internal/platform/job"
	"gobench/internal/results/record"
	"gobench/internal/results/stats"
)

const warmRuns = 10

func run(r *measure.Run) error {
	configs, err := plan(r)
	if err != nil {
		return err
	}
	e, err := backends[backendName.Get(r)].open(r, configs)
	if err != nil {
		return err
	}
	defer e.close()
	preamble := describeAll(r, configs, e.threads())
	for _, c := range configs {
		res, err := runConfig(r, e, c)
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

// plan has rank 0 read and validate every configuration, and gives them to all.
func plan(r *measure.Run) ([]*config, error) {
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
		if err = p.add(fromFlags(r.Args)); err == nil {
			err = p.finish()
		}
	}
	if err := r.All.Agree(err); err != nil {
		return nil, err
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if flag := keys[key]; p.inherited != nil && r.Given(flag) && !p.inherited[flag] {
			r.Notef("--%s has no effect, since every entry of %s sets its own", bench.Flag(flag.Name), file.Get(r))
		}
	}
	configs := job.FromRankZero(r.All.Group, p.configs)
	for _, c := range configs {
		c.rank = r.Rank
	}
	debug.FreeOSMemory() // what the reading left behind must not count against the arrays
	return configs, nil
}

// measure times and checks one configuration.
func runConfig(r *measure.Run, e engine, c *config) (res record.Result, err error) {
	res = record.Result{Case: c.Kernel, Params: c.params(), Info: record.Values{}}
	r.Phase("filling the arrays")
	if err := e.load(c); err != nil {
		return res, err
	}
	r.Timing("trying the kernel's variants")
	if res.Skipped, err = e.tune(); err != nil || res.Skipped != "" {
		return res, err
	}
	r.Timing("timing the kernel")
	for range warmRuns {
		runTogether(r, e)
	}
	e.forget()
	var region *likwid.Region
	if m, ok := e.(marker); ok {
		region = m.mark()
	}
	times, missed := timeRuns(r, e, c.Runs)
	region.Stop()
	r.Phase("checking the results")
	wrong := cmp.Or(e.verify(), missed)
	res.Info["bytes"], res.Info["pattern_length"] = record.Int(c.bytes()), record.Int(c.length())
	if c.Folded > 0 {
		res.Info["folded_indices"] = record.Int(c.Folded)
	}
	res.Metrics, res.Warnings = metrics(r, float64(c.bytes()), times)
	e.describe(&res)
	if err := e.load(c.traced()); err != nil {
		return res, err
	}
	runTogether(r, e)
	if wrong = r.All.Agree(cmp.Or(wrong, e.verify())); wrong != nil {
		res.Error = wrong.Error()
	}
	res.Valid = wrong == nil
	return res, nil
}

// runTogether makes a run that all ranks begin together, and returns its seconds.
func runTogether(r *measure.Run, e engine) float64 {
	r.All.Barrier()
	seconds, err := e.run()
	r.Must(err)
	r.Progress()
	return seconds
}

// timeRuns returns the seconds of n runs. The best one counts, so each must show that it did its work.
func timeRuns(r *measure.Run, e engine, n int64) (times []float64, wrong error) {
	times = slices.Repeat([]float64{0}, int(n))
	for i := range times {
		e.clearProbes()
		times[i] = runTogether(r, e)
		if err := e.checkProbes(); err != nil && wrong == nil {
			wrong = fmt.Errorf("%w in timed run %d", err, i+1)
		}
	}
	return times, wrong
}

// params are those that the kernel reads, as they were in the end.
func (c *config) params() record.Values {
	v := record.Values{
		"config": record.Int(c.ID), kernelName.Name: record.Text(c.Kernel), workSize.Name: record.Int(c.WorkSize),
		count.Name: record.Int(c.Count), wrap.Name: record.Int(c.Wrap), runs.Name: record.Int(c.Runs),
		boundary.Name: record.Int(c.Boundary), atomicWrites.Name: record.Bool(c.Atomic),
	}
	for slot, label := range c.Labels {
		if v[deltaParams[slot].Name] = record.Int(c.Deltas[slot]); label != "" {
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

// metrics follow Spatter: the best run is that with the least time summed over the ranks, and its
// bandwidth is the sum of their own. They are nil off rank 0.
func metrics(r *measure.Run, bytes float64, own []float64) (_ map[string]record.Metric, warnings []string) {
	ranks := float64(r.Size)
	mean, speed := make([]float64, len(own)), make([]float64, len(own))
	for i, t := range own {
		mean[i], speed[i] = t/ranks, 1/t
	}
	r.All.Reduce(mean, job.Sum)
	r.All.Reduce(speed, job.Sum)
	best := job.FromRankZero(r.All.Group, slices.Index(mean, slices.Min(mean)))
	times := slices.Concat(r.All.GatherFloats(own[best : best+1])...)
	if r.Rank != 0 {
		return nil, nil
	}
	harmonic, rates := make([]float64, len(own)), make([]float64, r.Size)
	for i, s := range speed {
		harmonic[i] = ranks / s
	}
	for rank, t := range times {
		rates[rank] = bytes / t
	}
	bandwidth, time := bench.Bandwidth.Rate(bytes*ranks, harmonic, bench.Best), bench.Time.Of(mean, bench.Best)
	bandwidth.Value = bytes * ranks / harmonic[best]
	bandwidth.Ranks, time.Ranks = bench.Bandwidth.AcrossRanks(rates), bench.Time.AcrossRanks(times)
	return map[string]record.Metric{bench.Bandwidth.Name: bandwidth, bench.Time.Name: time}, timed.Noise(stats.Sort(mean))
}
