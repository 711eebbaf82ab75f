// Package levels finds the caches and the memory in a size sweep, and sets them beside what the system reports.
package levels

import (
	"fmt"
	"math"
	"slices"

	"gobench/internal/results/record"
	"gobench/internal/results/stats"
)

// The names of levels that are no numbered cache.
const (
	Memory  = "memory"
	Unnamed = "unnamed"
)

// Point is one size of a sweep.
type Point struct {
	Bytes  int64   // one thread's working set
	Figure float64 // positive
}

// Kind says what a sweep measured, and so how its levels look.
type Kind struct {
	rate bool
	// flat is the factor by which the cost may rise over a doubling of the size, within a plateau.
	flat float64
	// step is the least factor between the costs of two levels. Where the system reports no boundary between them
	// it takes surprise, since running out of TLB entries also makes a step.
	step, surprise float64
}

// The kinds of sweep. The bandwidths of two levels differ much less than their latencies.
var (
	Latency   = Kind{flat: 1.2, step: 1.4, surprise: 2}
	Bandwidth = Kind{rate: true, flat: 1.09, step: 1.15, surprise: 1.5}
)

// plateau is the points from first to last.
type plateau struct {
	first, last int
	name        string
}

type sweep struct {
	Kind
	points []Point
	// floor is the cost without outliers, and never falls as the size grows.
	floor []float64
	// reach is the working set that each cache of the system has room for.
	reach []int64
}

// Find returns the levels of a sweep whose sizes ascend, or nil if it shows fewer than two. caches are a thread's
// bytes of each level from L1 on, as the system reports them. They give the names, but never make a level.
func Find(kind Kind, points []Point, caches []int64) (found []record.Level) {
	s := sweep{Kind: kind, points: points, floor: make([]float64, len(points)), reach: slices.Clone(caches)}
	for i := 2; i < len(caches); i++ { // L3 has the room of L2 besides its own
		s.reach[i] += s.reach[i-1]
	}
	// A larger size never costs less. So a cost above that of a larger size is a spike, unless that one is a dip: a
	// single point that lies below its neighbours.
	least := math.Inf(1)
	for i := range slices.Backward(points) {
		near := func(offset int) float64 { return s.cost(points[min(max(i+offset, 0), len(points)-1)].Figure) }
		least = min(least, max(near(0), min(near(-2), near(-1), near(1))))
		s.floor[i] = least
	}
	plateaus := s.join(s.withMemory(s.flatStretches()))
	if len(plateaus) < 2 {
		return nil
	}
	for i, p := range plateaus {
		level := record.Level{Name: p.name, From: points[p.first].Bytes, To: points[p.last].Bytes}
		if kind.rate {
			level.Bandwidth = s.figure(p)
		} else {
			level.Latency = s.figure(p)
		}
		if i+1 < len(plateaus) {
			level.Bytes = s.size(p, plateaus[i+1])
		}
		found = append(found, level)
	}
	return s.addSystem(found, caches)
}

// cost turns a figure into what rises with the size, and back.
func (s sweep) cost(figure float64) float64 {
	if s.rate {
		return 1 / figure
	}
	return figure
}

// flatStretches returns where the cost stays flat while the size at least doubles.
func (s sweep) flatStretches() (all []plateau) {
	for i, p := range s.points {
		j := slices.IndexFunc(s.points, func(q Point) bool { return float64(q.Bytes) >= 1.95*float64(p.Bytes) })
		if j < 0 {
			break
		}
		doublings := math.Log2(float64(s.points[j].Bytes) / float64(p.Bytes))
		switch last := len(all) - 1; {
		// Two distant sizes with a whole step between them are no plateau.
		case s.floor[j] > s.floor[i]*min(math.Pow(s.flat, doublings), s.step):
		case last >= 0 && i <= all[last].last:
			all[last].last = j
		default:
			all = append(all, plateau{first: i, last: j})
		}
	}
	return all
}

// beyondCaches reports whether a point is that many times what all caches hold.
func (s sweep) beyondCaches(point int, times float64) bool {
	return len(s.reach) > 0 && float64(s.points[point].Bytes) >= times*float64(s.reach[len(s.reach)-1])
}

// withMemory adds the last point, if it is far beyond the caches and on no plateau. A cache that keeps a part
// of too large a working set makes the cost rise for longer than most sweeps go on.
func (s sweep) withMemory(all []plateau) []plateau {
	end := len(s.points) - 1
	if len(all) == 0 || !s.beyondCaches(end, 3) {
		return all
	}
	// A rise at the last point alone may be a spike.
	if last := all[len(all)-1]; last.last < end-1 && s.nameOf(last) != Memory {
		return append(all, plateau{first: end, last: end})
	}
	return all
}

// nameOf returns the system's cache in which the middle of a plateau fits. In a virtual machine, memory may begin
// long before the reported L3 is full, so a plateau that goes far beyond the caches is memory wherever it begins.
func (s sweep) nameOf(p plateau) string {
	middle := math.Sqrt(float64(s.points[p.first].Bytes) * float64(s.points[p.last].Bytes))
	level := slices.IndexFunc(s.reach, func(bytes int64) bool { return middle <= float64(bytes) })
	switch {
	case len(s.reach) == 0:
		return Unnamed
	case level < 0 || s.beyondCaches(p.last, 2):
		return Memory
	}
	return cacheName(level)
}

func cacheName(index int) string { return fmt.Sprint("L", index+1) }

// join names the plateaus, and makes one of those that are too alike to be two levels.
func (s sweep) join(all []plateau) (joined []plateau) {
	level := func(p plateau) float64 { return stats.Sorted(s.floor[p.first : p.last+1]).Median() }
	for _, p := range all {
		p.name = s.nameOf(p)
		if last := len(joined) - 1; last >= 0 {
			if rise := level(p) / level(joined[last]); rise < s.step || rise < s.surprise && p.name == joined[last].name {
				joined[last].last = p.last
				joined[last].name = s.nameOf(joined[last])
				continue
			}
		}
		joined = append(joined, p)
	}
	// A cache's name goes to the first plateau that fits in it, and memory is the last level of all.
	taken := map[string]bool{}
	for i, p := range joined {
		if taken[p.name] && p.name != Memory || p.name == Memory && i < len(joined)-1 {
			joined[i].name = Unnamed
		}
		taken[p.name] = true
	}
	return joined
}

// figure is the median of a plateau. That of memory leaves out the first half, which the caches still help.
func (s sweep) figure(p plateau) float64 {
	if p.name == Memory {
		p.first = (p.first + p.last + 1) / 2
	}
	var costs []float64
	for _, point := range s.points[p.first : p.last+1] {
		costs = append(costs, s.cost(point.Figure))
	}
	return s.cost(stats.Sort(costs).Quantile(0.5)) // the better of two, since one may be a spike
}

// size returns the largest size whose cost is nearer, as a ratio, to that of a level than to the next one's.
func (s sweep) size(p, next plateau) int64 {
	between := math.Sqrt(s.cost(s.figure(p)) * s.cost(s.figure(next)))
	i := p.last
	for i+1 < next.first && s.floor[i+1] <= between {
		i++
	}
	return s.points[i].Bytes
}

// addSystem adds the system's sizes, and the caches that the sweep passed through without finding them.
func (s sweep) addSystem(found []record.Level, caches []int64) []record.Level {
	at := 0 // where a missing cache belongs
	for i, bytes := range caches {
		if same := slices.IndexFunc(found, func(l record.Level) bool { return l.Name == cacheName(i) }); same >= 0 {
			found[same].SystemBytes, at = bytes, same+1
		} else if s.points[0].Bytes <= s.reach[i]/2 && s.points[len(s.points)-1].Bytes > s.reach[i] {
			found = slices.Insert(found, at, record.Level{Name: cacheName(i), SystemBytes: bytes})
			at++
		}
	}
	return found
}
