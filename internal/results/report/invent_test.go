package report

import (
	"fmt"
	"html"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	"gobench/internal/bench"
	"gobench/internal/results/compare"
	"gobench/internal/results/record"
	"gobench/internal/results/report/plot"
)

// hostile is in every place where a record holds users' text.
const hostile = `</script></text><script>document.title="ran"</script><img id="x" src="y" onerror="document.title='ran'">&`

func newRecord(day int, name string) *record.Record {
	r := record.New([]string{"gobench", name}, "table", nil)
	r.ID, r.Bench, r.Status, r.Verdict, r.Points = fmt.Sprintf("%08x%.8s", day, r.ID), name, record.OK, record.NoVerdict, 1
	r.Started, r.Launch.Ranks = time.Date(2026, 1, 1+day, 3, 0, 0, 0, time.UTC), 2
	r.Nodes = []record.Node{{Hardware: record.Hardware{Processor: "made up"}, Hosts: []record.Host{{Name: "n1"}}}}
	return r
}

// add appends a checked result, whose axes are its parameters.
func add(r *record.Record, kase string, params record.Values, metric string, m record.Metric) *record.Result {
	res := record.Result{Bench: r.Bench, Case: kase, Params: params, Valid: true, Info: record.Values{}, Metrics: map[string]record.Metric{}}
	if metric != "" {
		res.Metrics[metric] = m
	}
	res.Describe([]string{metric}, []string{"size", "host", "from", "to"}, "", "")
	r.Results = append(r.Results, res)
	return &r.Results[len(r.Results)-1]
}

// latencies is a sweep whose times are so many times the usual, with 1% of noise.
func latencies(day, sizes int, library string, times float64) *record.Record {
	r, random := newRecord(day, "pingpong"), rand.New(rand.NewPCG(uint64(day), 1))
	r.Launch.Library = library
	for i := range sizes {
		size := 8 * (i + 1) * (i + 1)
		samples := make([]float64, 10)
		for j := range samples {
			samples[j] = times * (1e-6 + 1e-9*float64(size)) * (0.99 + 0.02*random.Float64())
		}
		add(r, "", record.Values{"size": record.Int(size)}, "time", bench.Time.Of(samples, bench.Mean))
	}
	return r
}

func hostName(i int) string { return fmt.Sprintf("node%04d", i) }

// checked is a check of a fleet. If it is faulty, host 1 has slow memory, all links of host 0 are slow, and so is
// the cable from host 3 to the last.
func checked(hosts int, faulty bool) *record.Record {
	r, random := newRecord(0, "inspection"), rand.New(rand.NewPCG(1, 2))
	around := func(v float64) float64 { return float64(int(v*(980+40*random.Float64()))) / 1000 }
	figure := func(m bench.Metric, value, median, expected float64) record.Metric {
		out := m.Exactly(value)
		out.Limit = &record.Limit{Worst: 0.9 * median, Reference: median, Source: "median", Expected: expected}
		return out
	}
	links := &record.Links{}
	r.Nodes[0].Hosts = nil
	for i := range hosts {
		r.Nodes[0].Hosts, links.Ends = append(r.Nodes[0].Hosts, record.Host{Name: hostName(i)}), append(links.Ends, hostName(i))
		memory := around(400e9)
		if faulty && i == 1 {
			memory = 355e9
		}
		node := add(r, "node", record.Values{"host": record.Text(hostName(i))}, "memory_bandwidth", figure(bench.Bandwidth, memory, 400e9, 350e9))
		for part := range 10 {
			node.Metrics[fmt.Sprint("kernel", part)] = figure(bench.Flops, around(4e12), 4e12, 0)
		}
		row := make([]float64, hosts)
		for j := range row {
			if j != i {
				row[j] = 1e9 * around(24)
			}
			if faulty && (i == 0 || j == 0) {
				row[j] /= 3
			} else if faulty && i == 3 && j == hosts-1 {
				row[j] = 12e9
			}
		}
		links.Values = append(links.Values, row)
	}
	survey := bench.Bandwidth.Exactly(24e9)
	survey.Links = links
	add(r, "links", nil, "link_bandwidth", survey)
	for i := range hosts {
		typical, f := 1e9*around(24), record.Finding{Verdict: "ok"}
		switch {
		case !faulty:
		case i == 1:
			f = record.Finding{Verdict: "slow", Reason: "memory_bandwidth 11.3% below the median; likely cause: kernel3 is off", Exclude: true}
		case i == 0:
			typical, f = 8e9, record.Finding{Verdict: "slow", Reason: "all its links: link_bandwidth 66.7% below the median", Exclude: true}
		case i == 3 || i == hosts-1:
			f = record.Finding{Verdict: "bad link", Reason: "link with " + hostName(hosts+2-i) + ": link_bandwidth 50.0% below the median"}
		}
		res := add(r, "verdict", record.Values{"host": record.Text(hostName(i))}, "link_bandwidth", figure(bench.Bandwidth, typical, 24e9, 0))
		res.Info = record.Values{"verdict": record.Text(f.Verdict), "reason": record.Text(f.Reason), "exclude": record.Bool(f.Exclude)}
	}
	if faulty {
		cable := record.Values{"from": record.Text(hostName(3)), "to": record.Text(hostName(hosts - 1))}
		add(r, "link", cable, "link_bandwidth", bench.Bandwidth.Exactly(12.5e9)).Info["reason"] = record.Text("link_bandwidth 48% below the median")
	}
	r.Judge(false)
	return r
}

// everything has a result for each other kind of plot, and a suite.
func everything(day int) *record.Record {
	r := latencies(day, 4, hostile, 1)
	r.Command, r.Labels, r.Env = []string{hostile}, map[string]string{hostile: hostile}, map[string]string{"UCX_" + hostile: hostile}
	r.Results[3].Levels, r.Results[3].Warnings = []record.Level{{Name: hostile, From: 8, To: 32, Bytes: 40, SystemBytes: 32, Latency: 2e-9}}, []string{hostile}
	for i := range r.Results {
		r.Results[i].Info[record.InfoWorkingSet] = r.Results[i].Params["size"]
	}
	r.Bench = hostile
	spread := bench.Bandwidth.Exactly(3e10)
	spread.Ranks = bench.Bandwidth.AcrossRanks([]float64{1e10, 2e10, 3e10})
	add(r, hostile, nil, hostile, spread)
	r.Bench = "grid"
	cores := bench.Time.Exactly(5e-8)
	cores.Matrix = &record.Matrix{From: hostile, To: "cpu", Rows: []string{hostile, "1"}, Columns: []string{"0", hostile}, Values: [][]float64{{0, 2e-8}, {8e-8, 0}}}
	add(r, "all", nil, "latency", cores)
	r.Bench = "loaded"
	add(r, "read", nil, "bandwidth", bench.Bandwidth.Exactly(1e11)).Curve = &record.Curve{
		X: record.Quantity{Name: "bandwidth", Unit: "B/s"}, Y: record.Quantity{Name: "latency", Unit: "s"},
		Points: []record.CurvePoint{{X: 1e9, Y: 8e-8}, {Load: 1, X: 1e11, Y: 3e-7}}, Marks: []record.CurveMark{{Name: hostile, X: 9e10, Y: 16e-8}},
	}
	r.Bench = "roofs"
	add(r, "memory", nil, "bandwidth", bench.Bandwidth.Exactly(2e10)).Plot = record.RooflinePlot
	add(r, "peak", nil, "flops", bench.Flops.Exactly(1e11)).Plot = record.RooflinePlot
	add(r, "sweep", record.Values{"intensity": record.Float(0.25)}, "flops", bench.Flops.Exactly(4e9)).Plot = record.RooflinePlot
	score, least := 1.5+float64(day), 1.0
	r.Suite = &record.Suite{Name: hostile, Note: hostile, Scores: []record.Score{{ID: hostile, Name: hostile, Unit: hostile, Value: &score, AtLeast: &least, Better: bench.Higher}}}
	r.Judge(false)
	return r
}

// inputOf makes a side of each list of runs.
func inputOf(sides ...[]*record.Record) Input {
	in := Input{Tables: func(string) *bench.Declaration { return nil }}
	for i, runs := range sides {
		in.Sides = append(in.Sides, Side{fmt.Sprint("side", i), runs})
	}
	in.Compare = func(a, b []*record.Record) (compare.Comparison, []string, error) {
		return compare.Runs(a, b, compare.Question{Margin: compare.DefaultMargin}, func() []*record.Record { return nil }), nil, nil
	}
	return in
}

func one(runs ...*record.Record) Input { return inputOf(runs) }

func written(t testing.TB, in Input) string {
	t.Helper()
	var page strings.Builder
	if err := Write(&page, in); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

var (
	notShown = regexp.MustCompile(`(?s)<(script|style|pre|svg)\b.*?</(script|style|pre|svg)>`)
	tags     = regexp.MustCompile(`(<[^>]*>|\s)+`)
)

// shows fails unless the page has these texts, in this order.
func shows(t *testing.T, in Input, texts ...string) {
	t.Helper()
	page := html.UnescapeString(tags.ReplaceAllString(notShown.ReplaceAllString(written(t, in), ""), " "))
	rest := page
	for _, text := range texts {
		var found bool
		if _, rest, found = strings.Cut(rest, text); !found {
			t.Fatalf("%q is missing, or too early, in\n%.3000s", text, page)
		}
	}
}

// drawn returns the chart or the matrix with a title.
func drawn[T plot.Chart | plot.Matrix](t *testing.T, in Input, title string) (found T) {
	t.Helper()
	p, err := newPage(in)
	if err != nil {
		t.Fatal(err)
	}
	var titles []string
	for _, s := range p.Sections {
		for _, d := range s.drawings {
			f, _ := d.Draw()
			if titles = append(titles, f.Title); f.Title == title {
				return d.(T)
			}
		}
	}
	t.Fatalf("there is no %q among %q", title, titles)
	return found
}
