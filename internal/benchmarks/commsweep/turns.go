package commsweep

import (
	"slices"

	"gobench/internal/measure"
	"gobench/internal/platform/job"
)

// bandSeconds is about how long the rows of a sweep are held back, while their sizes are sampled in turns.
const bandSeconds = 1

// SweepAll measures the case of each size, and emits the results in order. Without a count, it takes the sizes
// in bands, and visits those of a band in rounds. It stops after a size that fails its check, and then returns false.
func (d *Driver) SweepAll(sizes []int64, caseOf func(size int64) Case) bool {
	var band []*measurement
	seconds := 0.0
	for i := range d.Run.Steps(len(sizes), "size") {
		start := measure.Now()
		m := d.beginAll(caseOf(sizes[i]))
		band = append(band, m)
		if i < len(sizes)-1 && m.wrong == nil && band[0].wanted() {
			seconds += d.Run.All.Combine((measure.Now()-start).Seconds(), job.Max) + m.turns.Seconds()
			if seconds < bandSeconds {
				continue
			}
		}
		if !d.finishBandAll(band) {
			return false
		}
		band, seconds = nil, 0
	}
	return true
}

// MeasureAll measures a case by itself, and emits the result.
func (d *Driver) MeasureAll(c Case) { d.finishBandAll([]*measurement{d.beginAll(c)}) }

// finishBandAll makes the remaining rounds, and emits the results up to the first that fails its check.
func (d *Driver) finishBandAll(band []*measurement) bool {
	for slices.ContainsFunc(band, (*measurement).wanted) {
		for _, m := range band {
			if m.wanted() {
				d.prepareAll(m)
				d.visitAll(m)
			}
		}
	}
	var samples []*measure.Samples
	for _, m := range band {
		samples = append(samples, &m.samples)
	}
	measure.ForgetBriefWaits(samples)
	for _, m := range band {
		res := d.resultAll(m)
		d.Run.Emit(res)
		if res.Error != "" {
			return false
		}
	}
	return true
}
