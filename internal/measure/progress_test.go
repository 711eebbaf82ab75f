package measure

import (
	"slices"
	"testing"
	"time"

	"gobench/internal/bench"
	"gobench/internal/platform/job"
)

type screen struct {
	unheard
	shown []string
}

func (s *screen) Show(status string, _ time.Duration) bool {
	s.shown = append(s.shown, status)
	return false
}

func watchedRun(t *testing.T) (*Run, *screen) {
	s := &screen{}
	return NewRun(job.NewGroup(job.Lone{}, func(err error) { t.Fatal(err) }), &job.Roster{}, job.Site{}, bench.Args{}, s), s
}

func TestNothingIsShownNearTheSamples(t *testing.T) {
	r, s := watchedRun(t)
	r.Phase("filling")
	r.Timing("timing")
	for i := range r.Steps(3, "size") {
		r.Phase("preparing")
		r.Timing("timing")
		if i == 1 {
			r.Show("warming up")
			break
		}
	}
	r.Phase("checking")
	if want := []string{"filling", "size 1 of 3", "size 2 of 3", "size 2 of 3, warming up", "checking"}; !slices.Equal(s.shown, want) {
		t.Errorf("got %q, want %q", s.shown, want)
	}
}

func TestOnlyLongSamplingIsForecast(t *testing.T) {
	r, s := watchedRun(t)
	for _, each := range []time.Duration{0, time.Millisecond, time.Second} {
		f := forecast{run: r, what: "triad", count: 100, each: each}
		f.before(10, 20)
	}
	if want := []string{"timing triad, sample 11 of 100, about 1m30s left"}; !slices.Equal(s.shown, want) {
		t.Errorf("got %q, want %q", s.shown, want)
	}
}
