package report

import (
	"context"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"gobench/internal/bench"
	"gobench/internal/results/record"
)

func noTables(string) *bench.Declaration { return nil }

const hostile = `<script>document.title="ran"</script><b id="x">&`

// invented has something for every kind of plot.
func invented(i int) *record.Record {
	r := record.New([]string{"gobench", hostile}, "table", map[string]string{"l": hostile})
	r.Status, r.Launch.Ranks, r.Started = record.OK, 2, time.Date(2026, 1, 1+i, 0, 0, 0, 0, time.UTC)
	score := 1.5 + float64(i)
	r.Suite = &record.Suite{Name: hostile, Scores: []record.Score{{ID: hostile, Value: &score, Better: bench.Higher}}}
	add := func(name, kase string, params record.Values, metric string, m record.Metric) {
		r.Results = append(r.Results, record.Result{Bench: name, Point: len(r.Results), Case: kase, Params: params, Valid: true, Metrics: map[string]record.Metric{metric: m}})
		r.Results[len(r.Results)-1].Headline = metric
	}
	for _, size := range []int{0, 1, 64, 1 << 20} {
		t := float64(1+i) * (1e-6 + float64(size)*1e-10)
		m := bench.Time.Of([]float64{t, 1.1 * t, 1.2 * t, 1.3 * t, 1.4 * t, 1.5 * t}, bench.Mean)
		m.Ranks = bench.Time.AcrossRanks([]float64{t, 2 * t})
		if size == 1 {
			m.Links = &record.Links{Ends: []string{hostile, "b", "c"}, Values: [][]float64{{0, 1e-6, 2e-6}, {1e-6, 0, 1e-6}, {2e-6, 1e-6, 0}}}
		}
		add("mpi_latency", "", record.Values{"size": record.Int(size)}, "time", m)
	}
	add("stream", hostile, nil, "bandwidth", bench.Bandwidth.Exactly(3e10))
	flops := bench.Metric{Unit: "flop/s", Better: bench.Higher}
	first := len(r.Results)
	add("roofline", "memory", nil, "bandwidth", bench.Bandwidth.Exactly(2e10))
	add("roofline", "peak", nil, "flops", flops.Exactly(1e11))
	add("roofline", "sweep", record.Values{"intensity": record.Float(0.25)}, "flops", flops.Exactly(4e9))
	r.Results[first+1].Point, r.Results[first+2].Point = first, first
	for i := first; i < len(r.Results); i++ {
		r.Results[i].Plot = record.RooflinePlot
	}
	return r
}

func drawn(t *testing.T, runs int) string {
	t.Helper()
	var records []*record.Record
	for i := range runs {
		records = append(records, invented(i))
	}
	var page strings.Builder
	if err := Write(&page, records, noTables); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func TestPageHasEveryPlotAndOnlyText(t *testing.T) {
	page := drawn(t, 10)
	for _, want := range []string{`alt="time by size"`, `alt="roofline"`, `alt="ranks: `, `alt="history: size=0"`, `alt="time of the links in run H"`, "Scores of &lt;script", "2 earlier runs", "&amp; to c. Yellow"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %s", want)
		}
	}
	if strings.Contains(page, "<script") || regexp.MustCompile(`(src|href)="[^d#]`).MatchString(page) {
		t.Error("the page has a script, or refers to another file")
	}
	for _, svg := range images(t, page) {
		if err := xml.Unmarshal([]byte(svg), new(struct{})); err != nil || strings.Contains(svg, "<script") || strings.Contains(svg, "NaN") {
			t.Fatalf("%v in\n%.2000s", err, svg)
		}
	}
}

func images(t *testing.T, page string) (all []string) {
	t.Helper()
	for _, m := range regexp.MustCompile(`base64,([^"]*)"`).FindAllStringSubmatch(page, -1) {
		svg, err := base64.StdEncoding.DecodeString(strings.ReplaceAll(m[1], "&#43;", "+"))
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, string(svg))
	}
	return all
}

func TestAxesSayWhatTheyShow(t *testing.T) {
	r := record.New(nil, "table", nil)
	add := func(name string, params record.Values) {
		m := bench.Bandwidth.Rate(1e6, []float64{1, 2, 3, 4, 5, 6}, bench.Best)
		r.Results = append(r.Results, record.Result{Bench: name, Case: "gather", Params: params, Valid: true, Metrics: map[string]record.Metric{"bandwidth": m}})
		r.Results[len(r.Results)-1].Describe([]string{"bandwidth"}, []string{"config"}, "", record.RowPlot)
	}
	for i := 1; i <= 2; i++ {
		add("spatter", record.Values{"config": record.Int(i), "delta": record.Int(8 * i)})
		add("stream_mpi", record.Values{"ranks": record.Int(i)})
	}
	var page strings.Builder
	if err := Write(&page, []*record.Record{r, invented(0)}, noTables); err != nil {
		t.Fatal(err)
	}
	all := strings.Join(images(t, page.String()), "")
	for text, want := range map[string]bool{">gather config=2 delta=16 ": true, ">size (B)<": true, ">1/32<": true, `<image preserveAspectRatio="none"`: true, ">1.2<": false} {
		if strings.Contains(all, text) != want {
			t.Errorf("%s in the plots: %v", text, !want)
		}
	}
}

func TestAHistoryJoinsOnlyRunsOfOneSetting(t *testing.T) {
	var rows []row
	for day, ranks := range []int{2, 4, 2, 4, 2, 2} {
		r := &run{Record: invented(day)}
		r.Launch.Ranks, r.Launch.Library = ranks, fmt.Sprint("version ", day)
		r.Results[0].Params["type"] = record.Text("mpi_char")
		if day == 5 {
			r.Results[0].Params["type"] = record.Text("mpi_int")
		}
		rows = append(rows, row{&r.Figures()[0], r})
	}
	c := histories(rows)[0]
	var lengths []int
	for _, s := range c.series {
		lengths = append(lengths, len(s.points))
	}
	const want = "Setting 1: ranks=2 type=mpi_char. Setting 2: ranks=4 type=mpi_char. Setting 3: ranks=2 type=mpi_int."
	if fmt.Sprint(lengths) != "[3 2 1]" || !strings.HasSuffix(c.caption, want) {
		t.Errorf("lines of %v points, under %q", lengths, c.caption)
	}
}

func TestAHistoryKeepsGPUModelsApart(t *testing.T) {
	var results, scores []row
	for day, model := range []string{"H100", "H100", "H200"} {
		r := &run{Record: invented(day)}
		r.Results[0].GPUs = &record.GPUs{Model: model, Driver: fmt.Sprint(day)}
		figures := r.Figures()
		results, scores = append(results, row{&figures[0], r}), append(scores, row{&figures[len(figures)-1], r})
	}
	for _, rows := range [][]row{results, scores} {
		if c := histories(rows)[0]; len(c.series) != 2 || !strings.HasSuffix(c.caption, "Setting 1: gpu=H100. Setting 2: gpu=H200.") {
			t.Errorf("%s: %d lines, under %q", rows[0].Bench, len(c.series), c.caption)
		}
	}
}

func TestInChromium(t *testing.T) {
	browser, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip(err)
	}
	// The page forbids scripts, so a frame around it does the counting.
	dir, page := t.TempDir(), drawn(t, 3)
	const frame = `<iframe src="page.html" onload="d = this.contentDocument; document.title = [d.title, [...d.images].filter(i => i.naturalWidth > 0).length, d.getElementById('x')]"></iframe>`
	for name, text := range map[string]string{"page.html": page, "frame.html": frame} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	args := strings.Fields("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --allow-file-access-from-files --dump-dom")
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it does not start as root otherwise
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	profile, _ := os.MkdirTemp("", "gobench-browser") // its helpers may still be writing when it has left
	defer func() { _ = os.RemoveAll(profile) }()
	out, err := exec.CommandContext(ctx, browser, append(args, "--user-data-dir="+profile, "file://"+dir+"/frame.html")...).Output()
	if want := fmt.Sprintf("<title>gobench report,%d,</title>", strings.Count(page, "<img ")); err != nil || !strings.Contains(string(out), want) {
		t.Errorf("%v: got %s, want %s", err, out, want)
	}
}

func TestOnlyALoneLaunchHasBars(t *testing.T) {
	for runs, want := range map[int]bool{1: true, 2: false, 3: false} {
		var rows []row
		for i := range runs {
			r := invented(i)
			for _, res := range r.Figures()[:4] {
				rows = append(rows, row{&res, &run{Record: r, Index: i}})
			}
		}
		bars := false
		for _, c := range chartsOf(rows) {
			for _, s := range c.series {
				for _, p := range s.points {
					bars = bars || p.high > p.low
				}
			}
		}
		if bars != want || rows[0].run.Results[0].Metrics["time"].CI95 == nil {
			t.Errorf("%d runs: bars are %v, or the record has lost its interval", runs, bars)
		}
	}
}
