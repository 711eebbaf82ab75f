package db

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"gobench/internal/bench"
	"gobench/internal/measure"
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
	for _, word := range r.Command { // a run that never began has no results to name its benchmark
		if b := measure.Lookup(word); b != nil {
			word = b.Recorded()
		}
		if len(s.Benches) == 0 && measure.PrinterOf(word) != nil && fresh(fact{benchFact, "", word}) {
			s.Benches = append(s.Benches, word)
		}
	}
	for _, p := range r.Launches() {
		s.Ranks, s.Library = max(s.Ranks, p.Launch.Ranks), cmp.Or(s.Library, p.Launch.Library)
		for _, node := range p.Nodes {
			for _, h := range node.Hosts {
				if fresh(fact{hostFact, "", h.Name}) {
					s.Hosts = append(s.Hosts, h.Name)
				}
			}
		}
	}
	for name, value := range r.Labels {
		fresh(fact{labelFact, name, value})
	}
	return s, slices.Collect(maps.Keys(facts))
}

// headline is a suite's last shown score. Otherwise it is the best checked figure among the rows of
// the first benchmark, such as the peak bandwidth or the least latency; of STREAM, among its Triads.
func headline(r *record.Record) (best *Headline) {
	if r.Suite != nil {
		for _, s := range slices.Backward(r.Suite.Scores) {
			if !s.Hidden && s.Value != nil {
				return &Headline{s.ID, *s.Value, s.Unit}
			} else if !s.Hidden {
				return nil
			}
		}
	}
	first, rank := "", len(r.Results)
	for i := range r.Results {
		res := &r.Results[i]
		name := measure.Headline(res)
		stream := res.Bench == "stream" || res.Bench == "stream_mpi"
		if !res.Valid || name == "" || first != "" && res.Bench != first || stream && res.Case != "triad" {
			continue
		}
		m, order := res.Metrics[name], slices.IndexFunc(measure.PrinterOf(res.Bench).Metrics, func(m bench.Metric) bool { return m.Name == name })
		if best == nil || order < rank || order == rank && (m.Value > best.Value) == (m.Better != bench.Lower) {
			of := name
			if res.Case != "" {
				of = res.Case + " " + name
			}
			if size, ok := res.Params["size"]; ok {
				of += " at " + size.String() + " B"
			}
			best, first, rank = &Headline{of, m.Value, m.Unit}, res.Bench, order
		}
	}
	return best
}
