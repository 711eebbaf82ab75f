package cudacopy

import (
	"fmt"
	"maps"
	"slices"
	"unsafe"

	"gobench/cuda"
	"gobench/internal/bench"
	"gobench/internal/gpu"
	"gobench/internal/job"
	"gobench/internal/memory"
	"gobench/internal/number"
	"gobench/internal/record"
	"gobench/internal/team"
)

const (
	lessMemory = "lower --size"
	warmups    = 2
)

// buffers are the ends of a rank's copies.
type buffers struct {
	*gpu.Device
	run      *bench.Run
	checkers *team.Team
	bytes    int64
	host     []uint64
	device   []cuda.Pointer // the second is for a copy within the device
}

func run(r *bench.Run) error {
	d, err := gpu.Open(r)
	if err != nil {
		return err
	}
	defer d.Release()
	p, err := r.Place(bench.Unthreaded)
	if err != nil {
		return err
	}
	defer p.Stop()
	cases := []string{toDevice, toHost, within}
	if r.Text(direction) != "all" {
		cases = []string{r.Text(direction)}
	}
	b := &buffers{Device: d, run: r, checkers: p.Team, bytes: r.Int(size)}
	if !r.Given(size) {
		b.bytes = max(8, min(d.BeyondCache(), d.Room()/5*2)&^7)
	}

	r.Phase("allocating the buffers")
	sizes := []int64{b.bytes}
	if slices.Contains(cases, within) {
		sizes = append(sizes, b.bytes)
	}
	b.device, err = d.Take(lessMemory, sizes...)
	if err := r.Agree(err); err != nil {
		return err
	}
	if cases[0] != within {
		block, err := r.Alloc(b.bytes, lessMemory)
		if err != nil {
			return err
		}
		defer block.Free()
		b.host = memory.View[uint64](block, 0, int(b.bytes/8))
		clear(b.host) // the first touch places the pages
		r.CountHugePages()
		if !b.pageable() {
			if err = d.Lock(block.Bytes); err == nil {
				defer func() { r.Must(d.Unlock(block.Bytes)) }()
			}
		}
		if err := r.Agree(err); err != nil {
			return err
		}
	}
	for _, name := range cases {
		b.measure(name)
	}
	return nil
}

func (b *buffers) pageable() bool { return b.run.Text(hostMemory) == "pageable" }

// prepare fills the source of a copy. It returns the copy, how to wipe its target and how to check it.
func (b *buffers) prepare(name string) (work cuda.Work, wipe func(), check func() error) {
	words, target := b.bytes/8, b.device[0]
	values := gpu.Distinct(len(direction.Choices)*b.run.Rank + slices.Index(direction.Choices, name))
	host := cuda.Pointer(uintptr(unsafe.Pointer(unsafe.SliceData(b.host))))
	switch name {
	case toHost:
		b.Fill(b.device[0], words, values)
		return cuda.Copy(host, b.device[0], b.bytes, b.pageable()), func() { clear(b.host) }, func() error { return values.Check(0, b.host) }
	case toDevice:
		for k := range b.host {
			b.host[k] = values.At(uint64(k))
		}
		work = cuda.Copy(target, host, b.bytes, b.pageable())
	default:
		b.Fill(b.device[1], words, values)
		work = cuda.Copy(target, b.device[1], b.bytes, false)
	}
	return work, func() { b.Fill(target, words, gpu.Values{}) },
		func() error { return gpu.Verify(b.Device, b.checkers, target, words, values.Check) }
}

func (b *buffers) measure(name string) {
	r := b.run
	r.Phase("warming up")
	work, wipe, check := b.prepare(name)
	for range warmups {
		b.Do(work)
	}
	wipe() // so that the check vouches for the timed copies
	times := make([]float64, r.Int(ntest))
	r.Timing("timing the copies")
	for i := range times {
		r.Barrier()
		times[i] = b.Clocked(work)
	}
	r.Phase("checking the copies")
	wrong := r.Agree(check())

	counted := float64(b.bytes)
	if name == within {
		counted *= 2
	}
	rates := slices.Concat(r.GatherFloats([]float64{counted / slices.Min(times)})...)
	r.Reduce(times, job.Max)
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
		if least := bench.CacheMultiple * b.L2; b.bytes < least {
			res.Warnings = append(res.Warnings, fmt.Sprintf("a copy within the device may fit in its cache; for memory bandwidth, use a --size of %s or more", number.FormatSize(least)))
		}
	}
	if slices.Min(times) < 100*gpu.EventTick {
		res.Warnings = append(res.Warnings, "a copy takes under 100 ticks of the device's clock, so its rate shows latency more than bandwidth")
	}
	r.Emit(res)
}
