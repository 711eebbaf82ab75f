package record

import (
	"cmp"
	"iter"
	"slices"
	"strings"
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
	survey  *Result
	names   map[string]string // of the survey's metrics, by key
	ends    map[string]Finding
	retests map[[2]string]*Result
}

func (r *Record) newLinkReader(survey *Result) *linkReader {
	j := &linkReader{survey, map[string]string{}, map[string]Finding{}, map[[2]string]*Result{}}
	for key, m := range survey.Metrics {
		if m.Links != nil {
			j.names[key], _ = MetricName(survey.Bench, key)
		}
	}
	for i := range r.Results {
		switch res := &r.Results[i]; {
		case res.Point != survey.Point:
		case res.HostVerdict() != "":
			j.ends[res.Params["host"].String()] = res.linksFinding()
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

// judge gives a link the verdict that names it, or else that on the links of its worse end.
func (j *linkReader) judge(l Link, retest *Result) Finding {
	from, to := j.ends[l.From], j.ends[l.To]
	worse, name := from, l.From
	if rankOfEnd(to) > rankOfEnd(from) {
		worse, name = to, l.To
	}
	if reason := cmp.Or(from.about(l.To), to.about(l.From)); reason != "" && !worse.Unmeasured() {
		return Finding{Verdict: badLink, Reason: reason}
	}
	switch {
	case worse.Verdict == "" && retest != nil && retest.Info["reason"].String() != "":
		return Finding{Verdict: badLink, Reason: retest.Info["reason"].String()}
	case worse.Verdict == "":
		return Finding{Verdict: Unjudged}
	// A link that falls short and is not measured again leaves both of its ends without a verdict.
	case (from.OK() || to.OK()) && (worse.OK() || worse.Verdict == badLink):
		return Finding{Verdict: "ok"}
	case worse.Verdict == badLink:
		return Finding{Verdict: Unjudged, Reason: "both ends have other links that are bad"}
	}
	return Finding{Verdict: worse.Verdict, Reason: name + ": " + worse.Reason}
}

const badLink = "bad link"

// The keys in the Info of a host's verdict that hold the finding on its links alone.
const (
	InfoLinksVerdict = "links_verdict"
	InfoLinksReason  = "links_reason"
)

// linksFinding returns the finding on a host's links. Where the record lacks it, the verdict on the host may tell.
func (res *Result) linksFinding() Finding {
	if verdict := res.Info[InfoLinksVerdict].String(); verdict != "" {
		return Finding{Verdict: verdict, Reason: res.Info[InfoLinksReason].String()}
	}
	if f, _ := res.Finding(); f.OK() || f.Verdict == badLink {
		return f
	}
	return Finding{}
}

// rankOfEnd orders the findings on a link's ends by how much they say against the link.
func rankOfEnd(f Finding) int {
	switch {
	case f.OK():
		return 0
	case f.Verdict == badLink:
		return 1
	case !f.Faulty():
		return 2
	}
	return 3
}

// about returns what the finding on a host says of its link to another, if anything.
func (f Finding) about(other string) string {
	_, reason, _ := strings.Cut(f.Reason, "link with "+other+": ")
	reason, _, _ = strings.Cut(reason, "; ")
	return reason
}
