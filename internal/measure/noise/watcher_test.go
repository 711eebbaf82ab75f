package noise

import (
	"math"
	"strings"
	"testing"

	"gobench/internal/platform/machine"
	"gobench/internal/platform/machine/machinetest"
	"gobench/kernels/spin"
)

// watched returns a watcher that has seen a daemon take a tenth of its time, and had room for that many gaps.
func watched(room int) *watcher {
	s := spin.Stretch{Until: span, Last: span, Threshold: us}
	for _, g := range seen(1, daemon(2*ms, 17.5*ms)) {
		s.Count, s.Lost, s.Longest = s.Count+1, s.Lost+g.Length, max(s.Longest, g.Length)
		if len(s.Gaps) < room {
			s.Gaps = append(s.Gaps, g)
		}
	}
	return &watcher{
		cpu: 3, hz: 1e9, stretches: [3]spin.Stretch{measured: s, linger: {First: span, Last: span}},
		after: moment{ticks: span, seconds: span / 1e9, waited: 0.18, turns: s.Count},
	}
}

func TestFigures(t *testing.T) {
	near := func(got, want float64) bool { return math.Abs(got/want-1) < 0.03 }
	for _, room := range []int{1000, 30} {
		w := watched(room)
		if c := w.summarise(0); !near(c.Share(), 0.1) || !near(c.Period, 0.02) || !near(c.Longest, 2.4e-3) || !near(c.Waited, 0.18) || w.check() != nil {
			t.Errorf("room for %d: %+v, %v", room, c, w.check())
		}
	}
	// A stall that began before the time did.
	w := watched(1000)
	w.stretches[settle].Until = -span
	if c := w.summarise(0); !near(c.Share(), 0.55) || !near(c.Longest, 2) {
		t.Errorf("%+v", c)
	}
}

func TestEachCheckCanFail(t *testing.T) {
	for want, spoil := range map[string]func(*watcher){
		"moved a pinned thread off CPU 3":        func(w *watcher) { w.moved = true },
		"went backwards":                         func(w *watcher) { w.stretches[settle].Backwards = 1 },
		"changed its rate from 1 GHz to 800 MHz": func(w *watcher) { w.after.seconds *= 1.25 },
		"not watched to the end":                 func(w *watcher) { w.stretches[measured].Last-- },
		"add up to":                              func(w *watcher) { w.stretches[measured].Gaps[5].Length-- },
		"off CPU 3 for 300 ms":                   func(w *watcher) { w.after.waited = 0.3 },
	} {
		w := watched(1000)
		spoil(w)
		if err := w.check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %q", err, want)
		}
	}
}

func TestQuota(t *testing.T) {
	tree := machinetest.TwoSockets()
	tree.Put("0::/job", "proc/self/cgroup")
	tree.Put("200000 100000", "sys/fs/cgroup/job/cpu.max")
	if m := machine.Read(tree.FS()); CheckQuota(m, 2) != nil || CheckQuota(m, 3) == nil {
		t.Errorf("with the time of 2 CPUs: %v, and %v", CheckQuota(m, 2), CheckQuota(m, 3))
	}
}
