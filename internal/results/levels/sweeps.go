package levels

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gobench/internal/base/number"
	"gobench/internal/base/text"
	"gobench/internal/bench"
	"gobench/internal/results/record"
)

// infoCaches is the key in Info of a thread's bytes of each cache, joined by commas.
const infoCaches = "caches"

// Describe marks a result as one that can be part of a size sweep. The arguments are one thread's bytes.
func Describe(res *record.Result, workingSet int64, caches []int64) {
	var sizes []string
	for _, bytes := range caches {
		sizes = append(sizes, strconv.FormatInt(bytes, 10))
	}
	res.Info[record.InfoWorkingSet], res.Info[infoCaches] = record.Int(workingSet), record.Text(strings.Join(sizes, ","))
}

func workingSet(res *record.Result) int64 { return res.Info[record.InfoWorkingSet].Int() }

// Of returns the levels of results that Describe has marked and that differ only in their size. It goes by their
// bandwidth or, if they have none, by their time. There are none if a result is not valid, or if a size comes twice.
func Of(results []*record.Result) []record.Level {
	kind, metric := Latency, bench.Time.Name
	if _, ok := results[0].Metrics[bench.Bandwidth.Name]; ok {
		kind, metric = Bandwidth, bench.Bandwidth.Name
	}
	var points []Point
	for i, res := range slices.SortedFunc(slices.Values(results), func(a, b *record.Result) int { return cmp.Compare(workingSet(a), workingSet(b)) }) {
		p := Point{workingSet(res), res.Metrics[metric].Value}
		if !res.Valid || p.Bytes <= 0 || p.Figure <= 0 || i > 0 && p.Bytes == points[i-1].Bytes {
			return nil
		}
		points = append(points, p)
	}
	var caches []int64
	for size := range strings.SplitSeq(results[0].Info[infoCaches].String(), ",") {
		if bytes, err := strconv.ParseInt(size, 10, 64); err == nil {
			caches = append(caches, bytes)
		}
	}
	return Find(kind, points, caches)
}

// AddToSweeps gives their levels to the size sweeps that span several points of a run.
func AddToSweeps(r *record.Record) {
	for i, name := range r.Swept {
		others := slices.Delete(slices.Clone(r.Swept), i, i+1)
		sweeps := map[string][]*record.Result{}
		for j := range r.Results {
			if res := &r.Results[j]; workingSet(res) > 0 {
				key := fmt.Sprint(res.Part, " ", res.Bench, " ", res.Case, " ", res.Info["threads"], " ", res.Params.Only(others))
				sweeps[key] = append(sweeps[key], res)
			}
		}
		for _, results := range sweeps {
			first, last := results[0], results[len(results)-1]
			if first.Params[name] != last.Params[name] && last.Levels == nil {
				last.Levels = Of(results)
			}
		}
	}
}

// Tables prints the levels of each size sweep of a run.
func Tables(r *record.Record) string {
	var out strings.Builder
	for _, res := range r.Results {
		if len(res.Levels) == 0 {
			continue
		}
		out.WriteString("\n# Levels, with sizes for one thread")
		if r.Points > 1 {
			fmt.Fprintf(&out, ", in the sweep of %s that ends at point %d", text.Line(res.Bench), res.Point)
		}
		rows := [][]string{{"level", "found size", "system's size", "latency", "bandwidth", "flat from", "to"}}
		for _, l := range res.Levels {
			size := shown(float64(l.Bytes), "B")
			if l.From == 0 {
				size = "not found"
			}
			rows = append(rows, []string{
				l.Name, size, shown(float64(l.SystemBytes), "B"), shown(l.Latency, "s"), shown(l.Bandwidth, "B/s"),
				shown(float64(l.From), "B"), shown(float64(l.To), "B"),
			})
		}
		out.WriteString("\n" + text.Table(rows))
	}
	return out.String()
}

func shown(value float64, unit string) string {
	if value == 0 {
		return ""
	}
	return number.Human(value, unit)
}
