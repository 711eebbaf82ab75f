package record

import (
	"cmp"
	"maps"
	"strings"
)

// CheckedHost is all that one check found on one host.
type CheckedHost struct {
	Finding
	Point                 int
	Name, SlurmName, Kind string
	Metrics               map[string]Metric // those whose data was right
}

// isOfCheckedHost reports whether a result has a check's figures of one host, or its verdict on it.
func (res *Result) isOfCheckedHost() bool {
	_, isVerdict := res.Finding()
	return (isVerdict || res.Case == "node") && res.Params["host"].String() != ""
}

// CheckedHosts returns the hosts of each check in the run. If a check broke off, those that it had measured get no verdict.
func (r *Record) CheckedHosts() (hosts []*CheckedHost) {
	type key struct {
		point int
		name  string
	}
	known, whyNone := map[key]*CheckedHost{}, "the check did not end"
	if r.Selection != "" && r.Status == OK {
		whyNone = "the selection leaves its verdict out"
	}
	for i := range r.Results {
		res := &r.Results[i]
		if !res.isOfCheckedHost() {
			continue
		}
		f, isVerdict := res.Finding()
		k := key{res.Point, res.Params["host"].String()}
		h := known[k]
		if h == nil {
			h = &CheckedHost{Finding: Finding{Verdict: Unjudged, Reason: whyNone}, Point: k.point, Name: k.name, Metrics: map[string]Metric{}}
			h.SlurmName, _, _ = strings.Cut(k.name, ".")
			known[k], hosts = h, append(hosts, h)
		}
		h.SlurmName, h.Kind = cmp.Or(res.Info["slurm_name"].String(), h.SlurmName), cmp.Or(h.Kind, res.Info["kind"].String())
		if isVerdict {
			h.Finding = f
		}
		if res.Valid {
			maps.Copy(h.Metrics, res.Metrics)
		}
	}
	return hosts
}
