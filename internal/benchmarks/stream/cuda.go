package stream

import (
	"fmt"
	"math"

	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/measure/gpu"
	"gobench/internal/results/record"
)

// shape is the threads in a block, and the pairs of elements that each of them moves.
type shape struct{ threads, pairs int }

// shapes are tried on the real arrays, since the loads that must be in flight differ by GPU.
var shapes = []shape{{128, 1}, {256, 1}, {512, 1}, {1024, 1}, {128, 2}, {512, 2}, {128, 4}, {512, 4}}

// device is a GPU with a rank's three arrays.
type device struct {
	*gpu.Device
	share  measure.Partition
	arrays []gpu.Pointer
}

func runGPU(r *measure.Run) error {
	g, err := gpu.OpenOnAllRanks(r, measure.PerCore)
	if err != nil {
		return err
	}
	defer g.Close()
	s, err := size(r, g.AgreeOnArraySize(), func() (int64, error) { return g.AgreeOnRoom(), nil })
	if err != nil {
		return err
	}
	r.Phase("filling the arrays")
	arrays, err := g.Take(lessMemory, 8*s.N, 8*s.N, 8*s.N)
	if err := r.All.Agree(err); err != nil {
		return err
	}
	d := &device{Device: g, share: s, arrays: arrays}
	d.fill()
	warnOfCache(r, s, g.L2)

	r.Phase("trying the kernels' shapes")
	var all []measure.Series
	var chosen []shape
	for _, st := range steps {
		var candidates []gpu.Work
		for _, sh := range shapes {
			candidates = append(candidates, d.launch(st, sh))
		}
		best := g.AgreeOnFastest(candidates)
		all, chosen = append(all, g.Series(st.Name(), candidates[best], 0)), append(chosen, shapes[best])
	}
	// No two ranks share a GPU, so the slowest takes what the pass would if all began at the same instant.
	for i, res := range measureSteps(r, s, measure.Plan{Rule: measure.SlowestRank, WarmupTime: warmupTime(r)}, all, d.fill, d.verify) {
		res.Variant, res.Info = gpu.CUDA, g.Reached(res.Metrics[bench.Bandwidth.Name].Value)
		res.Info["clock_tick"], res.Info["shape"] = record.Float(gpu.EventTick), record.Text(fmt.Sprintf("%dx%d", chosen[i].threads, chosen[i].pairs))
		r.Emit(res)
	}
	return nil
}

func (d *device) launch(st step, sh shape) gpu.Work {
	grid := gpu.Shape{Blocks: gpu.Blocks(d.share.N/2, int64(sh.threads*sh.pairs)), Threads: sh.threads}
	return d.Launch(fmt.Sprintf("stream_%s_%d", st.Name(), sh.pairs), grid,
		uint64(d.arrays[st.dst]), uint64(d.arrays[st.x]), uint64(d.arrays[st.y]), uint64(d.share.N), math.Float64bits(scalar))
}

func (d *device) fill() {
	for i, array := range d.arrays {
		d.Do(d.Launch("stream_fill", d.Sweep(d.share.N), uint64(array), uint64(d.share.N), uint64(d.share.First), math.Float64bits(start[i])))
	}
}

func (d *device) verify(rounds int64) error {
	want := after(rounds)
	for i, array := range d.arrays {
		if err := gpu.Verify(d.Device, array, d.share.N, 0, func(first int64, piece []float64) error {
			return verify("abc"[i], piece, d.share.First+first, want[i])
		}); err != nil {
			return err
		}
	}
	return nil
}
