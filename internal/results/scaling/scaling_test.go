package scaling_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gobench/internal/bench"
	"gobench/internal/results/record"
	"gobench/internal/results/scaling"
)

// job is a launch whose ranks together move some bytes in some seconds. Without bytes it has only a time.
type job struct {
	nodes, ranks   int
	bytes, seconds float64
	params         record.Values
	change         func(*record.Record)
}

func runs(name string, jobs ...job) (all []*record.Record) {
	for _, j := range jobs {
		r := record.New(nil, "table", nil)
		r.Launch.Ranks, r.Nodes = j.ranks, []record.Node{{Hosts: make([]record.Host, j.nodes)}}
		metric := func(m bench.Metric, all, each float64) record.Metric {
			out := m.Exactly(all)
			out.Ranks = m.AcrossRanks(slices.Repeat([]float64{each}, j.ranks))
			return out
		}
		res := record.Result{Bench: name, Valid: true, Params: j.params, Metrics: map[string]record.Metric{"time": metric(bench.Time, j.seconds, j.seconds)}}
		res.Headline = "time"
		if rate := j.bytes / j.seconds; rate > 0 {
			res.Headline, res.Metrics["bandwidth"] = "bandwidth", metric(bench.Bandwidth, rate, rate/float64(j.ranks))
		}
		r.Results = []record.Result{res}
		if j.change != nil {
			j.change(r)
		}
		all = append(all, r)
	}
	return all
}

// show gives each step as ranks:speed-up/efficiency/node efficiency/slowdown.
func show(studies []scaling.Study) string {
	var lines []string
	for _, s := range studies {
		line := strings.TrimSpace(fmt.Sprint(s.Params, " ", s.Kind))
		for _, step := range s.Steps {
			line += fmt.Sprintf(" %d:%.3g/%.3g/%.3g/%.3g", step.Ranks, step.Speedup, step.Efficiency, step.NodeEfficiency, step.Slowdown)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func ofOne(r *record.Record) { r.Results[0].RateOfOne = true }

func on(nodes, ranks int, bytes, seconds float64) job {
	return job{nodes: nodes, ranks: ranks, bytes: bytes, seconds: seconds}
}

func (j job) with(name string, value record.Value) job {
	params := record.Values{name: value}
	for name, value := range j.params {
		params[name] = value
	}
	j.params = params
	return j
}

func (j job) and(change func(*record.Record)) job {
	j.change = change
	return j
}

func TestStudies(t *testing.T) {
	weak := func(ranks, each int, seconds float64) job {
		return on(1, ranks, float64(ranks*each), seconds).with("per_rank", record.Int(each)).with("array_size", record.Int(ranks*each)).with("{np}", record.Text(fmt.Sprint(ranks)))
	}
	library := func(name string) func(*record.Record) { return func(r *record.Record) { r.Launch.Library = name } }
	threads := func(n int) func(*record.Record) {
		return func(r *record.Record) { r.Results[0].Info = record.Values{"threads": record.Int(n)} }
	}
	over := func(transport, job string) func(*record.Record) {
		return func(r *record.Record) { r.Env = map[string]string{"UCX_TLS": transport, "SLURM_JOB_ID": job} }
	}
	noTime := func(r *record.Record) { delete(r.Results[0].Metrics, "time") }
	overlap := func(r *record.Record) {
		r.Results[0].Metrics["overlap"] = bench.Metric{Unit: "%", Better: bench.Higher}.Exactly(50)
	}
	wrong := func(r *record.Record) { r.Results[0].Valid = false }
	ofHost := func(r *record.Record) { r.Results[0].Axes = []string{"host"} }
	times := scaling.Options{Metric: "time"}
	for name, c := range map[string]struct {
		runs    []*record.Record
		options scaling.Options
		want    string
	}{
		"strong":          {runs: runs("b", on(1, 4, 8, 4), on(1, 1, 8, 8)), want: "strong 1:1/1/0/0 4:2/0.5/0/0"},
		"strong, by time": {runs("b", on(1, 1, 8, 8), on(1, 4, 8, 4)), times, "strong 1:1/1/0/0 4:2/0.5/0/0"},
		"weak":            {runs: runs("b", on(1, 1, 8, 8), on(1, 4, 32, 10)), want: "weak 1:1/1/0/0 4:3.2/0.8/0/0"},
		"weak, by time":   {runs("b", on(1, 1, 8, 8), on(1, 4, 32, 10)), times, "weak 1:1/1/0/0 4:3.2/0.8/0/0"},
		"from two ranks":  {runs: runs("b", on(1, 2, 8, 8), on(1, 8, 8, 4)), want: "strong 2:1/1/0/0 8:2/0.5/0/0"},
		"a node, then two": {
			runs("b", on(1, 1, 8, 8), on(1, 4, 8, 4), on(2, 8, 16, 5)), times, "mixed 1:1/1/0/0 4:2/0.5/1/0 8:3.2/0.4/0.8/0",
		},
		"spread over nodes":   {runs: runs("b", on(1, 4, 8, 8), on(2, 4, 8, 4)), want: "strong 4:1/0/0/0 4:2/0/0/0"},
		"a rate alone":        {runs: runs("b", on(1, 2, 8, 8).and(noTime), on(1, 4, 12, 8).and(noTime)), want: "throughput 2:1/1/0/0 4:1.5/0.75/0/0"},
		"a latency":           {runs: runs("b", on(1, 2, 0, 2), on(1, 4, 0, 3)), want: "per-operation 2:0/0/0/1 4:0/0/0/1.5"},
		"a pair's bandwidth":  {runs: runs("any", on(1, 2, 8, 2).and(ofOne), on(1, 4, 8, 4).and(ofOne)), want: "per-operation 2:0/0/0/1 4:0/0/0/2"},
		"assumed strong":      {runs("b", on(1, 1, 0, 6), on(1, 4, 0, 2)), scaling.Options{Assume: scaling.Strong}, "strong 1:1/1/0/0 4:3/0.75/0/0"},
		"assumed weak":        {runs("b", on(1, 1, 0, 2), on(1, 4, 0, 4)), scaling.Options{Assume: scaling.Weak}, "weak 1:1/1/0/0 4:2/0.5/0/0"},
		"the record outranks": {runs("b", on(1, 1, 8, 8), on(1, 4, 32, 10)), scaling.Options{Metric: "time", Assume: scaling.Strong}, "weak 1:1/1/0/0 4:3.2/0.8/0/0"},
		"no speed":            {runs("b", on(1, 2, 0, 2).and(overlap), on(1, 4, 0, 3).and(overlap)), scaling.Options{Metric: "overlap"}, "none 2:0/0/0/0 4:0/0/0/0"},
		"median of launches":  {runs: runs("b", on(1, 1, 8, 8), on(1, 2, 8, 4), on(1, 2, 8, 400), on(1, 2, 8, 5)), want: "strong 1:1/1/0/0 2:1.6/0.8/0/0"},
		"two weak studies": {
			runs: runs("b", weak(2, 2, 2), weak(1, 1, 1), weak(2, 1, 1), weak(1, 2, 1)),
			want: "per_rank=1 weak 1:1/1/0/0 2:2/1/0/0; per_rank=2 weak 1:1/1/0/0 2:1/0.5/0/0",
		},
		"two libraries": {
			runs: runs("b", on(1, 1, 8, 8).and(library("x")), on(1, 2, 8, 4).and(library("x")), on(1, 1, 8, 8).and(library("y")), on(1, 2, 8, 8).and(library("y"))),
			want: "library=x strong 1:1/1/0/0 2:2/1/0/0; library=y strong 1:1/1/0/0 2:1/0.5/0/0",
		},
		"two transports": {
			runs: runs("b", on(1, 1, 8, 8).and(over("sm", "1")), on(1, 2, 8, 4).and(over("sm", "2")), on(1, 1, 8, 8).and(over("tcp", "3")), on(1, 2, 8, 8).and(over("tcp", "4"))),
			want: "$UCX_TLS=sm strong 1:1/1/0/0 2:2/1/0/0; $UCX_TLS=tcp strong 1:1/1/0/0 2:1/0.5/0/0",
		},
		"two jobs":       {runs: runs("b", on(1, 1, 8, 8).and(over("sm", "1")), on(1, 2, 8, 8).and(over("sm", "1")), on(1, 2, 8, 2).and(over("sm", "2"))), want: "strong 1:1/1/0/0 2:2.5/1.25/0/0"},
		"a lone process": {runs: runs("b", on(1, 1, 8, 8), on(1, 2, 8, 4).and(library("x"))), want: "strong 1:1/1/0/0 2:2/1/0/0"},

		"other sizes":   {runs: runs("b", on(1, 1, 8, 8).with("size", record.Int(8)), on(1, 2, 8, 4).with("size", record.Int(9))), want: "1 rank on 1 node has size=8, and 2 ranks on 1 node has size=9"},
		"other variant": {runs: runs("b", on(1, 1, 8, 8).with("variant", record.Text("nt")), on(1, 2, 8, 4).with("variant", record.Text("cached"))), want: "has variant=nt"},
		"other threads": {runs: runs("b", on(1, 1, 8, 8).and(threads(2)), on(1, 2, 8, 4).and(threads(1))), want: "has threads=2"},
		"wrong data":    {runs: runs("b", on(1, 1, 8, 8), on(1, 2, 8, 4).and(wrong)), want: "only with 1 rank on 1 node"},
		"single hosts":  {runs: runs("check", on(1, 1, 8, 8).and(ofHost), on(2, 2, 8, 8).and(ofHost)), want: "no checked figure of a whole job"},
		"other metric":  {runs("b", on(1, 1, 8, 8)), scaling.Options{Metric: "flops"}, "there are bandwidth, time"},
	} {
		got := show(scaling.Of(c.runs, c.options))
		if why := scaling.WhyNone(c.runs, c.options); got != c.want && (got != "" || !strings.Contains(why, c.want)) {
			t.Errorf("%s: got %q (%s), want %q", name, got, why, c.want)
		}
	}
}

// Whatever the work and the order of the runs, a time and its rate tell the same speed-up.
func TestTimesAgreeWithRates(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		var jobs []job
		power := []float64{0, 0.5, 1}[random.IntN(3)]
		for _, ranks := range random.Perm(6) {
			for range 3 {
				jobs = append(jobs, on(1, ranks+1, 1e6*math.Pow(float64(ranks+1), power), 0.1+random.Float64()))
			}
		}
		all := runs("b", jobs...)
		byRate, byTime := scaling.Of(all, scaling.Options{})[0], scaling.Of(all, scaling.Options{Metric: "time"})[0]
		if want := map[float64]scaling.Kind{0: scaling.Strong, 0.5: scaling.Mixed, 1: scaling.Weak}[power]; byRate.Kind != want || byTime.Kind != want {
			t.Fatalf("%s and %s, want %s", byRate.Kind, byTime.Kind, want)
		}
		for i, step := range byRate.Steps {
			if step.Ranks != i+1 || step.Launches != 3 || math.Abs(step.Speedup/byTime.Steps[i].Speedup-1) > 1e-9 {
				t.Fatalf("%+v by rate, %+v by time", step, byTime.Steps[i])
			}
		}
	}
}
