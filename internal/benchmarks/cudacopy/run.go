package cudacopy

import (
	"maps"
	"slices"

	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/measure/gpu"
	"gobench/internal/platform/memory"
	"gobench/internal/results/record"
)

const (
	lessMemory = "lower --size"
	warmups    = 2
)

// buffers are the ends of a rank's copies.
type buffers struct {
	*gpu.Device
	run    *measure.Run
	bytes  int64
	host   []uint64
	device []gpu.Pointer // the second is for a copy within the device
}

func run(r *measure.Run) error {
	d, err := gpu.OpenOnAllRanks(r, measure.Unthreaded)
	if err != nil {
		return err
	}
	defer d.Close()
	cases := []string{toDevice, toHost, within}
	if direction.Get(r) != "all" {
		cases = []string{direction.Get(r)}
	}
	b := &buffers{Device: d, run: r, bytes: size.Get(r)}
	if !r.Given(size) {
		b.bytes = max(8, min(d.AgreeOnArraySize(), d.AgreeOnRoom()/5*2)&^7)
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
		r.All.PlacePages(d.Threads, block, measure.Every(0))
		r.All.CountHugePages()
		if !b.pageable() {
			var unlock func()
			unlock, err = d.Lock(block)
			if err == nil {
				defer unlock()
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

func (b *buffers) measure(name string) {
	r := b.run
	r.Phase("filling the buffers")
	plan := measure.Plan{Rule: measure.SlowestRank, WarmupSamples: warmups, Count: int(ntest.Get(r)), Advice: "the rate shows latency more than bandwidth, so raise --size"}
	res := r.All.MeasureInTurns(plan, b.CopySeries(name, b.prepare(name), plan.Count))[0]
	res.Variant, res.Params, res.Info = gpu.CUDA, record.Values{size.Name: record.Int(b.bytes)}, maps.Clone(b.Info)
	if !res.Valid {
		res.Error = name + ": " + res.Error
	}
	if name == within { // the others are bound by the link, not by the memory
		res.Info = b.Reached(res.Metrics[bench.Bandwidth.Name].Value)
		if least := measure.CacheMultiple * b.L2; b.bytes < least {
			res.Warnings = append(res.Warnings, r.CacheWarningf("a copy within the device may fit in its cache; for memory bandwidth, use a --size of %s or more", number.FormatSize(least)))
		}
	}
	r.Emit(res)
}
