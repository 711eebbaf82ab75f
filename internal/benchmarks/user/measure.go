package user

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/results/record"
)

var sharedParams = bench.List(measure.NTest, measure.TWarm, measure.Serial.Param(), measure.Pin, measure.MemNode)

// Benchmarks returns the stand-in for users' kernels.
func Benchmarks() []*measure.Benchmark {
	return []*measure.Benchmark{{
		Declaration: bench.Declaration{
			Name: bench.UserKernel, Summary: "A kernel of your own, in C; see gobench kernel --help",
			Params: sharedParams, Metrics: []bench.Metric{bench.Bandwidth, bench.Flops, bench.Time},
			Table: measure.KernelTable,
		},
		Join: measure.MPIIfLaunched,
	}}
}

// benchmark declares a loaded kernel as user/NAME.
func (l *library) benchmark(name string) *measure.Benchmark {
	b := *measure.NewList(Benchmarks())[0]
	b.Name, b.Summary, b.Params = prefix+name, cmp.Or(l.summary, "A user's kernel"), slices.Concat(l.params, sharedParams)
	b.Run = func(r *measure.Run) error { return l.measure(r, name) }
	return &b
}

// taskSet is a rank's tasks.
type taskSet struct {
	fatal func(error)
	place *measure.Placement
	tasks []*task
}

// complaint returns the first thread's. A crash ends the job, since it may have damaged any memory.
func (c *taskSet) complaint() (err error) {
	for _, t := range c.tasks {
		if t.crashed() {
			c.fatal(t.complaint())
		}
		err = cmp.Or(err, t.complaint())
	}
	return err
}

func (c *taskSet) call(function int, count int64) error {
	c.place.Do(func(worker int) { c.tasks[worker].call(function, count) })
	return c.complaint()
}

// plan sums what the tasks need and do, and says where each one's memory begins.
func (c *taskSet) plan() (k measure.Series, offsets []int64, err error) {
	const page, mostBytes = 4096, 1 << 50
	if err := c.call(plan, 0); err != nil {
		return k, nil, fault.Usagef("the kernel refuses its parameters: %w", err)
	}
	offsets = []int64{0}
	for i, t := range c.tasks {
		memory, bytes, flops := t.planned()
		if !(memory >= 0 && bytes >= 0 && flops >= 0) || math.IsInf(bytes+flops, 0) {
			return k, nil, fault.Usagef("the kernel's plan gives %v bytes of memory, %v bytes moved and %v flops", memory, bytes, flops)
		}
		k.Bytes, k.Flops = k.Bytes+bytes, k.Flops+flops
		offsets = append(offsets, min(offsets[i]+(int64(min(memory, mostBytes))/page+1)*page, 1<<62))
	}
	return k, offsets, nil
}

func (l *library) measure(r *measure.Run, name string) error {
	p, err := r.All.Place(measure.Serial)
	if err != nil {
		return err
	}
	defer p.Stop()
	var values []float64
	for _, param := range l.params {
		values = append(values, r.Value(param).Float())
	}
	c := &taskSet{fatal: r.All.Fatal, place: p}
	for thread := range p.Size() {
		t := l.newTask(values, r.Rank, r.Size, thread, p.Size())
		defer t.free()
		c.tasks = append(c.tasks, t)
	}

	r.Phase("setting up " + name)
	k, offsets, err := c.plan()
	if err := r.All.Agree(err); err != nil {
		return err
	}
	block, err := r.All.Alloc(offsets[p.Size()], "lower the kernel's parameters")
	if err != nil {
		return err
	}
	defer block.Free()
	r.All.PlacePages(p, block, func(worker int) []int { return []int{int(offsets[worker])} })
	memory := 0.0
	for i, t := range c.tasks {
		t.give(&block.Bytes[offsets[i]])
		size, _, _ := t.planned()
		memory += size
	}
	if err := r.All.Agree(c.call(setup, 0)); err != nil {
		return fmt.Errorf("the kernel's setup failed: %w", err)
	}
	r.All.CountHugePages()

	var again error
	passes := p.Each(func(worker, passes int) { c.tasks[worker].call(run, int64(passes)) })
	k.Name = name
	k.Run = func(n int) {
		passes(n)
		_ = c.complaint() // run has none but a crash
	}
	k.Reset = func() { again = c.call(setup, 0) }
	k.Check = func(runs int64) error { return cmp.Or(again, c.call(check, runs)) }
	res := r.All.Measure(p, k)
	res.Info["bytes"] = record.Float(r.All.Combine(memory, job.Sum))
	maps.Copy(res.Info, l.build)
	r.Emit(res)
	return nil
}
