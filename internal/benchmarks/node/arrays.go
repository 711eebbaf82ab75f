package node

import (
	"fmt"
	"slices"

	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/platform/memory"
	"gobench/internal/results/levels"
	"gobench/internal/results/record"
	"gobench/kernels"
)

// With this scalar and whole start values up to 512, no operation rounds in under 10^12 passes. So the
// checks can ask for equality, and a pass of axpy that is left out shows among any number of them.
const scalar = 0.375

// start is the value of an element of array a, b or c at an index of the whole job.
func start(array int, index int64) float64 { return float64(1 + int64(mix(3*index+int64(array))>>55)) }

// layout says which elements a formula is applied to.
type layout struct {
	formula
	total        int64 // elements in each array, over all ranks
	stride, jump int   // 0 without stanzas
}

// period is the elements that stay together when the arrays are shared out.
func (l layout) period() int { return max(1, l.stride+l.jump) }

// footprint is the bytes of the cache lines that a pass touches, in all arrays of the job. Stanzas that
// begin anywhere in a line touch, on average, 7 elements more than their own.
func (l layout) footprint() int64 {
	const line = lineBytes / 8
	touched := l.stride + line - 1
	if l.period()%line == 0 {
		touched = roundUp(l.stride, line)
	}
	return 8 * int64(l.arrays) * (l.total / int64(l.period())) * int64(min(touched, l.period()))
}

// arrays are a rank's share of a layout, of which each thread has a part.
type arrays struct {
	*setup
	layout
	touched int64 // elements of each array in a pass
	block   *memory.Block
	parts   []part
}

type part struct {
	first int64 // its index in the whole job
	data  [3][]float64
	// sum is the total of a. Passes that should each reach some total and do not leave their mean in got.
	sum, got, want float64
	passes         int64
}

func newArrays(s *setup, l layout, advice string) (*arrays, error) {
	s.run.Phase("filling the arrays")
	period, grain := l.period(), 1
	if period == 1 {
		grain = lineBytes / 8
	}
	mine := measure.Split(l.total/int64(period), s.run.Rank, s.run.Size)
	_, longest := s.team.Part(0, int(mine.N), grain)
	apart := memory.Apart(8 * longest * period)
	block, stride, err := allocPerThread(s.run.All, s.team, int64(l.arrays*apart), advice)
	if err != nil {
		return nil, err
	}
	a := &arrays{setup: s, layout: l, touched: mine.N * int64(max(1, l.stride)), block: block, parts: make([]part, s.team.Size())}
	s.team.Do(func(worker int) {
		from, to := s.team.Part(worker, int(mine.N), grain)
		p := &a.parts[worker]
		p.first = (mine.First + int64(from)) * int64(period)
		for i := range l.arrays {
			p.data[i] = memory.View[float64](block, worker*stride+i*apart, (to-from)*period)
			if total := p.fill(i); i == 0 {
				p.sum = total
			}
		}
	})
	s.run.All.CountHugePages()
	return a, nil
}

func (p *part) fill(array int) (total float64) {
	data := p.data[array]
	for i := range data {
		data[i] = start(array, p.first+int64(i))
		total += data[i]
	}
	return total
}

// measureBandwidth times the formula in its best variant. With repeat 0, a sample has the passes that it needs.
func (a *arrays) measureBandwidth(name string, repeat int) (record.Result, error) {
	all := kernels.SumVariants()
	if a.after != nil {
		all = slices.DeleteFunc(a.kernel.Variants(), func(v kernels.Variant) bool { return a.stride > 0 && (v.NonTemporal || v.Streams > 1) })
	}
	footprint := a.footprint() / int64(a.run.Size)
	a.run.Phase(tuning)
	open, err := a.run.All.Variants(all)
	if err != nil {
		return record.Result{}, err
	}
	open = a.run.All.LimitStreams(open, len(a.parts[len(a.parts)-1].data[0]))
	v := a.run.All.TuneInPieces(a.team, open, footprint, a.passes, a.piece)
	k := measure.Series{
		Name: name, Bytes: float64(8 * a.touched * int64(a.words)), Flops: float64(a.touched * int64(a.flops)),
		Run: a.passes(v), Batch: repeat, Reset: func() { a.team.Do(func(worker int) { a.parts[worker].fill(0) }) }, Check: a.checkElements,
	}
	if a.after == nil {
		k.Reset, k.Check = a.expectTotals(func(p *part) float64 { return p.sum }), a.checkTotals
	}
	res := measureSeries(a.run.All, a.team, k)
	a.describe(&res, float64(8*a.total*int64(a.arrays))/float64(a.run.Size))
	res.Info["level"] = record.Text(a.caches.Fit(footprint / int64(a.team.Size())))
	if a.stride == 0 { // the gaps of stanzas change the bandwidth too
		levels.Describe(&res, footprint/int64(a.team.Size()), a.caches)
	}
	a.run.All.NameVariant(&res, v)
	if a.after == nil && res.Valid { // a record cannot hold NaN
		res.Info["sum"] = record.Float(a.sumOverRanks())
	}
	return res, nil
}

// passes returns a Series.Run for a variant.
func (a *arrays) passes(v kernels.Variant) func(passes int) {
	if a.after == nil {
		return a.totals(kernels.Sum(v))
	}
	loops := make([]func(dst, x, y []float64, s float64, passes int), len(a.parts))
	for worker, p := range a.parts {
		switch loop := a.kernel.Loop(v); {
		case a.stride > 0:
			loops[worker] = a.kernel.Stanzas(v.ISA, a.stride, a.jump)
		case !v.NonTemporal && v.Streams == 1: // as one stanza, which is repeated without a call between passes
			loops[worker] = a.kernel.Stanzas(v.ISA, max(1, len(p.data[0])), 0)
		default:
			loops[worker] = func(dst, x, y []float64, s float64, passes int) {
				for range passes {
					loop(dst, x, y, s)
				}
			}
		}
	}
	return a.team.Each(func(worker, passes int) {
		d := &a.parts[worker].data
		loops[worker](d[0], d[a.x], d[a.y], scalar, passes)
	})
}

// piece is for TuneInPieces. It keeps no total, since nothing checks a trial.
func (a *arrays) piece(v kernels.Variant) func(worker int, p measure.Piece) {
	var loop kernels.Loop
	switch {
	case a.after == nil:
		sum := kernels.Sum(v)
		loop = func(dst, _, _ []float64, _ float64) { sum(dst, 1) }
	case a.stride > 0:
		stanzas := a.kernel.Stanzas(v.ISA, a.stride, a.jump)
		loop = func(dst, x, y []float64, s float64) { stanzas(dst, x, y, s, 1) }
	default:
		loop = a.kernel.Loop(v)
	}
	return func(worker int, p measure.Piece) {
		d := &a.parts[worker].data
		from, to := p.Of(len(d[0]) / a.period())
		from, to = from*a.period(), to*a.period()
		loop(d[0][from:to], d[a.x][from:to], d[a.y][from:to], scalar)
	}
}

// checkElements also looks at the gaps between stanzas, which must be as they were.
func (a *arrays) checkElements(passes int64) error {
	return a.team.Try(func(worker int) error {
		p, place := &a.parts[worker], 0
		for i, got := range p.data[0] {
			index := p.first + int64(i)
			want := start(0, index)
			if a.stride == 0 || place < a.stride {
				want = a.after(want, start(1, index), start(2, index), float64(passes))
			}
			if got != want {
				return fmt.Errorf("a[%d] is %v, not %v", index, got, want)
			}
			place++
			if place == a.period() {
				place = 0
			}
		}
		return nil
	})
}

// totals returns a Series.Run that reduces each part of a. reduce returns the total of its passes, which
// is exact, so that a wrong pass among them shows.
func (a *arrays) totals(reduce func(x []float64, passes int) float64) func(passes int) {
	return a.team.Each(func(worker, passes int) {
		p := &a.parts[worker]
		if got := reduce(p.data[0], passes); got != float64(passes)*p.want {
			p.got = got / float64(passes)
		}
		p.passes += int64(passes)
	})
}

// expectTotals returns the Series.Reset that goes with totals.
func (a *arrays) expectTotals(want func(*part) float64) func() {
	return func() {
		for worker := range a.parts {
			p := &a.parts[worker]
			p.want, p.got, p.passes = want(p), want(p), 0
		}
	}
}

// sumOverRanks adds up what the threads of all ranks have got.
func (a *arrays) sumOverRanks() (total float64) {
	for _, p := range a.parts {
		total += p.got
	}
	return a.run.All.Combine(total, job.Sum)
}

func (a *arrays) checkTotals(passes int64) error {
	for _, p := range a.parts {
		if p.passes != passes {
			return fmt.Errorf("%d of %d passes were made", p.passes, passes)
		}
		if p.got != p.want {
			return fmt.Errorf("the total from a[%d] on is %v, not %v", p.first, p.got, p.want)
		}
	}
	return nil
}
