package gather

import (
	"fmt"
	"slices"

	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/measure/gpu"
	"gobench/internal/results/record"
)

var (
	blockSize = bench.Count(bench.Param{Name: "block", Short: "b", Default: "256", Min: 1, Max: 1024, Help: "threads in a block, on a GPU"})
	single    = bench.Switch(bench.Param{Name: "sp", Help: "elements of 4 bytes, not 8, on a GPU"})
	sayPassed = bench.Switch(bench.Param{Name: "test", Short: "t", Help: "on a GPU, print the verdict of the check, which always runs"})

	// cyclesPerItem is the GPU's cy/elem, which is not divided by the dimensions.
	cyclesPerItem = bench.Metric{Name: "cycles_per_item", Unit: "cycle", Better: bench.Lower}
)

const (
	warp    = 32
	segment = 128 // bytes in a line of the GPU's caches
	// A row is the mean of gpuSamples, each of as many launches as fill sampleTime.
	gpuSamples = 20
	sampleTime = 500e-6
	mostBatch  = 200
)

// deviceSweep is a GPU with arrays for the largest N.
type deviceSweep struct {
	*gpu.Device
	layout
	r                  *measure.Run
	element            int // bytes
	values             gpu.Values
	tally, data, index gpu.Pointer
	indices            []int32
}

func runOnGPU(r *measure.Run, l layout) error {
	d, err := gpu.OpenOnAllRanks(r, measure.PerCore)
	if err != nil {
		return err
	}
	defer d.Close()
	var all []int
	for n, limit := sweepBounds(r.Args, 1024, 1<<26); n <= limit; n += n/2 + 1 {
		all = append(all, n)
	}
	s := &deviceSweep{Device: d, layout: l, r: r, element: 8, values: gpu.Distinct(0)}
	if single.Get(r) {
		s.element = 4
	}
	const advice = "lower --max-elems"
	largest := all[len(all)-1]
	words := int64(s.element*l.elements(largest)+7) / 8
	arrays, err := d.Take(advice, 8*gpu.TallyWords, 8*words, 4*int64(largest))
	if err != nil {
		return err
	}
	if err := r.All.Reserve(4*int64(largest), advice); err != nil {
		return err
	}
	s.tally, s.data, s.index, s.indices = arrays[0], arrays[1], arrays[2], make([]int32, largest)
	d.Fill(s.data, words, s.values)
	var last record.Result
	for _, n := range all {
		last = s.measure(n)
		r.Emit(last)
	}
	if last.Valid {
		d.NoteShare(fmt.Sprint("N = ", largest), last.Info)
	}
	return nil
}

// at returns the bits of an element.
func (s *deviceSweep) at(position int) uint64 {
	if s.element == 8 {
		return s.values.At(uint64(position))
	}
	return uint64(uint32(s.values.At(uint64(position/2)) >> (position % 2 * 32)))
}

// expect returns what one launch adds to the tally, and the mean number of segments that a warp reads.
// It works the indices out for itself.
func (s *deviceSweep) expect(n int) (sum uint64, segments float64) {
	sums, counts, step := make([]uint64, s.Threads.Size()), make([]int, s.Threads.Size()), int(stride.Get(s.r))%n
	s.Threads.Do(func(worker int) {
		from, to := s.Threads.Part(worker, n, warp)
		var sum uint64
		var count int
		var lines []int
		for k := from * step % n; from < to; from += warp {
			var loaded [warp]uint64
			lanes, first := loaded[:min(warp, to-from)], k
			lines = lines[:0]
			for d := range s.dims {
				k = first
				for lane := range lanes {
					position := s.position(k, d, n)
					lanes[lane] += s.at(position)
					if line := position * s.element / segment; lane == 0 || line != lines[len(lines)-1] {
						lines = append(lines, line)
					}
					k += step
					if k >= n {
						k -= n
					}
				}
			}
			for lane, item := range lanes {
				sum += item ^ uint64(from+lane)
			}
			slices.Sort(lines)
			count += len(slices.Compact(lines))
		}
		sums[worker], counts[worker] = sum, count
	})
	for worker := range sums {
		sum, segments = sum+sums[worker], segments+float64(counts[worker])
	}
	return sum, segments / float64((n+warp-1)/warp)
}

// tune picks among grids that give a thread one item or four, and that stay resident or come in waves.
func (s *deviceSweep) tune(n int) gpu.Work {
	threads := blockSize.Get(s.r)
	resident := int64(s.Multiprocessors) * max(1, 2048/threads)
	all := gpu.Blocks(int64(n), threads)
	var candidates []gpu.Work
	for _, blocks := range slices.Compact([]int64{min(all, resident), min(all, 4*resident), gpu.Blocks(all, 4), all}) {
		candidates = append(candidates, s.Launch(fmt.Sprintf("gather_%dx%d", s.element, s.dims), gpu.Shape{Blocks: blocks, Threads: int(threads)},
			uint64(s.tally), uint64(s.data), uint64(s.index), uint64(n), uint64(s.width), uint64(s.apart(n))))
	}
	return candidates[s.AgreeOnFastest(candidates)]
}

func (s *deviceSweep) measure(n int) record.Result {
	r := s.r
	r.Phase(fmt.Sprintf("filling %d indices", n))
	fillIndices(s.indices[:n], int(stride.Get(r)))
	gpu.Upload(s.Device, s.index, s.indices[:n])
	pass, segments := s.expect(n)

	r.Phase(fmt.Sprintf("trying the grids for %d items", n))
	work := s.tune(n)
	hertz, bytes := s.Clock, n*(s.dims*s.element+4)
	if r.Given(freq) {
		hertz = 1e9 * freq.Get(r)
	}
	series := s.Series(region, work, float64(bytes))
	series.Stat, series.Batch = bench.Mean, int(min(max(1, sampleTime/s.Time(work, 1)), mostBatch))
	series.Reset = func() { s.Fill(s.tally, gpu.TallyWords, gpu.Values{}) }
	series.Check = func(passes int64) error {
		if got, want := s.Tally(s.tally), uint64(passes)*pass; got != want {
			return fmt.Errorf("what the GPU gathered from %d items has the checksum %#x, not %#x", n, got, want)
		}
		return nil
	}
	res := r.All.MeasureInTurns(measure.Plan{Rule: measure.SlowestRank, Count: gpuSamples, Advice: "raise --min-elems"}, series)[0]
	res.Metrics[cyclesPerItem.Name] = cyclesOf(cyclesPerItem, res.Metrics[bench.Time.Name].Samples, hertz, float64(n))
	res.Variant, res.Params, res.Info = gpu.CUDA, record.Values{"elements": record.Int(n)}, s.Reached(res.Metrics[bench.Bandwidth.Name].Value)
	res.Info["dims"], res.Info["frequency"], res.Info["bytes"] = record.Int(s.dims), record.Float(hertz), record.Int(bytes)
	res.Info["segments_per_warp"] = record.Float(segments)
	if step := int(stride.Get(r)); step > 1 && s.reachOf(n, step, segment).items < n {
		res.Warnings = append(res.Warnings, fmt.Sprintf("where N shares a factor with the stride, %d, a pass reuses some items, and GB/s counts them in full; a large prime stride seldom does that", step))
	}
	return res
}
