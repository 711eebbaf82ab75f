package gpu

import (
	"fmt"
	"math"
	"math/big"
	"slices"

	"gobench/internal/measure"
	"gobench/internal/platform/job"
)

// EventTick is the resolution of the device's events, in seconds, as NVIDIA documents it.
const EventTick = 0.5e-6

// Launch prepares a kernel.
func (d *Device) Launch(name string, s Shape, args ...uint64) Work {
	w, err := d.vendor.Kernel(name, s, args...)
	d.run.Must(err)
	return w
}

// Do runs work, untimed.
func (d *Device) Do(w Work) {
	d.run.Must(d.vendor.Run(w))
	d.run.Progress()
}

// Time runs work some times in a row, and returns the seconds of all on the device's clock.
func (d *Device) Time(w Work, passes int) float64 {
	d.run.Must(d.vendor.Time(w, d.sample, passes))
	d.run.Progress()
	return d.sample[0]
}

// Series returns a series that times work on the device, one pass to a sample. The caller adds the check.
func (d *Device) Series(name string, w Work, bytes float64) measure.Series {
	return measure.Series{Name: name, Bytes: bytes, Batch: 1, Tick: EventTick, Time: func(passes int) float64 { return d.Time(w, passes) }}
}

// AgreeOnFastest returns which candidate takes the least time on the slowest GPU of the job.
func (d *Device) AgreeOnFastest(candidates []Work) int {
	const leastRounds, mostRounds, enough = 2, 7, 0.1 // seconds for all
	best, times := slices.Repeat([]float64{math.Inf(1)}, len(candidates)), make([]float64, len(candidates))
	for round, spent := 0, 0.0; round < leastRounds || round < mostRounds && spent < enough; round++ {
		for i, w := range candidates {
			times[i] = d.Time(w, 1)
		}
		d.run.All.Reduce(times, job.Max)
		for i, t := range times {
			spent += t
			best[i] = min(best[i], t)
		}
	}
	return slices.Index(best, slices.Min(best))
}

// Blocks returns how many blocks cover n items, at so many in each.
func Blocks(n, each int64) int64 { return max(1, (n+each-1)/each) }

// Sweep is the shape of an untimed kernel whose threads stride over n items.
func (d *Device) Sweep(n int64) Shape {
	const threads = 256
	return Shape{Blocks: min(Blocks(n, threads), 32*int64(d.Multiprocessors)), Threads: threads}
}

// Values give word k of an array the bits A*k*k + B*k + C, modulo 2^64. The kernels that use them move
// and add words as integers.
type Values struct{ A, B, C uint64 }

// Distinct returns values that differ by position and by salt. With A even and B odd, no two positions
// share one, and a sum over the wrong positions is wrong even where their mean is right.
func Distinct(salt int) Values {
	return Values{A: 0xd1342543de82ef96, B: 0x9e3779b97f4a7c15, C: 0xbf58476d1ce4e5b9 * uint64(salt+1)}
}

// At returns word k.
func (v Values) At(k uint64) uint64 { return (v.A*k+v.B)*k + v.C }

// Sums returns a function that adds up the n words at first, first+step and so on, without visiting them.
func (v Values) Sums(step, n uint64) func(first uint64) uint64 {
	// The sums of i and of i*i below n. Their divisions must come before the products wrap.
	sum := func(divisor int64, factors ...uint64) uint64 {
		product := big.NewInt(1)
		for _, f := range factors {
			product.Mul(product, new(big.Int).SetUint64(f))
		}
		product.Div(product, big.NewInt(divisor))
		return product.And(product, new(big.Int).SetUint64(math.MaxUint64)).Uint64()
	}
	steps, squares := step*sum(2, n, n-1), step*step*sum(6, n, n-1, 2*n-1)
	return func(first uint64) uint64 { return n*v.At(first) + (2*v.A*first+v.B)*steps + v.A*squares }
}

// Check describes the first of the words, which begin at word `first`, that has another value.
func (v Values) Check(first int64, words []uint64) error {
	for i, got := range words {
		if k := uint64(first) + uint64(i); got != v.At(k) {
			return fmt.Errorf("word %d is %#x, not %#x", k, got, v.At(k))
		}
	}
	return nil
}

// Fill sets n words of an array.
func (d *Device) Fill(array Pointer, n int64, v Values) {
	d.Do(d.Launch("fill_words", d.Sweep(n), uint64(array), uint64(n), v.A, v.B, v.C))
}

// TallyWords is the size of the array in which a kernel that only loads adds up what it has read.
const TallyWords = 256 * 16

// Tally returns the sum in such an array, and clears it.
func (d *Device) Tally(array Pointer) (sum uint64) {
	for _, w := range download[uint64](d, array, TallyWords) {
		sum += w
	}
	d.Fill(array, TallyWords, Values{})
	return sum
}
