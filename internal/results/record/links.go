package record

import (
	"iter"
	"slices"
)

// Link is all that one run found on one link.
type Link struct {
	Finding
	Point    int
	From, To string
	Attempts int
	// Figures are by the metric's name. A rate is from From to To, and NAME_back the other way.
	Figures map[string]float64
}

// Links returns each link that was measured, once. If it was measured again, it has the figures of its best attempts.
func (r *Record) Links() iter.Seq[Link] {
	return func(yield func(Link) bool) {
		for i := range r.Results {
			survey := &r.Results[i]
			var ends []string
			for _, m := range survey.Metrics {
				if m.Links != nil {
					ends = m.Links.Ends
				}
			}
			if ends == nil {
				continue
			}
			j := r.newLinkReader(survey)
			for from := range ends {
				for to := from + 1; to < len(ends); to++ {
					if l := j.link(ends, from, to); len(l.Figures) > 0 && !yield(l) {
						return
					}
				}
			}
		}
	}
}

// linkReader has the results of one point that bear on its links.
type linkReader struct {
	survey   *Result
	names    map[string]string // of the survey's metrics, by key
	verdicts map[string]*Result
	retests  map[[2]string]*Result
}

func (r *Record) newLinkReader(survey *Result) *linkReader {
	j := &linkReader{survey, map[string]string{}, map[string]*Result{}, map[[2]string]*Result{}}
	for key, m := range survey.Metrics {
		if m.Links != nil {
			j.names[key], _ = MetricName(survey.Bench, key)
		}
	}
	for i := range r.Results {
		switch res := &r.Results[i]; {
		case res.Point != survey.Point:
		case res.HostVerdict() != "":
			j.verdicts[res.Params["host"].String()] = res
		case res.Case == "link":
			j.retests[[2]string{res.Params["from"].String(), res.Params["to"].String()}] = res
		}
	}
	return j
}

// at returns 0 for what the matrix lacks: a record may come from anywhere.
func (m *Links) at(from, to int) float64 {
	if from >= len(m.Values) || to >= len(m.Values[from]) {
		return 0
	}
	return m.Values[from][to]
}

func (j *linkReader) link(ends []string, from, to int) Link {
	l := Link{Point: j.survey.Point, From: ends[from], To: ends[to], Attempts: 1, Figures: map[string]float64{}}
	retests := [2]*Result{j.retests[[2]string{l.From, l.To}], j.retests[[2]string{l.To, l.From}]}
	for key, name := range j.names {
		m := j.survey.Metrics[key]
		ways := [2]float64{m.Links.at(from, to), m.Links.at(to, from)}
		for way, retest := range retests {
			if retest != nil && retest.Metrics[key].N > 0 {
				ways[way], l.Attempts = retest.Metrics[key].Value, max(l.Attempts, retest.Metrics[key].N)
			}
		}
		switch {
		case ways == [2]float64{}:
		case m.Better == "higher":
			l.Figures[name], l.Figures[name+"_back"] = ways[0], ways[1]
		default:
			l.Figures[name] = slices.Max(ways[:])
		}
	}
	l.Finding = j.judge(l, retests[0])
	return l
}

func (j *linkReader) judge(l Link, retest *Result) Finding {
	if retest != nil {
		switch reason := retest.Info["reason"].String(); {
		case !retest.Valid:
			return Finding{Verdict: "wrong data", Reason: retest.Error}
		case reason != "":
			return Finding{Verdict: "slow", Reason: reason}
		}
		return Finding{Verdict: "ok"}
	}
	for _, end := range []string{l.From, l.To} {
		if j.verdicts[end] == nil {
			return Finding{Verdict: Unjudged}
		}
		if said := j.verdicts[end].HostVerdict(); said != "ok" {
			return Finding{Verdict: Unjudged, Reason: end + ": " + said}
		}
	}
	return Finding{Verdict: "ok"}
}
