package plot

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/go-analyze/charts/chartdraw"

	"gobench/internal/base/number"
)

// Axis says how values are placed along one side.
type Axis struct {
	Label string
	Unit  string // a base unit
	Scale Scale
	// Names label the places 0, 1, … of a Named axis.
	Names []string
	// Include are values that must be in view.
	Include []float64
}

// Scale is a kind of axis.
type Scale int

// The scales.
const (
	Linear Scale = iota
	Whole        // linear, with ticks at whole numbers
	Log          // linear if a value is not above 0
	Binary       // logarithmic, with ticks at powers of two, and 0 as a place of its own
	Named
	Dates // seconds since 1970
)

// scale is an Axis fitted to its values. The library sees only their places, which are linear.
type scale struct {
	Axis
	chartdraw.ContinuousRange
	zero  float64 // the place of 0 on a Binary axis
	ticks []chartdraw.Tick
}

// GetTicks implements chartdraw.TicksProvider.
func (s *scale) GetTicks(chartdraw.ValueFormatter) []chartdraw.Tick { return s.ticks }

func (s *scale) gridLines() (lines []chartdraw.GridLine) {
	for _, t := range s.ticks {
		lines = append(lines, chartdraw.GridLine{Value: t.Value})
	}
	return lines
}

// place keeps a value that is out of view at the edge.
func (s *scale) place(v float64) float64 { return min(max(s.unbounded(v), s.Min), s.Max) }

func (s *scale) unbounded(v float64) float64 {
	switch {
	case s.Scale != Log && s.Scale != Binary:
		return v
	case v <= 0:
		return s.zero
	}
	return math.Log2(v)
}

func (s *scale) shows(v float64) bool { return s.place(v) == s.unbounded(v) }

func (s *scale) tick(v float64, label string) {
	if s.shows(v) {
		s.ticks = append(s.ticks, chartdraw.Tick{Value: s.place(v), Label: label})
	}
}

// mostTicks leaves room for labels such as "256 KiB".
const mostTicks = 8

// fit returns the scale for some values. A Named axis that is vertical runs down.
func (a Axis) fit(values []float64, vertical bool) *scale {
	if a.Scale == Named {
		return a.named(vertical, len(a.Names), 44)
	}
	values = slices.DeleteFunc(slices.Concat(values, a.Include), func(v float64) bool { return !drawable(v) })
	if len(values) == 0 {
		values = []float64{1}
	}
	low, high := slices.Min(values), slices.Max(values)
	if a.Scale == Log && low <= 0 || a.Scale == Binary && (low < 0 || high == 0) {
		a.Scale = Linear
	}
	a.Label = shorten(a.Label, 70)
	s := &scale{Axis: a}
	if a.Scale == Binary && low == 0 {
		s.zero = math.Floor(math.Log2(slices.Min(slices.DeleteFunc(values, func(v float64) bool { return v == 0 })))) - 1
	}
	s.Min, s.Max = s.unbounded(low), s.unbounded(high)
	// Without a least span, the noise of equal figures would fill the chart.
	least := map[Scale]float64{Linear: 0.04 * max(math.Abs(low), math.Abs(high)), Whole: 1, Log: 0.06, Binary: 1, Dates: 4}[a.Scale]
	if least == 0 {
		least = 1
	}
	padding := 0.035
	if vertical { // for the labels of guides
		padding = 0.12
	}
	room := max(0, least-s.GetDelta())/2 + max(least, s.GetDelta())*padding
	s.Min, s.Max = s.Min-room, s.Max+room
	if a.Scale == Linear && low >= 0 {
		s.Min = max(s.Min, 0)
	}
	switch a.Scale {
	case Binary:
		s.binaryTicks(low == 0)
	case Log:
		s.logTicks()
	case Dates:
		s.dateTicks()
	default:
		s.evenTicks(s.Min, s.Max)
	}
	if s.ticks == nil { // the library needs one
		s.tick(low, s.Format(low))
	}
	return s
}

// named labels up to most of the places, in up to so many letters.
func (a Axis) named(vertical bool, most, letters int) *scale {
	s := &scale{Axis: a}
	s.Min, s.Max, s.Descending = -0.5, float64(len(a.Names))-0.5, vertical
	for i := 0; i < len(a.Names); i += (len(a.Names) + most - 1) / most {
		s.tick(float64(i), shorten(a.Names[i], letters))
	}
	return s
}

// Format writes a value of the axis.
func (a Axis) Format(v float64) string {
	if a.Scale == Binary && v > 0 && v < 1 && a.Unit == "" && math.Exp2(math.Round(math.Log2(v))) == v {
		return "1/" + number.Digits(1/v, 6)
	}
	return number.Human(v, a.Unit)
}

// Precise writes a value in base units to so many digits.
func Precise(v float64, unit number.Unit, digits int) string {
	return number.Digits(v/unit.Size, digits) + strings.TrimPrefix(unit.Format(0), "0")
}

func (s *scale) evenTicks(from, to float64) {
	unit := number.UnitFor(max(math.Abs(from), math.Abs(to)), s.Unit)
	rough := (to - from) / unit.Size / (mostTicks - 2)
	step := math.Pow10(int(math.Floor(math.Log10(rough))))
	for _, factor := range []float64{1, 2, 5, 10} {
		if step*factor >= rough {
			step *= factor
			break
		}
	}
	if s.Scale == Whole {
		step = max(step, 1)
	}
	step *= unit.Size
	for i := range mostTicks {
		v := (math.Ceil(from/step) + float64(i)) * step
		s.tick(v, Precise(v, unit, 6))
	}
}

func (s *scale) logTicks() {
	from, to := math.Exp2(s.Min), math.Exp2(s.Max)
	decades := math.Log10(to / from)
	factors := []float64{1}
	switch {
	case decades < 0.9:
		s.evenTicks(from, to)
		return
	case decades < 2.7:
		factors = []float64{1, 2, 5}
	}
	for power := int(math.Floor(math.Log10(from))); math.Pow10(power) <= to; power += int(decades/mostTicks) + 1 {
		for _, factor := range factors {
			s.tick(factor*math.Pow10(power), s.Format(factor*math.Pow10(power)))
		}
	}
}

func (s *scale) binaryTicks(withZero bool) {
	step := math.Ceil(s.GetDelta() / mostTicks)
	first := math.Ceil(s.Min/step) * step
	if withZero {
		s.tick(0, s.Format(0))
		first = math.Ceil((s.zero+max(1, 0.6*step))/step) * step
	}
	for power := first; power <= s.Max; power += step {
		s.tick(math.Exp2(power), s.Format(math.Exp2(power)))
	}
}

func (s *scale) dateTicks() {
	const minute, hour, day = 60, 3600, 86400
	step := math.Ceil(s.GetDelta()/5/day) * day
	for _, fine := range []float64{12 * hour, 6 * hour, 2 * hour, hour, 30 * minute, 10 * minute, 5 * minute, minute, 30, 10, 5, 1} {
		if s.GetDelta()/fine <= 6 {
			step = fine
		}
	}
	layout := time.DateOnly
	if step < minute {
		layout = time.TimeOnly
	} else if step < day {
		layout = "Jan 2 15:04"
	}
	for i := range mostTicks {
		t := (math.Ceil(s.Min/step) + float64(i)) * step
		s.tick(t, time.Unix(int64(t), 0).UTC().Format(layout))
	}
}
