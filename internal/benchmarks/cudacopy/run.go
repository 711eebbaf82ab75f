package cudacopy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/measure/gpu"
	"gobench/internal/platform/job"
	"gobench/internal/platform/memory"
	"gobench/internal/platform/team"
	"gobench/internal/results/record"
)

const (
	lessMemory = "lower --size"
	warmups    = 2
)

// buffers are the ends of a rank's copies.
type buffers struct {
	*gpu.Device
	run      *measure.Run
	checkers *team.Team
	bytes    int64
	host     []uint64
	device   []gpu.Pointer // the second is for a copy within the device
}

func run(r *measure.Run) error {
	d, err := gpu.Open(r)
	if err != nil {
		return err
	}
	defer d.Release()
	p, err := r.All.Place(measure.Unthreaded)
	if err != nil {
		return err
	}
	defer p.Stop()
	cases := []string{toDevice, toHost, within}
	if direction.Get(r) != "all" {
		cases = []string{direction.Get(r)}
	}
	b := &buffers{Device: d, run: r, checkers: p.Team, bytes: size.Get(r)}
	if !r.Given(size) {
		b.bytes = max(8, min(d.BeyondCache(), d.Room()/5*2)&^7)
	}

	r.Phase("allocating the buffers")
	sizes := []int64{b.bytes}
	if slices.Contains(cases, within) {
		sizes = append(sizes, b.bytes)
	}
	b.device, err = d.Take(lessMemory, sizes...)
	if err := r.All.Agree(err); err != nil {
		return err
	}
	if cases[0] != within {
		block, err := r.All.Alloc(b.bytes, lessMemory)
		if err != nil {
			return err
		}
		defer block.Free()
		b.host = memory.View[uint64](block, 0, int(b.bytes/8))
		r.All.PlacePages(p, block, measure.Every(0))
		r.All.CountHugePages()
		if !b.pageable() {
			if err = d.Lock(block.Bytes); err == nil {
				defer func() { r.Must(d.Unlock(block.Bytes)) }()
			}
		}
		if err := r.All.Agree(err); err != nil {
			return err
		}
	}
	for _, name := range cases {
		b.measure(name)
	}
	return nil
}

func (b *buffers) pageable() bool { return hostMemory.Get(b.run) == "pageable" }

// prepare fills the source of a copy.
func (b *buffers) prepare(name string) gpu.Copy {
	c := gpu.Copy{
		Words: b.bytes / 8, Pageable: name != within && b.pageable(),
		Values: gpu.Distinct(len(direction.Choices)*b.run.Rank + slices.Index(direction.Choices, name)),
	}
	switch name {
	case toDevice:
		c.To.Array, c.From.Host = b.device[0], b.host
		for k := range b.host {
			b.host[k] = c.Values.At(uint64(k))
		}
		return c
	case toHost:
		c.To.Host, c.From.Array = b.host, b.device[0]
	default:
		c.To.Array, c.From.Array = b.device[0], b.device[1]
	}
	b.Fill(c.From.Array, c.Words, c.Values)
	return c
}

// wipe clears the destination, so that the check sees only what the timed copies delivered.
func (b *buffers) wipe(c gpu.Copy) {
	if c.To.Host != nil {
		clear(c.To.Host)
	} else {
		b.Fill(c.To.Array, c.Words, gpu.Values{})
	}
}

func (b *buffers) check(c gpu.Copy) error {
	if c.To.Host != nil {
		return c.Values.Check(0, c.To.Host)
	}
	return gpu.Verify(b.Device, b.checkers, c.To.Array, c.Words, c.Values.Check)
}

func (b *buffers) measure(name string) {
	r := b.run
	r.Phase("warming up")
	c := b.prepare(name)
	for range warmups {
		b.Do(c.Work())
	}
	b.wipe(c)
	times := make([]float64, ntest.Get(r))
	r.Timing("timing the copies")
	missed := b.TimeCopies(c, times, r.All.Barrier)
	r.Phase("checking the copies")
	wrong := r.All.Agree(cmp.Or(b.check(c), missed))

	counted := float64(b.bytes)
	if name == within {
		counted *= 2
	}
	rates := slices.Concat(r.All.GatherFloats([]float64{counted / slices.Min(times)})...)
	r.All.Reduce(times, job.Max)
	bandwidth := bench.Bandwidth.Rate(counted*float64(r.Size), times, bench.Best)
	bandwidth.Ranks = bench.Bandwidth.AcrossRanks(rates)
	res := record.Result{
		Case: name, Variant: gpu.CUDA, Params: record.Values{size.Name: record.Int(b.bytes)}, Valid: wrong == nil, Info: maps.Clone(b.Info),
		Metrics: map[string]record.Metric{bench.Bandwidth.Name: bandwidth, bench.Time.Name: bench.Time.Of(times, bench.Best)},
	}
	if wrong != nil {
		res.Error = name + ": " + wrong.Error()
	}
	if name == within { // the others are bound by the link, not by the memory
		res.Info = b.Reached(bandwidth.Value)
		if least := measure.CacheMultiple * b.L2; b.bytes < least {
			res.Warnings = append(res.Warnings, fmt.Sprintf("a copy within the device may fit in its cache; for memory bandwidth, use a --size of %s or more", number.FormatSize(least)))
		}
	}
	if slices.Min(times) < 100*gpu.EventTick {
		res.Warnings = append(res.Warnings, "a copy takes under 100 ticks of the device's clock, so its rate shows latency more than bandwidth")
	}
	r.Emit(res)
}
