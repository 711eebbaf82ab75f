package verdict

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// judgeNoise returns the state of each of some hosts of one kind, and the number of watches.
func judgeNoise(hosts int, lost func(host, watch int) Noise) (states []State, watches int) {
	j := Rule{Tolerance: 0.1}.NewNoiseJudge(make([]string, hosts))
	for j.Watches == 0 || j.Suspects() != nil {
		watch := make([]*Noise, hosts)
		for i := range watch {
			watch[i] = new(lost(i, j.Watches))
		}
		j.Add(watch)
	}
	for i := range hosts {
		f := Finding{State: OK}
		j.Conclude(i, &f)
		states = append(states, f.State)
	}
	return states, j.Watches
}

func TestNoiseVerdicts(t *testing.T) {
	for name, c := range map[string]struct {
		hosts, noisy int
		usual        float64
		noise        Noise
		state        State
		watches      int
	}{
		"among 4":               {4, 1, 0.002, Noise{Share: 0.03}, Slow, 6},
		"among 32":              {32, 1, 0.002, Noise{Share: 0.03}, Slow, 3},
		"half of 4":             {4, 2, 0.002, Noise{Share: 0.03}, Slow, 12},
		"half of 100":           {100, 50, 0.002, Noise{Share: 0.03}, Unjudged, 12},
		"too few peers":         {2, 1, 0.002, Noise{Share: 0.03}, OK, 1},
		"many times, yet small": {4, 1, 0.0001, Noise{Share: 0.019}, OK, 1},
		"all hosts are noisy":   {4, 1, 0.03, Noise{Share: 0.08}, OK, 1},
		"other work":            {4, 1, 0.002, Noise{Share: 0.5, OtherWork: "stress"}, Busy, 3},
	} {
		states, watches := judgeNoise(c.hosts, func(host, _ int) Noise {
			if host < c.noisy {
				return c.noise
			}
			return Noise{Share: c.usual}
		})
		if want := append(slices.Repeat([]State{c.state}, c.noisy), slices.Repeat([]State{OK}, c.hosts-c.noisy)...); !slices.Equal(states, want) || watches != c.watches {
			t.Errorf("%s: %v after %d watches, want %v after %d", name, states, watches, want, c.watches)
		}
	}
}

func TestNoiseDoesNotBlameABusyHost(t *testing.T) {
	j := Rule{}.NewNoiseJudge(make([]string, 4))
	for range mostWatches {
		j.Add([]*Noise{{Share: 0.05}, {}, {}, {}})
	}
	f := Finding{State: Busy, Reasons: []string{"busy: stress"}}
	if j.Conclude(0, &f); f.State != Busy || len(f.Reasons) != 2 {
		t.Errorf("%+v", f)
	}
}

// Healthy hosts here are wild: one watch in four is three times the median. A planted daemon is on quiet hosts.
func TestNoiseErrorRates(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, hosts := range []int{3, 4, 16, 200} {
		checks, alarms, misses := 40_000/hosts, 0, 0
		for range checks {
			states, _ := judgeNoise(hosts, func(int, int) Noise { return Noise{Share: 0.01 * math.Exp(1.6*random.NormFloat64())} })
			if slices.Contains(states, Slow) {
				alarms++
			}
		}
		for range 100 {
			states, _ := judgeNoise(hosts, func(host, _ int) Noise {
				return Noise{Share: 0.002*math.Exp(0.5*random.NormFloat64()) + 0.03*float64(max(0, 1-host))}
			})
			if states[0] != Slow {
				misses++
			}
		}
		t.Logf("%d hosts: %d alarms in %d checks, and %d misses in 100", hosts, alarms, checks, misses)
		if float64(alarms) > noiseChance*float64(checks)+1 || misses > 1 {
			t.Fail()
		}
	}
}
