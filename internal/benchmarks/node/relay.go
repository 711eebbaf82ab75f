package node

import (
	"fmt"
	"math"

	"gobench/internal/measure"
	"gobench/internal/platform/memory"
	"gobench/kernels"
)

// relay is a triad whose passes each read what the one before has stored: a = b + c, then b = a + c. No sum
// rounds, so one check at the end shows a wrong bit in any store of any pass, or a pass that was left out.
type relay struct {
	*setup
	bytes int64 // in an array
	block *memory.Block
	parts []relayPart
}

// relayPart is one thread's.
type relayPart struct {
	sums   [2][]float64 // the one at passes%2 is the newer
	steps  []float64
	first  int64 // its index in the arrays
	seed   int64
	passes int64
}

func newRelay(s *setup, bytes int64) (*relay, error) {
	s.run.Phase("filling the arrays")
	const grain = lineBytes / 8
	n := int(bytes / 8)
	_, longest := s.team.Part(0, n, grain)
	apart := memory.Apart(8 * longest)
	block, stride, err := allocPerThread(s.run.All, s.team, int64(3*apart), "")
	if err != nil {
		return nil, err
	}
	r := &relay{s, 8 * int64(n), block, make([]relayPart, s.team.Size())}
	s.team.Do(func(worker int) {
		from, to := s.team.Part(worker, n, grain)
		array := func(i int) []float64 { return memory.View[float64](block, worker*stride+i*apart, to-from) }
		r.parts[worker] = relayPart{sums: [2][]float64{array(0), array(1)}, steps: array(2), first: int64(from)}
		r.parts[worker].fill(0)
	})
	return r, nil
}

// scale is a power of two, so that each seed has another sign and exponent.
func (p *relayPart) scale() float64 {
	bits := mix(p.seed)
	return math.Ldexp(1-2*float64(bits>>63), int(bits>>32&1023)-512)
}

// values are whole numbers. A sum uses every bit of the mantissa, and has room for 2^26 steps under 2^53.
func (p *relayPart) values(i int) (sum, step int64) {
	bits := mix(p.seed<<44 + p.first + int64(i))
	return int64(1<<52 + bits>>12 - bits>>14), int64(1 + bits>>8&(1<<24-1))
}

func (p *relayPart) fill(seed int64) {
	p.seed, p.passes = seed, 0
	scale := p.scale()
	for i := range p.steps {
		sum, step := p.values(i)
		p.sums[0][i], p.steps[i] = scale*float64(sum), scale*float64(step)
	}
}

func (p *relayPart) run(triad func(dst, x, y []float64, s float64), passes int) {
	for range passes {
		p.runPiece(triad, measure.Piece{Count: 1})
	}
}

func (p *relayPart) runPiece(triad func(dst, x, y []float64, s float64), piece measure.Piece) {
	from, to := piece.Of(len(p.steps))
	triad(p.sums[(p.passes+1)%2][from:to], p.sums[p.passes%2][from:to], p.steps[from:to], 1)
	if piece.Last() {
		p.passes++
	}
}

func (p *relayPart) check() error {
	scale := p.scale()
	for i, got := range p.sums[p.passes%2] {
		sum, step := p.values(i)
		want := scale * float64(sum+p.passes*step)
		if got == want {
			got, want = p.steps[i], scale*float64(step)
		}
		if got != want {
			return fmt.Errorf("element %d is %#016x, not %#016x, after %d passes", p.first+int64(i), math.Float64bits(got), math.Float64bits(want), p.passes)
		}
	}
	return nil
}

// passes returns a Series.Run for a variant.
func (r *relay) passes(v kernels.Variant) func(passes int) {
	triad := kernels.Triad.Loop(v)
	return r.team.Each(func(worker, passes int) { r.parts[worker].run(triad, passes) })
}

// piece is for TuneInPieces.
func (r *relay) piece(v kernels.Variant) func(worker int, p measure.Piece) {
	triad := kernels.Triad.Loop(v)
	return func(worker int, p measure.Piece) { r.parts[worker].runPiece(triad, p) }
}

// check names the CPU whose memory is wrong, given the threads' CPUs.
func (r *relay) check(cpus []int) error {
	return r.team.Try(func(worker int) error {
		if err := r.parts[worker].check(); err != nil {
			return fmt.Errorf("on CPU %d, %w", cpus[worker], err)
		}
		return nil
	})
}

func (r *relay) tune() (kernels.Variant, error) {
	r.run.Phase(tuning)
	open, err := r.run.All.Variants(kernels.Triad.Variants())
	if err != nil {
		return kernels.Variant{}, err
	}
	open = r.run.All.LimitStreams(open, len(r.parts[len(r.parts)-1].steps))
	return r.run.All.TuneInPieces(r.team, open, 3*r.bytes, r.passes, r.piece), nil
}
