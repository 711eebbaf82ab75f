package db

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"gobench/internal/bench"
	"gobench/internal/results/record"
)

// Summary is a run's row in a listing.
type Summary struct {
	ID       string            `json:"id"`
	Started  time.Time         `json:"started"`
	Status   record.Status     `json:"status"`
	Verdict  record.Verdict    `json:"verdict"`
	Benches  []string          `json:"benches"`
	Ranks    int               `json:"ranks"` // of its largest launch
	Hosts    []string          `json:"hosts"`
	Library  string            `json:"library,omitempty"`
	Labels   map[string]string `json:"labels"`
	Headline *Headline         `json:"headline"`
}

// Headline is the one figure that stands for a run, in base units.
type Headline struct {
	Of    string  `json:"of"`
	Value float64 `json:"value"`
	Unit  string  `json:"unit"`
}

// fact is something that a run can be found by.
type fact struct{ kind, name, value string }

const (
	benchFact   = "bench"
	paramFact   = "param"
	hostFact    = "host"
	labelFact   = "label"
	verdictFact = "verdict"
)

func summarise(id string, r *record.Record) (Summary, []fact) {
	s := Summary{
		ID: id, Started: r.Started, Status: r.Status, Verdict: r.Verdict, Labels: r.Labels,
		Benches: []string{}, Hosts: []string{}, Headline: headline(r),
	}
	facts := map[fact]bool{{verdictFact, "", string(r.Verdict)}: true}
	fresh := func(f fact) bool {
		seen := facts[f]
		facts[f] = true
		return !seen
	}
	for _, res := range slices.Concat(r.ScoreResults(), r.Results) {
		if fresh(fact{benchFact, "", res.Bench}) {
			s.Benches = append(s.Benches, res.Bench)
		}
		for name, value := range res.Params {
			fresh(fact{paramFact, name, value.String()})
		}
	}
	if len(s.Benches) == 0 && r.Bench != "" { // it ended before its first result
		s.Benches, facts[fact{benchFact, "", r.Bench}] = []string{r.Bench}, true
	}
	for _, p := range r.Launches() {
		s.Ranks, s.Library = max(s.Ranks, p.Launch.Ranks), cmp.Or(s.Library, p.Launch.Library)
		for _, name := range hostNames(p.Nodes) {
			if fresh(fact{hostFact, "", name}) {
				s.Hosts = append(s.Hosts, name)
			}
		}
	}
	for name, value := range r.Labels {
		fresh(fact{labelFact, name, value})
	}
	return s, slices.Collect(maps.Keys(facts))
}

// headline is a suite's last shown score. Otherwise it is the best checked figure among the rows of
// the first benchmark's main case, such as the peak bandwidth or the least latency.
func headline(r *record.Record) *Headline {
	if r.Suite != nil {
		for _, s := range slices.Backward(r.Suite.Scores) {
			if !s.Hidden && s.Value != nil {
				return &Headline{s.ID, *s.Value, s.Unit}
			} else if !s.Hidden {
				return nil
			}
		}
	}
	var best *record.Result
	for i := range r.Results {
		res := &r.Results[i]
		_, has := res.Metrics[res.Headline]
		if res.Valid && has && cmp.Or(res.MainCase, res.Case) == res.Case && (best == nil || beats(res, best)) {
			best = res
		}
	}
	if best == nil {
		return nil
	}
	of, m := strings.TrimSpace(best.Case+" "+best.Headline), best.Metrics[best.Headline]
	if size, ok := best.Params[record.SizeParam]; ok {
		of += " at " + size.String() + " B"
	}
	return &Headline{of, m.Value, m.Unit}
}

// beats reports whether a is of b's benchmark, and has a more important headline or else a better figure.
func beats(a, b *record.Result) bool {
	if a.Bench != b.Bench || a.HeadlineOrder != b.HeadlineOrder {
		return a.Bench == b.Bench && a.HeadlineOrder < b.HeadlineOrder
	}
	m := a.Metrics[a.Headline]
	return (m.Value > b.Metrics[b.Headline].Value) == (m.Better != bench.Lower)
}
