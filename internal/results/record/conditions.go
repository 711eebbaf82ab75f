package record

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Conditions are what a result was asked to measure, and on what. Results with the same conditions make
// one history. Hosts and the versions of software are left out: a history is there to show what they change.
func (r *Record) Conditions(res *Result) Values {
	values, launches, sources := Values{}, r.Launches(), []Result{*res}
	maps.Copy(values, res.Params)
	delete(values, SideParam)
	if res.Bench == SuiteBench && r.Suite != nil {
		values["file"] = Text(fmt.Sprintf("%.8s", r.Suite.SHA256))
		sources = r.Results
	} else {
		launches = launches[r.partOf(res):][:1]
	}
	found := map[string][]string{}
	for _, source := range sources {
		if source.GPUs != nil {
			found["gpu"] = append(found["gpu"], source.GPUs.Model)
		}
	}
	for _, p := range launches {
		found["ranks"] = append(found["ranks"], fmt.Sprint(p.Launch.Ranks))
		found["abi"] = append(found["abi"], p.Launch.ABI)
		for _, node := range p.Nodes {
			found["processor"] = append(found["processor"], node.Processor)
		}
		found["nodes"] = append(found["nodes"], fmt.Sprint(len(Hosts(p.Nodes))))
	}
	for name, all := range found {
		values[name] = Text(strings.Trim(strings.Join(slices.Compact(slices.Sorted(slices.Values(all))), ","), ","))
	}
	if threads, ok := res.Info["threads"]; ok { // which may come from OMP_NUM_THREADS or the mask
		values["threads"] = threads
	}
	return values
}
