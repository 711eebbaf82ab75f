package verdict

import (
	"fmt"

	"gobench/internal/base/number"
	"gobench/internal/bench"
)

// Noise is what a host's worst CPU lost in one watch.
type Noise struct {
	CPU int
	// Share is the fraction of its time that it lost. Period is in seconds, and 0 if there is none.
	Share, Period float64
	Cause         string
	// OtherWork is set if the host was busy meanwhile, as busy.Watch describes that.
	OtherWork string
}

const (
	// A CPU may lose noiseFactor times the median of its peers, or the median and a share of the tolerance. That is
	// less than the whole, since a job that synchronises loses what any of its CPUs does.
	noiseFactor, noiseOfTolerance, leastNoise = 3, 0.2, 0.005
	// A host is blamed after this many watches at least, once luck would explain it in under noiseChance of all checks.
	leastWatches, mostWatches = 3, 12
	noiseChance               = 1e-3
)

// NoiseJudge finds the hosts that lose much more time than their peers in every watch. All hosts are watched
// each time, so what strikes all of them at once blames none.
type NoiseJudge struct {
	rule  Rule
	kinds []string
	hosts []NoiseTrial
	// Watches counts the calls of Add.
	Watches int
}

// NoiseTrial is what is known of one host.
type NoiseTrial struct {
	// Best is its watch that lost least, with the Median of its peers and the Limit of that time. Limit is 0 if it has not been judged.
	Best          Noise
	Median, Limit float64
	cleared       bool
	// luck is the chance that a host like any other would have missed the limit in all of these watches.
	luck      float64
	otherWork string
}

// NewNoiseJudge takes the kind of each host.
func (r Rule) NewNoiseJudge(kinds []string) *NoiseJudge {
	j := &NoiseJudge{rule: r, kinds: kinds, hosts: make([]NoiseTrial, len(kinds))}
	for i := range j.hosts {
		j.hosts[i].luck = 1
	}
	return j
}

// Add takes a watch of all hosts, with nil for those that could not be watched.
func (j *NoiseJudge) Add(watch []*Noise) {
	j.Watches++
	shares := map[string][]float64{}
	for i, n := range watch {
		if n != nil {
			shares[j.kinds[i]] = append(shares[j.kinds[i]], n.Share)
		}
	}
	type reference struct{ median, limit, missing float64 }
	references := map[string]reference{}
	for kind, all := range shares {
		ref := reference{median: Figure{Metric: bench.Metric{Better: bench.Lower}}.typical(all)}
		ref.limit = max(noiseFactor*ref.median, ref.median+max(noiseOfTolerance*j.rule.Tolerance, leastNoise))
		for _, share := range all {
			if share > ref.limit {
				ref.missing += 1 / float64(len(all))
			}
		}
		references[kind] = ref
	}
	for i, n := range watch {
		t, ref := &j.hosts[i], references[j.kinds[i]]
		if t.cleared || n == nil || len(shares[j.kinds[i]]) < LeastPeers {
			t.cleared = true
			continue
		}
		t.cleared, t.luck = n.Share <= ref.limit, t.luck*ref.missing
		if t.cleared || t.Limit == 0 || n.Share < t.Best.Share {
			t.Best, t.Median, t.Limit = *n, ref.median, ref.limit
		}
		if n.OtherWork != "" {
			t.otherWork = n.OtherWork
		}
	}
}

func (j *NoiseJudge) proven(t NoiseTrial) bool {
	return j.Watches >= leastWatches && t.luck*float64(len(j.hosts)) <= noiseChance
}

// Suspects returns the hosts that have missed the limit every time, or nil if another watch would change no verdict.
func (j *NoiseJudge) Suspects() (hosts []int) {
	open := false
	for i, t := range j.hosts {
		if !t.cleared {
			// A busy host cannot be blamed, so it needs no proof.
			hosts, open = append(hosts, i), open || !j.proven(t) && (t.otherWork == "" || j.Watches < leastWatches)
		}
	}
	if !open || j.Watches >= mostWatches {
		return nil
	}
	return hosts
}

// Conclude adds to a host's finding on its kernels, and returns its trial.
func (j *NoiseJudge) Conclude(host int, f *Finding) NoiseTrial {
	t := j.hosts[host]
	if t.cleared {
		return t
	}
	every := ""
	if t.Best.Period > 0 {
		every = ", every " + number.Human(t.Best.Period, "s")
	}
	reason := fmt.Sprintf("noise: CPU %d lost %s of its time%s, where the median host's worst lost %s; cause: %s",
		t.Best.CPU, number.Human(100*t.Best.Share, "%"), every, number.Human(100*t.Median, "%"), t.Best.Cause)
	switch {
	case f.State == Busy: // the same work may be the cause
		f.Add(Busy, reason)
	case t.otherWork != "" || j.proven(t):
		f.Blame(Slow, t.otherWork, reason)
	default:
		f.Add(Unjudged, reason+"; so many of its peers lost as much that this may be chance")
	}
	return t
}
