package cluster

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/benchmarks/cluster/probe"
	"gobench/internal/measure"
	"gobench/internal/results/db"
	"gobench/internal/results/record"
	"gobench/internal/results/verdict"
)

// baseline is what an earlier check measured, and with which variants, by kind of host.
type baseline struct {
	figures  verdict.Peers
	variants map[string]variants
	bytes    map[string]int64 // in an array; it has every kind whose kernels were measured
	hosts    []verdict.Inventory
	hasLinks bool
	// checkedGPUs has the most GPUs that were checked on a host, by the number that it has.
	checkedGPUs map[int]int
}

// inventories describes the hosts of a run, by name.
func inventories(run *record.Record) map[string]verdict.Inventory {
	all, nodes := map[string]verdict.Inventory{}, slices.Clone(run.Nodes)
	for _, part := range run.Parts {
		nodes = append(nodes, part.Nodes...)
	}
	for _, node := range nodes {
		for _, h := range node.Hosts {
			all[h.Name] = verdict.NewInventory(&node, &h)
		}
	}
	return all
}

// add stores the figures of a host's kernels or links. The kind is worked out from the hardware, since the text in the
// result is for people, and depends on the release.
func (b *baseline) add(res *record.Result, hardware verdict.Inventory) error {
	kind := hardware.Processor
	if res.Case == "node" {
		kind = (&host{Inventory: hardware, Reached: int(res.Info["cores"].Int())}).kind()
		b.bytes[kind] = res.Info["array_bytes"].Int()
	} else {
		b.hasLinks = true
	}
	checked, fitted := 0, len(hardware.GPUs)
	for name, m := range res.Metrics {
		figure := figureNamed(name)
		b.figures.Add(verdict.KindWith(kind, res.Info[name+modelSuffix].String()), figure, m.Value)
		if figure.Metric == gpuBandwidth {
			checked++
		}
	}
	b.checkedGPUs[fitted] = max(b.checkedGPUs[fitted], min(checked, fitted))
	for key, value := range res.Info {
		name, isVariant := strings.CutSuffix(key, variantSuffix)
		if !isVariant {
			continue
		}
		variant, err := probe.ParseVariant(value.String())
		if err != nil {
			return err
		}
		if b.variants[kind] == nil {
			b.variants[kind] = variants{}
		}
		b.variants[kind][name] = variant
	}
	return nil
}

// noteIfLacking notes a figure of a host that the baseline, if there is one, cannot judge.
func (b *baseline) noteIfLacking(h *host, kind string, figure verdict.Figure) {
	if b.figures != nil && b.figures[verdict.Key{Kind: kind, Figure: figure}] == nil {
		h.notInBaseline = append(h.notInBaseline, figure.String())
	}
}

// tellWhatTheBaselineLacks keeps a host that passes from seeming to have passed a comparison that was not made.
func (c *checker) tellWhatTheBaselineLacks() {
	knowsDevices := func(h verdict.Inventory) bool { return h.Adapters != nil || h.GPUs != nil }
	older := c.baseline.hosts != nil && !slices.ContainsFunc(c.baseline.hosts, knowsDevices)
	for i, h := range c.hosts {
		lacking := slices.Sorted(slices.Values(h.notInBaseline))
		if older && len(h.Adapters)+len(h.GPUs) > 0 {
			lacking = append(lacking, "its devices")
		}
		if lacking != nil {
			c.findings[i].Add(verdict.OK, "not in the baseline, so not compared with it: "+strings.Join(lacking, ", "))
		}
	}
}

func readBaseline(r *measure.Run) (b baseline, err error) {
	word := baselineRun.Get(r)
	// The other ways to name a run need the index, which a running job must not wait for.
	if _, err := os.Stat(word); word == "last" || err != nil && (strings.HasPrefix(word, "last") || strings.ContainsAny(word, "=,") || strings.Contains(word, "..") && !strings.Contains(word, "/")) {
		return b, fault.Usagef("--baseline takes the id of a run or its file, not %q; see gobench db list --bench check", word)
	}
	store, err := db.Open(r.Site.Workspace)
	if err != nil {
		return b, err
	}
	defer store.Close()
	runs, err := store.Load(word)
	if err != nil {
		return b, fmt.Errorf("--baseline: %w", err)
	}
	b = baseline{figures: verdict.Peers{}, variants: map[string]variants{}, bytes: map[string]int64{}, checkedGPUs: map[int]int{}}
	for _, run := range runs {
		hosts := inventories(run)
		b.hosts = slices.AppendSeq(b.hosts, maps.Values(hosts))
		for _, res := range run.Results {
			if res.Bench != "check" || !res.Valid || len(res.Metrics) == 0 || res.Case != "node" && res.Case != "verdict" {
				continue
			}
			size, half := messageSize, "links"
			if res.Case == "node" {
				size, half = perNode, "nodes"
			}
			if r.Given(only) && only.Get(r) != half {
				continue
			}
			if then := res.Params[size.Name].Int(); then != size.Get(r) {
				how := fmt.Sprintf("with --%s %d", bench.Flag(size.Name), then)
				if then == 0 {
					how = "without --" + bench.Flag(size.Name)
				}
				return b, fault.Usagef("--baseline: run %s was made %s, and so must this one be", run.ID, how)
			}
			if err := b.add(&res, hosts[res.Params["host"].String()]); err != nil {
				return b, fault.Usagef("--baseline: run %s: %w; take a new baseline", run.ID, err)
			}
		}
	}
	if len(b.figures) == 0 {
		return b, fault.Usagef("--baseline: %s holds no figures of gobench check for what this run measures", word)
	}
	return b, nil
}
