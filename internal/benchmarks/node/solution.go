package node

import (
	"fmt"
	"math"
)

// solution is what a grid holds after some sweeps: a slope, which sweeps leave as it is, plus standing
// waves, each of which a sweep multiplies by a known factor. The slope keeps the values away from
// zero. The long wave outlasts many sweeps, and the short one changes visibly in each.
type solution struct {
	slope      [3][]float64 // by axis x, y and z, over the rank's block and border
	waves      [2][3][]float64
	amplitudes [2]float64
}

func (g *grid) solution(sweeps int64) *solution {
	s := new(solution)
	for w, crests := range []int{1, g.n/8 + 1} {
		factor := 1.0
		for axis := range 3 {
			if axis == 1 && g.dims == 2 {
				s.slope[axis], s.waves[w][axis] = []float64{0}, []float64{1}
				continue
			}
			span, first := g.n+1, 0
			if axis == 2 {
				span, first = g.n*g.run.Size+1, g.n*g.run.Rank
			}
			s.slope[axis], s.waves[w][axis] = make([]float64, g.n+2), make([]float64, g.n+2)
			for i := range g.n + 2 {
				s.slope[axis][i] = 1 + float64(first+i)/float64(span*(axis+1))
				s.waves[w][axis][i] = math.Sin(math.Pi * float64(crests*(first+i)%(2*span)) / float64(span))
			}
			factor += 2 * math.Cos(math.Pi*float64(crests)/float64(span))
		}
		s.amplitudes[w] = 0.5 * math.Pow(factor/float64(2*g.dims+1), float64(sweeps))
	}
	return s
}

// row sets a row with its border.
func (s *solution) row(values []float64, y, z int) {
	base := s.slope[1][y] + s.slope[2][z]
	long, short := s.amplitudes[0]*s.waves[0][1][y]*s.waves[0][2][z], s.amplitudes[1]*s.waves[1][1][y]*s.waves[1][2][z]
	for x, slope := range s.slope[0] {
		values[x] = base + slope + long*s.waves[0][0][x] + short*s.waves[1][0][x]
	}
}

// inner reports whether sweeps set a row of an inner layer.
func (g *grid) inner(y int) bool { return g.dims == 2 || y > 0 && y <= g.n }

// reset puts the start values in, and NaN wherever a sweep or an exchange is to bring one.
func (g *grid) reset() {
	s := g.solution(0)
	g.team.Do(func(worker int) {
		first, end := g.team.Part(worker, g.n+2, 1)
		for z := first; z < end; z++ {
			boundary := z == 0 && g.run.Rank == 0 || z == g.n+1 && g.run.Rank == g.run.Size-1
			halo := !boundary && (z == 0 || z == g.n+1)
			for y := range g.rows() {
				at := lead + z*g.layer + y*g.pitch
				from, to := g.from[at:][:g.n+2], g.to[at:][:g.n+2]
				s.row(from, y, z)
				copy(to, from)
				for x := 1; x <= g.n && !boundary && g.inner(y); x++ {
					to[x] = math.NaN()
				}
				if halo {
					copy(from, to)
				}
			}
		}
	})
}

// check compares every point with the solution. Sweeps average, so their rounding errors at most add up.
func (g *grid) check(sweeps int64) error {
	s, tolerance := g.solution(sweeps), 1e-14*float64(sweeps+10)
	return g.team.Try(func(worker int) error {
		want := make([]float64, g.n+2)
		first, end := g.team.Part(worker, g.n, 1)
		for z := first + 1; z <= end; z++ {
			for y := range g.rows() {
				s.row(want, y, z)
				for x, got := range g.from[lead+z*g.layer+y*g.pitch:][:g.n+2] {
					if !(math.Abs(got-want[x]) <= tolerance) {
						return fmt.Errorf("after %d sweeps, point %d of row %d of layer %d is %v, not %v", sweeps, x, y, g.run.Rank*g.n+z, got, want[x])
					}
				}
			}
		}
		return nil
	})
}
