package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"gobench/internal/base/number"
	"gobench/internal/measure/noise"
	"gobench/internal/platform/busy"
	"gobench/internal/platform/job"
	"gobench/internal/platform/machine"
	"gobench/internal/results/record"
	"gobench/internal/results/verdict"
)

// measureNoise is a variable so that tests do not depend on what else the machine runs.
var measureNoise = noise.MeasureAll

// noiseWatch is a check's search for hosts that lose time to their system.
type noiseWatch struct {
	wanted bool
	// The rest is on rank 0 only.
	judge  *verdict.NoiseJudge
	trials []verdict.NoiseTrial
	missed []error // why a host was not watched
}

// beginNoiseAll takes the first watch, if any hosts have enough peers. It comes before the kernels and the later
// ones after them, so that work which lasts only some seconds cannot be in all.
func (c *checker) beginNoiseAll() {
	kinds, alike := make([]string, len(c.hosts)), map[string]int{}
	for i, h := range c.hosts {
		kinds[i] = h.kind()
		alike[kinds[i]]++
		c.noise.wanted = c.noise.wanted || alike[kinds[i]] >= verdict.LeastPeers
	}
	c.noise.wanted = c.r.All.Any(c.noise.wanted)
	if c.noise.wanted {
		c.noise.judge, c.noise.missed = c.rule.NewNoiseJudge(kinds), make([]error, len(c.hosts))
		c.watchNoiseAll(nil)
	}
}

// watchNoiseAll watches every host once, on the CPUs of its kernels. otherWork is set on a suspect's first rank.
func (c *checker) watchNoiseAll(otherWork func() string) {
	plan := noise.Plan{Duration: time.Second, Threshold: time.Microsecond, WorstOnly: true}
	if quick.Get(c.r) {
		plan.Duration /= 2
	}
	var mine struct{ Refused, OtherWork string }
	if c.r.LocalRank == 0 {
		cpus := c.request(nil).Pinned()
		if err := noise.CheckQuota(machine.Here(), len(cpus)); err != nil {
			mine.Refused = err.Error()
		} else {
			plan.CPUs, plan.Explain = cpus, true
		}
	}
	hosts := measureNoise(c.r, plan)
	if otherWork != nil {
		mine.OtherWork = otherWork()
	}
	notes := gatherByHostAll(c.r, &mine)
	if c.r.Rank != 0 {
		return
	}
	watch := make([]*verdict.Noise, len(hosts))
	for i, h := range hosts {
		if err := cmp.Or(h.Failed, h.Wrong); err != nil || notes[i].Refused != "" {
			c.noise.missed[i] = cmp.Or(err, errors.New(notes[i].Refused))
			continue
		}
		worst := h.Worst()
		watch[i] = &verdict.Noise{
			CPU: worst.CPU, Share: worst.Share(), Period: worst.Period, Cause: worst.Cause.Text, OtherWork: cmp.Or(notes[i].OtherWork, heldBy(worst)),
		}
	}
	c.noise.judge.Add(watch)
}

// heldBy is the rule of busy.Watch for one CPU. It also holds for work that /proc hides.
func heldBy(c noise.Core) string {
	if share := c.Waited / c.Seconds; share > busy.Share {
		return fmt.Sprintf("other processes used %s of a core", number.Human(100*share, "%"))
	}
	return ""
}

// finishNoiseAll repeats the watch while that can change a verdict, and adds to the findings.
func (c *checker) finishNoiseAll() {
	if !c.noise.wanted {
		return
	}
	for {
		var suspects []int
		if c.r.Rank == 0 {
			suspects = c.noise.judge.Suspects()
		}
		suspects = job.FromRankZero(c.r.All.Group, suspects)
		if suspects == nil {
			break
		}
		var otherWork func() string
		if c.r.LocalRank == 0 && slices.Contains(suspects, c.r.Host) {
			otherWork = watchCores(c.cpus, c.r.Size)
		}
		c.watchNoiseAll(otherWork)
	}
	for i := range c.findings {
		c.noise.trials = append(c.noise.trials, c.noise.judge.Conclude(i, &c.findings[i]))
		if err := c.noise.missed[i]; err != nil {
			c.findings[i].Add(verdict.OK, "its noise was not measured: "+err.Error())
		}
	}
}

// note stores a host's noise with its verdict. It is no metric: healthy hosts differ severalfold from day to day.
func (w *noiseWatch) note(host int, info record.Values) {
	if w.trials == nil || w.trials[host].Limit == 0 {
		return
	}
	t := w.trials[host]
	info["noise_lost"], info["noise_limit"] = record.Float(100*t.Best.Share), record.Float(100*t.Limit)
	info["noise_cpu"], info["noise_period"], info["noise_cause"] = record.Int(t.Best.CPU), record.Float(t.Best.Period), record.Text(t.Best.Cause)
}
