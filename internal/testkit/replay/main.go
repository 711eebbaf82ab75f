// Replay counts the judge's false alarms and misses on real launches, for scripts/count-compare-errors. Each
// argument is the record of an experiment with two equal lines. A trial takes some consecutive launches of it, so
// trials overlap. A slowdown is planted by scaling B's figures, so the noise is real.
package main

import (
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/floats"

	"gobench/internal/base/fault"
	"gobench/internal/base/text"

	"gobench/internal/bench"
	"gobench/internal/results/compare"
	"gobench/internal/results/record"
)

const (
	plantedFrom = 16 << 10 // bytes; rows without a size are all slowed
	mostTrials  = 40       // of each kind
	floor       = 0.95
	abTime      = 60 * time.Second
)

var (
	slowdowns = []float64{1, 1.1, 2}
	question  = compare.Question{Margin: compare.DefaultMargin}
)

type runs = []*record.Record

func main() {
	rows := [][]string{{"launches", "trial", "trials", "equal: change", "exit 1", "10%: found", "sizes", "others", "2 times: found", "exit 0"}}
	for _, path := range os.Args[1:] {
		r, err := record.Read(path)
		if err != nil || r.Experiment == nil {
			log.Fatalf("%s is no experiment: %v", path, err)
		}
		add := func(trial string, count int, judge func(first int, slowdown float64) compare.Comparison) {
			if count > 0 {
				rows = append(rows, append([]string{strings.TrimSuffix(filepath.Base(path), ".json"), trial}, tally(count, judge)...))
			}
		}
		all := separate(r)
		rounds := min(len(r.Experiment.Rounds), int(float64(len(r.Experiment.Rounds)+1)*abTime.Seconds()/r.Seconds)-1)
		add(fmt.Sprintf("ab, up to %d rounds", rounds), len(r.Experiment.Rounds)-rounds+1, func(first int, slowdown float64) compare.Comparison {
			return experiment(r, r.Experiment.Rounds[first:first+rounds], slowdown)
		})
		for _, n := range []int{1, 4, 10} {
			add(fmt.Sprintf("%d a side, in blocks", n), len(all)-2*n+1, func(first int, slowdown float64) compare.Comparison {
				return compare.Runs(all[first:first+n], slowed(all[first+n:first+2*n], slowdown), question, func() runs { return nil })
			})
			if n > 1 {
				add(fmt.Sprintf("%d a side, in turns", n), len(all)-2*n+1, func(first int, slowdown float64) compare.Comparison {
					var sides [2]runs
					for i, launch := range all[first : first+2*n] {
						sides[i%2] = append(sides[i%2], launch)
					}
					return compare.Runs(sides[0], slowed(sides[1], slowdown), question, func() runs { return nil })
				})
			}
		}
		for _, n := range []int{7, 20} {
			add(fmt.Sprintf("1 a side, %d stored", n), len(all)-n-1, func(first int, slowdown float64) compare.Comparison {
				return compare.Runs(all[first+n:][:1], slowed(all[first+n+1:][:1], slowdown), question, func() runs { return all[first : first+n] })
			})
			add(fmt.Sprintf("history of %d", n), len(all)-n, func(first int, slowdown float64) compare.Comparison {
				return compare.History(slowed(all[first+n:][:1], slowdown), all[first:first+n], question)
			})
		}
	}
	fmt.Print(text.Table(rows))
}

// tally returns a row's counts. "sizes" is the share of the slowed points that were found, and "others" counts
// the trials in which another point showed a change.
func tally(count int, judge func(first int, slowdown float64) compare.Comparison) []string {
	type counts struct{ changed, found, others, points, pointsFound, exit0, exit1 int }
	one := func(yes bool) int { return map[bool]int{true: 1}[yes] }
	of, trials := make([]counts, len(slowdowns)), 0
	for first := 0; first < count; first += (count + mostTrials - 1) / mostTrials {
		trials++
		for i, slowdown := range slowdowns {
			c, n := judge(first, slowdown), &of[i]
			found, others := 0, 0
			for _, p := range c.Points {
				n.points += one(planted(p.Params))
				found += one(planted(p.Params) && p.Verdict == compare.Worse)
				others += one(!planted(p.Params) && p.Changed())
			}
			code := fault.Code(c.Gate(floor))
			n.changed += one(slices.ContainsFunc(c.Points, func(p compare.Point) bool { return p.Changed() }))
			n.found, n.pointsFound, n.others = n.found+one(found > 0), n.pointsFound+found, n.others+one(others > 0)
			n.exit0, n.exit1 = n.exit0+one(code == 0), n.exit1+one(code == fault.Failed)
		}
	}
	share := func(part, whole int) string { return fmt.Sprintf("%.0f%%", 100*float64(part)/float64(whole)) }
	return []string{
		fmt.Sprint(trials), share(of[0].changed, trials), share(of[0].exit1, trials),
		share(of[1].found, trials), share(of[1].pointsFound, of[1].points), share(of[1].others, trials),
		share(of[2].found, trials), share(of[2].exit0, trials),
	}
}

func planted(params record.Values) bool {
	size, has := params[record.SizeParam]
	return !has || size.Int() >= plantedFrom
}

// separate makes a run of each launch.
func separate(r *record.Record) (all runs) {
	for _, l := range r.ByLaunch() {
		alone := *l.Run
		alone.ID, alone.Started, alone.Parts, alone.Experiment, alone.Results = l.ID, l.Started, nil, nil, l.Figures
		for _, res := range l.Figures {
			delete(res.Params, record.SideParam)
		}
		all = append(all, &alone)
	}
	return all
}

// slow returns a copy of a run in which the planted rows of some launches take longer.
func slow(r *record.Record, slowdown float64, chosen func(part int) bool) *record.Record {
	slower := *r
	slower.Results = slices.Clone(r.Results)
	for i := range slower.Results {
		if res := &slower.Results[i]; planted(res.Params) && chosen(res.Part) {
			res.Metrics = maps.Clone(res.Metrics)
			for name, m := range res.Metrics {
				factor := 1 / slowdown
				if m.Better == bench.Lower {
					factor = slowdown
				}
				m.Value, m.Min, m.Median, m.Max = factor*m.Value, factor*m.Min, factor*m.Median, factor*m.Max
				m.Samples = floats.ScaleTo(make([]float64, len(m.Samples)), factor, m.Samples)
				res.Metrics[name] = m
			}
		}
	}
	return &slower
}

func slowed(launches runs, slowdown float64) (slower runs) {
	for _, r := range launches {
		slower = append(slower, slow(r, slowdown, func(int) bool { return true }))
	}
	return slower
}

// experiment follows the stopping rule of ab through some rounds.
func experiment(r *record.Record, rounds [][]int, slowdown float64) compare.Comparison {
	r = slow(r, slowdown, func(part int) bool {
		return slices.ContainsFunc(rounds, func(parts []int) bool { return parts[1] == part })
	})
	r.Experiment = &record.Experiment{Sides: r.Experiment.Sides, Margin: question.Margin, Level: compare.LastLevel}
	for _, parts := range rounds {
		r.Experiment.Rounds = append(r.Experiment.Rounds, parts)
		if level, stop := compare.Look(r, 0); stop {
			r.Experiment.Level = level
			break
		}
	}
	return compare.Experiment(r)[0]
}
