package memsys

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"gobench/internal/results/record"
)

// queue is a made-up memory system with a peak of 1 and an idle latency of 1.
type queue struct {
	bend, worst float64 // the power of the bandwidth by which the latency rises, and the latency at the peak
	collapse    float64 // the share of the peak that is lost under too much load
	noise       float64
	random      *rand.Rand
}

func (q queue) latency(bandwidth float64) float64 { return 1 + (q.worst-1)*math.Pow(bandwidth, q.bend) }

func (q queue) measure(load float64) record.CurvePoint {
	p := record.CurvePoint{Load: load, X: headroom * load * (1 - q.collapse)}
	if load == 1 || p.X > 1 {
		p.X, p.Y = 1-q.collapse, q.worst*(1+10*q.collapse)
	} else {
		p.Y = q.latency(p.X)
	}
	if q.random != nil {
		p.X, p.Y = p.X*(1+q.noise/4*q.random.NormFloat64()), p.Y*(1+q.noise*q.random.NormFloat64())
	}
	return p
}

// gap is the most by which the straight lines between points miss the latency, as a share of it.
func (q queue) gap(points []record.CurvePoint) (most float64) {
	for i, p := range points[1:] {
		middle := q.latency((points[i].X + p.X) / 2)
		most = max(most, math.Abs((points[i].Y+p.Y)/2-middle)/middle)
	}
	return most
}

func TestPointsFollowTheBend(t *testing.T) {
	for _, q := range []queue{{bend: 8, worst: 3}, {bend: 20, worst: 4}, {bend: 50, worst: 8}} {
		var even []record.CurvePoint
		for i := range curvePoints {
			even = append(even, q.measure(float64(i)/(curvePoints-1)))
		}
		points := trace(q.measure)
		t.Logf("%+v: lines miss by %.1f%%, and by %.1f%% with even loads", q, 100*q.gap(points), 100*q.gap(even))
		if len(points) != curvePoints || q.gap(points) > 0.08 || q.gap(points) > q.gap(even) {
			t.Errorf("%+v gives %+v", q, points)
		}
		for i, p := range points[1:] {
			if p.Load <= points[i].Load {
				t.Errorf("%+v: the loads do not rise: %+v", q, points)
			}
		}
	}
}

func TestDoublingAndPeakAreFoundDespiteNoise(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	const trials = 2000
	var farDoubling, farPeak int
	for range trials {
		q := queue{bend: 4 + 40*random.Float64(), worst: 2.5 + 5*random.Float64(), noise: 0.02, random: random}
		if random.IntN(2) == 0 {
			q.collapse = 0.06 * random.Float64()
		}
		points := trace(q.measure)
		got, doubles := doubling(points)
		if !doubles {
			t.Fatalf("%+v does not double in %+v", q, points)
		}
		if math.Abs(got-math.Pow(1/(q.worst-1), 1/q.bend)) > 0.02 {
			farDoubling++
		}
		if math.Abs(peakOf(points).X-1) > 0.02 {
			farPeak++
		}
	}
	t.Logf("of %d curves, %d doublings and %d peaks are out by over 2%% of the peak", trials, farDoubling, farPeak)
	if max(farDoubling, farPeak) > trials/50 {
		t.Error("too many")
	}
}

func TestNoDoublingIsInvented(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 1000 {
		q := queue{bend: 1 + 5*random.Float64(), worst: 1 + 0.7*random.Float64(), noise: 0.02, random: random}
		readings := map[float64]reading{}
		points := trace(func(load float64) record.CurvePoint {
			p := q.measure(load)
			if load == 0.5 { // other work disturbed this point
				p.Y *= 3
			}
			readings[load] = reading{Latency: latency.Exactly(p.Y)}
			return p
		})
		var res record.Result
		summarise(&res, points, readings)
		if _, has := res.Metrics[doublingBandwidth.Name]; has || res.Curve.Marks != nil {
			t.Fatalf("%+v doubles in %+v", q, points)
		}
	}
}

func TestOneDisturbanceOfAnEndChangesNothing(t *testing.T) {
	for _, q := range []queue{{bend: 8, worst: 3}, {bend: 1, worst: 1.2}} {
		want := trace(q.measure)
		for _, by := range []record.CurvePoint{{Load: 0, X: 1, Y: 3}, {Load: 1, X: 0.99, Y: 3}, {Load: 1, X: 0.5, Y: 0.5}} {
			for disturbed := range 2 {
				visits := 0
				got := trace(func(load float64) record.CurvePoint {
					p := q.measure(load)
					if load == by.Load {
						if visits == disturbed {
							p.X, p.Y = p.X*by.X, p.Y*by.Y
						}
						visits++
					}
					return p
				})
				if !reflect.DeepEqual(got, want) {
					t.Errorf("%+v, with measurement %d changed by %+v, gives %+v", q, disturbed, by, got)
				}
			}
		}
	}
}

func TestAFlatCurveHasEvenPoints(t *testing.T) {
	points := trace(queue{bend: 1, worst: 1.05, noise: 0.02, random: rand.New(rand.NewPCG(9, 10))}.measure)
	for i, p := range points[1:] {
		if p.Load-points[i].Load > 0.125 {
			t.Errorf("no point lies between the loads %v and %v", points[i].Load, p.Load)
		}
	}
}

func TestSummaryTakesEachFigureFromItsPoint(t *testing.T) {
	points := []record.CurvePoint{{Load: 0, X: 1, Y: 80}, {Load: 0.5, X: 50, Y: 100}, {Load: 0.9, X: 110, Y: 220}, {Load: 1, X: 105, Y: 300}}
	readings := map[float64]reading{}
	for _, p := range points {
		readings[p.Load] = reading{Latency: latency.Exactly(p.Y), Bandwidth: latency.Exactly(p.X)}
	}
	var res record.Result
	summarise(&res, points, readings)
	for name, want := range map[string]float64{"bandwidth": 110, "idle_latency": 80, "full_load_latency": 300, "doubling_bandwidth": 80} {
		if got := res.Metrics[name].Value; got != want {
			t.Errorf("%s is %v, want %v", name, got, want)
		}
	}
	if mark := res.Curve.Marks[0]; mark.X != 80 || mark.Y != 160 {
		t.Errorf("the mark is %+v", mark)
	}
}
