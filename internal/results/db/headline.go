package db

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gobench/internal/base/number"
	"gobench/internal/base/ordered"
	"gobench/internal/bench"
	"gobench/internal/results/record"
)

// Headline is the one figure that stands for a run, in base units.
type Headline struct {
	Of    string  `json:"of"`
	Value float64 `json:"value"`
	Unit  string  `json:"unit"`
}

// Brief is what a table for people shows in place of the Headline.
type Brief struct{ Figure, Unit, Of string }

// headline is a suite's last shown score, or else the figure of mainResult.
func headline(r *record.Record) *Headline {
	if s, ok := lastShownScore(r); ok {
		if s.Value == nil {
			return nil
		}
		return &Headline{s.ID, *s.Value, s.Unit}
	}
	res := mainResult(r)
	if res == nil {
		return nil
	}
	of, m := strings.TrimSpace(res.Case+" "+res.Headline), res.Metrics[res.Headline]
	if size, ok := res.Params[record.SizeParam]; ok {
		of += " at " + size.String() + " B"
	}
	return &Headline{of, m.Value, m.Unit}
}

func lastShownScore(r *record.Record) (record.Score, bool) {
	if r.Suite != nil {
		for _, s := range slices.Backward(r.Suite.Scores) {
			if !s.Hidden {
				return s, true
			}
		}
	}
	return record.Score{}, false
}

// mainResult has the best checked figure among the rows of the first benchmark's main case, such as the peak bandwidth
// or the least latency. In a check that has failed, it has the worst.
func mainResult(r *record.Record) (main *record.Result) {
	failedCheck := r.Verdict == record.Fail && len(r.CheckedHosts()) > 0
	for i := range r.Results {
		res := &r.Results[i]
		_, has := res.Metrics[res.Headline]
		if res.Valid && has && cmp.Or(res.MainCase, res.Case) == res.Case && (main == nil || outranks(res, main, failedCheck)) {
			main = res
		}
	}
	return main
}

// outranks reports whether a is of b's benchmark, and has a more important headline or else a better or worse figure, as asked.
func outranks(a, b *record.Result, worse bool) bool {
	if a.Bench != b.Bench || a.HeadlineOrder != b.HeadlineOrder {
		return a.Bench == b.Bench && a.HeadlineOrder < b.HeadlineOrder
	}
	m := a.Metrics[a.Headline]
	isBetter := (m.Value > b.Metrics[b.Headline].Value) == (m.Better != bench.Lower)
	return isBetter != worse
}

// brief says first what fell short. Of a check it counts the hosts and of an experiment the rounds, since no one figure
// stands for those.
func brief(r *record.Record) *Brief {
	if e := r.Experiment; e != nil && len(e.Sides) > 1 {
		var others []string
		for _, side := range e.Sides[1:] {
			others = append(others, side.Name)
		}
		return &Brief{fmt.Sprint(len(e.Rounds)), "rounds", Abbreviate(others) + " against " + e.Sides[0].Name}
	}
	if r.Suite != nil {
		if at := slices.IndexFunc(r.Suite.Scores, record.Score.Short); at >= 0 {
			s := r.Suite.Scores[at]
			return briefFigure(*s.Value, s.Unit, s.ID+" falls short")
		}
	}
	hosts := briefOfHosts(r)
	s, scored := lastShownScore(r)
	if hosts != nil && (!scored || r.Verdict == record.Fail) {
		return hosts
	}
	if scored && r.Suite.Card { // its last score has no unit, and means little by itself
		s = r.Suite.Scores[slices.IndexFunc(r.Suite.Scores, func(s record.Score) bool { return !s.Hidden })]
	}
	if scored && s.Value != nil {
		return briefFigure(*s.Value, s.Unit, s.ID)
	}
	res := mainResult(r)
	if scored || res == nil {
		return nil
	}
	of, m := strings.TrimSpace(res.Case+" "+res.Headline), res.Metrics[res.Headline]
	if res.Case == res.Headline || res.Case == "all" {
		of = res.Headline
	}
	if size := res.Params[record.SizeParam]; size.IsNumber() {
		of += " at " + number.Human(size.Float(), "B")
	}
	return briefFigure(m.Value, m.Unit, of)
}

func briefFigure(value float64, base, of string) *Brief {
	unit := number.UnitFor(value, base)
	return &Brief{number.Digits(value/unit.Size, 3), unit.Name, of}
}

// briefOfHosts names the hosts at fault, or else those that could not be judged. It is nil if the run is no check.
func briefOfHosts(r *record.Record) *Brief {
	hosts := r.CheckedHosts()
	if len(hosts) == 0 {
		return nil
	}
	count := func(hosts []*record.CheckedHost) int {
		names := map[string]bool{}
		for _, h := range hosts {
			names[h.Name] = true
		}
		return len(names)
	}
	share := func(some []*record.CheckedHost, of string) *Brief {
		return &Brief{fmt.Sprint(count(some), "/", count(hosts)), "hosts", of}
	}
	if faulty := slices.DeleteFunc(slices.Clone(hosts), func(h *record.CheckedHost) bool { return !h.Faulty() }); len(faulty) > 0 {
		return share(faulty, byVerdict(faulty))
	}
	for i := range r.Results {
		if f, ok := r.Results[i].Finding(); ok && r.Results[i].Case == record.JobCase && f.Faulty() {
			return share(hosts, f.Verdict+" together: "+r.Results[i].Headline)
		}
	}
	if open := slices.DeleteFunc(slices.Clone(hosts), (*record.CheckedHost).OK); len(open) > 0 {
		return share(open, byVerdict(open))
	}
	return share(hosts, "ok")
}

// byVerdict writes "slow: n1 n7; differs: n3".
func byVerdict(hosts []*record.CheckedHost) string {
	var verdicts, parts []string
	names := map[string][]string{}
	for _, h := range hosts {
		verdicts, names[h.Verdict] = append(verdicts, h.Verdict), append(names[h.Verdict], h.Name)
	}
	for _, verdict := range ordered.Unique(verdicts) {
		parts = append(parts, verdict+": "+Abbreviate(ordered.Unique(names[verdict])))
	}
	return strings.Join(parts, "; ")
}
