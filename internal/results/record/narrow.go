package record

import (
	"slices"
	"strings"
)

// Narrow returns a copy of the record with only the results whose places keep accepts, and only their launches.
// Points keep their numbers. A suite's scores rest on all results, so they are left out.
func (r *Record) Narrow(selection string, keep func(result int) bool) *Record {
	chosen := make([]bool, len(r.Results))
	cut := map[int]bool{} // the parts that lose a result
	for i := range r.Results {
		chosen[i] = keep(i)
		if !chosen[i] {
			cut[r.partOf(&r.Results[i])] = true
		}
	}
	some := *r
	some.Experiment = nil // whose rounds are no longer whole
	some.Selection = strings.TrimPrefix(r.Selection+":"+selection, ":")
	some.Results, some.Parts, some.Suite = []Result{}, nil, nil
	places := map[int]int{} // of the parts that stay
	for i, res := range r.Results {
		if !chosen[i] {
			continue
		}
		old := r.partOf(&res)
		if _, ok := places[old]; !ok && len(r.Parts) > 0 {
			p := r.Parts[old]
			p.ID = r.launchID(old)
			if cut[old] {
				p.ID += ":" + selection
			}
			places[old], some.Parts = len(some.Parts), append(some.Parts, p)
		}
		res.Part = places[old]
		some.Results = append(some.Results, res)
	}
	if i := slices.IndexFunc(some.Parts, func(p Part) bool { return len(p.Nodes) > 0 }); i >= 0 {
		p := some.Parts[i]
		some.Layout, some.Env, some.Nodes, some.Launch = p.Layout, p.Env, p.Nodes, p.Launch
	}
	if len(some.Results) > 0 {
		some.Bench = some.Results[0].Bench
	}
	some.narrowStatus(r.Results)
	return &some
}

// narrowStatus leaves out the failures of points that were not chosen. A failure that no result explains stays.
func (r *Record) narrowStatus(all []Result) {
	failed := func(res Result) bool { return !res.Valid && res.Error != "" }
	if r.Status != Failed && r.Status != Invalid || !slices.ContainsFunc(all, failed) {
		return
	}
	points := map[int]bool{}
	for _, res := range r.Results {
		points[res.Point] = true
	}
	r.Status, r.Error = OK, ""
	for _, res := range all {
		switch {
		case !points[res.Point] || !failed(res):
		case len(res.Metrics) > 0:
			r.Status, r.Error = Invalid, "data check failed: "+res.Error
			return
		case r.Status == OK:
			r.Status, r.Error = Failed, res.Error
		}
	}
}
