package cluster

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"gobench/internal/base/fault"
	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/results/db"
	"gobench/internal/results/record"
	"gobench/internal/results/verdict"
)

// parseTolerance reads a percentage, and returns it as a fraction.
func parseTolerance(text string) (float64, error) {
	digits, marked := strings.CutSuffix(strings.TrimSpace(text), "%")
	percent, err := number.Real(digits)
	switch {
	case err != nil || percent < 0 || percent >= 100:
		return 0, fmt.Errorf("%q is not a percentage from 0 to under 100", text)
	case percent > 0 && percent < 1 && !marked:
		return 0, fmt.Errorf("%q could be a fraction or a percentage; write it with %%, as in 10%%", text)
	}
	return percent / 100, nil
}

// parseExpected reads metric=value pairs, and returns them in base units.
func parseExpected(text string) (map[string]float64, error) {
	var names []string
	for _, m := range figures {
		names = append(names, m.Name)
	}
	expected := map[string]float64{}
	for pair := range strings.SplitSeq(text, ",") {
		name, value, found := strings.Cut(pair, "=")
		name, value = strings.ReplaceAll(strings.TrimSpace(name), "-", "_"), strings.TrimSpace(value)
		m := metricOf(name)
		if !found {
			return nil, fmt.Errorf("%q is not metric=value", pair)
		}
		if m.Name == "" {
			return nil, fmt.Errorf("there is no metric %q%s; they are %s", name, fault.Suggest(name, names), strings.Join(names, ", "))
		}
		if _, given := expected[name]; given {
			return nil, fmt.Errorf("%s is given twice; keep one of its values", name)
		}
		digits, scale := value, 1.0
		if prefixed, hasUnit := strings.CutSuffix(value, m.Unit); hasUnit {
			digits = strings.TrimRight(prefixed, "nuµmkKMGTi")
			scale = number.Prefixes[prefixed[len(digits):]]
		}
		example := map[string]string{"s": "120ns", "B/s": "200GB/s", "flop/s": "2.5Tflop/s"}[m.Unit]
		figure, err := number.Real(digits)
		if expected[name] = figure * scale; err != nil || expected[name] <= 0 {
			return nil, fmt.Errorf("%s: %q is not a figure above 0, in %s or such as %s", name, value, m.Unit, example)
		}
		// A number copied from the table would pass every node.
		if digits == value && (m.Better == bench.Higher && figure < 1e7 || m.Better == bench.Lower && figure > 0.01) {
			return nil, fmt.Errorf("%s: a bare %s is in %s, which any node would pass; write its unit, such as %s", name, value, m.Unit, example)
		}
	}
	return expected, nil
}

// parseAllowed reads the names of facts.
func parseAllowed(text string) (names []string, err error) {
	for name := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return r == ',' || r == ' ' }) {
		if !slices.Contains(verdict.Facts(), name) {
			return nil, fmt.Errorf("there is no fact %q%s; they are %s", name, fault.Suggest(name, verdict.Facts()), strings.Join(verdict.Facts(), ", "))
		}
		names = append(names, name)
	}
	return names, nil
}

// baseline is what an earlier check measured, and with which variants, by kind of host.
type baseline struct {
	figures  verdict.Peers
	variants map[string]map[string]string
	bytes    map[string]int64 // in an array; it has every kind whose kernels were measured
	hosts    []verdict.Inventory
	hasLinks bool
}

// inventories describes the hosts of a run, by name.
func inventories(run *record.Record) map[string]verdict.Inventory {
	all, nodes := map[string]verdict.Inventory{}, slices.Clone(run.Nodes)
	for _, part := range run.Parts {
		nodes = append(nodes, part.Nodes...)
	}
	for _, node := range nodes {
		for _, h := range node.Hosts {
			all[h.Name] = inventoryOf(h.Name, node.Hardware, h.Memory)
		}
	}
	return all
}

// add takes in a host's kernels or links. The kind is worked out from the hardware, since the text in the
// result is for people, and depends on the release.
func (b *baseline) add(res *record.Result, hardware verdict.Inventory) {
	kind := hardware.Processor
	if res.Case == "node" {
		kind = (&host{Inventory: hardware, Reached: int(res.Info["cores"].Int())}).kind()
		b.bytes[kind] = res.Info["array_bytes"].Int()
	} else {
		b.hasLinks = true
	}
	for figure, m := range res.Metrics {
		b.figures.Add(kind, figure, m.Value)
	}
	for key, value := range res.Info {
		if figure, ok := strings.CutSuffix(key, variantSuffix); ok {
			if b.variants[kind] == nil {
				b.variants[kind] = map[string]string{}
			}
			b.variants[kind][figure] = value.String()
		}
	}
}

func readBaseline(r *measure.Run) (b baseline, err error) {
	word := baselineRun.Get(r)
	// The other ways to name a run need the index, which a running job must not wait for.
	if _, err := os.Stat(word); word == "last" || err != nil && (strings.HasPrefix(word, "last") || strings.ContainsAny(word, "=,")) {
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
	b = baseline{figures: verdict.Peers{}, variants: map[string]map[string]string{}, bytes: map[string]int64{}}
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
			b.add(&res, hosts[res.Params["host"].String()])
		}
	}
	if len(b.figures) == 0 {
		return b, fault.Usagef("--baseline: %s holds no figures of gobench check for what this run measures", word)
	}
	return b, nil
}
