package stream

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"gobench/internal/bench"
	"gobench/internal/job"
	"gobench/internal/number"
	"gobench/internal/record"
	"gobench/internal/stats"
	"gobench/kernels"
)

// timings hold, for each step, the seconds of every pass: with both barriers, and of the loop alone.
type timings struct{ pass, loop [len(steps)][]float64 }

func run(r *bench.Run) error {
	isas, err := r.ISAs()
	if err != nil {
		return err
	}
	enough := beyondCache(r)
	s, err := size(r, enough)
	if err != nil {
		return err
	}
	p, err := r.Place(bench.PerCore)
	if err != nil {
		return err
	}
	defer p.Stop()
	r.Phase("filling the arrays")
	a, err := allocate(r, p, s)
	if err != nil {
		return err
	}
	defer a.block.Free()
	a.fill()
	info := record.Values{"threads": record.Int(p.Size()), "huge_page_bytes": record.Int(r.CountHugePages())}
	if each := s.total / int64(r.Size) * 8; each < cacheMultiple*p.CacheShare {
		r.Warnf("arrays of %s a rank may fit in cache; for memory bandwidth, use --per-rank %dMiB or more",
			number.FormatSize(each), (cacheMultiple*p.CacheShare-1)>>20+1)
	}

	variants, err := tune(r, a, isas, enough)
	if err != nil {
		return err
	}
	var passes [len(steps)]func()
	for i, st := range steps {
		passes[i] = a.pass(st, loopOf(st.Kernel, variants[i]), s.n)
	}
	t, wrong := measure(r, a, passes)
	report(r, s, t, variants, info, r.Agree(wrong))
	return nil
}

// measure warms up, times every pass and checks the arrays. It returns the first wrong element.
func measure(r *bench.Run, a *arrays, passes [len(steps)]func()) (t timings, wrong error) {
	rounds := int(r.Int(ntest))
	for i := range steps {
		t.pass[i], t.loop[i] = slices.Repeat([]float64{0}, rounds), slices.Repeat([]float64{0}, rounds)
	}
	r.Timing("warming up")
	for end := bench.Now() + time.Duration(r.Int(twarm))*time.Millisecond; bench.Now() < end; r.Progress() {
		passes[triad]()
	}
	for first := 0; first < rounds; first += roundsPerCheck {
		last := min(rounds, first+roundsPerCheck)
		a.fill()
		r.Timing("timing the kernels")
		r.Barrier()
		for round := first; round < last; round++ {
			for i, pass := range passes {
				t0 := bench.Now()
				r.Barrier()
				t1 := bench.Now()
				pass()
				t2 := bench.Now()
				r.Barrier()
				t.pass[i][round], t.loop[i][round] = (bench.Now() - t0).Seconds(), (t2 - t1).Seconds()
				r.Progress()
			}
		}
		r.Timing("checking the arrays")
		wrong = cmp.Or(wrong, a.verify(last-first))
	}
	return t, wrong
}

// report reduces the timings over the ranks and emits a result for each step.
func report(r *bench.Run, s share, t timings, variants [len(steps)]kernels.Variant, info record.Values, wrong error) {
	r.Phase("collecting the times")
	tick := bench.ClockTick().Seconds()
	info["clock_tick"] = record.Float(tick)
	for i, st := range steps {
		pass, loop := t.pass[i][1:], t.loop[i][1:]
		own := r.OwnTimes(loop, bench.Best)
		// Both barriers are inside a pass, so even the least time spans the slowest rank's work.
		r.Reduce(pass, job.Min)
		r.Reduce(loop, job.Max)
		chosen := job.Gather(r.Group, variants[i])
		if r.Rank != 0 {
			continue
		}
		bandwidth, slowest := bench.Bandwidth.Rate(float64(st.Bytes(s.total)), pass, bench.Best), loopTime.Of(loop, bench.Best)
		if slowest.Ranks = own; own != nil && !slices.Contains(own.Values, 0) {
			rates := make([]float64, r.Size)
			for rank, seconds := range own.Values {
				rates[rank] = float64(st.Bytes(split(s.total, rank, r.Size).n)) / seconds
			}
			bandwidth.Ranks = bench.Bandwidth.AcrossRanks(rates)
		}
		res := record.Result{
			Case: st.Name(), Params: record.Values{arraySize.Name: record.Int(s.total)}, Valid: wrong == nil,
			Info: maps.Clone(info), Warnings: doubts(pass, loop, tick),
			Metrics: map[string]record.Metric{
				bench.Bandwidth.Name: bandwidth, bench.Time.Name: bench.Time.Of(pass, bench.Best), loopTime.Name: slowest,
			},
		}
		if wrong != nil {
			res.Error = wrong.Error()
		}
		name(&res, r, chosen)
		r.Emit(res)
	}
}

// name records the variant of each hardware type, in the order of their first ranks.
func name(res *record.Result, r *bench.Run, byRank []kernels.Variant) {
	var names, counts []string
	for rank, v := range byRank {
		if r.Positions[rank].Type == len(names) {
			names, counts = append(names, v.String()), append(counts, fmt.Sprint(v.Streams))
		}
	}
	res.Variant, res.Info["streams"] = strings.Join(names, ","), record.Text(strings.Join(counts, ","))
}

// doubts are worded alike for the four steps, so that each is printed once.
func doubts(pass, loop []float64, tick float64) (warnings []string) {
	passes := stats.Sort(pass)
	switch {
	case passes.Min() < 100*tick:
		warnings = append(warnings, "a pass takes under 100 ticks of the clock; use larger arrays")
	case slices.Min(loop) < 0.9*passes.Min():
		warnings = append(warnings, "barriers and waiting take over a tenth of a pass; use larger arrays, and a core for each rank")
	}
	if passes.Median() > 1.2*passes.Min() {
		warnings = append(warnings, "the median pass is over 20% slower than the best; something else may be using the machine")
	}
	return warnings
}
