package db

import (
	"cmp"
	"maps"
	"slices"
	"time"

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
	// Brief is kept in the index for the table, and is no part of what is printed as JSON.
	Brief *Brief `json:"brief,omitempty"`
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
		Benches: []string{}, Hosts: []string{}, Headline: headline(r), Brief: brief(r),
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
