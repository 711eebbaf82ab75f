package suite

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/benchmarks"
	"gobench/internal/measure"
	"gobench/internal/results/record"
)

var builtIn = measure.NewList(benchmarks.All())

func parse(text string) (*Suite, error) {
	return Parse("s.yml", []byte(text), func(kernel string) (*measure.Benchmark, error) {
		if b := builtIn.Find(kernel); b != nil {
			return b, nil
		}
		return nil, fmt.Errorf("unknown benchmark %q", kernel)
	})
}

const batches = `benchmark:
  batch:
    - id: one
      kernel: stream
      kargs: [[ntest, 5]]
      kenvs: "A=1 B=x,y, C=3"
      v:
        - ["Triad Best Rate MB/s", ""]
        - ["FOM,BANDWIDTH::Triad", median]
        - ["EVENT,TIME::Triad", p1]
        - [Triad Avg time, max]
        - {id: t, metric: triad.time}
        - [Triad bandwidth, Q=1]
        - [bandwidth]
    - {id: 2nd-batch, kernel: stream, v: [[copy.time, median]]}
  score:
`

// scored gives batch one a Triad of 8 MB in 1, 2, 4 and 9 s and a Copy at 2 MB/s. The second fails.
func scored(t *testing.T, scores string) (*record.Suite, error) {
	t.Helper()
	s, err := parse(batches + scores)
	if err != nil {
		t.Fatal(err)
	}
	s.Batches[0].Points, s.Batches[1].Points = 1, 1
	times := []float64{4, 1, 2, 9}
	r := &record.Record{Results: []record.Result{
		{Case: "copy", Valid: true, Metrics: map[string]record.Metric{"bandwidth": bench.Bandwidth.Exactly(2e6)}},
		{Case: "triad", Valid: true, Metrics: map[string]record.Metric{
			"bandwidth": bench.Bandwidth.Rate(8e6, times, bench.Best), "time": bench.Time.Of(times, bench.Best),
		}},
		{Point: 1, Case: "copy", Valid: true, Metrics: map[string]record.Metric{"time": bench.Time.Exactly(1)}},
		{Point: 1, Error: "crashed"},
	}}
	err = s.Score(r)
	return r.Suite, err
}

func TestValuesAndScores(t *testing.T) {
	for text, want := range map[string]float64{
		`formula: "one.v[0]"`: 8, `formula: "one.v[1]"`: 8.0 / 3, `formula: "one.v[2]"`: 1e9, `formula: "one.v[3]"`: 4,
		`formula: one.t`: 1, `formula: "one.v[5]"`: 8, `formula: "one.v[6]"`: 5e6,
		`modifier: div, args: ["@batch[id=='one'].v[0]", 2, "@score[id==later]"]`: 1,
		`modifier: raw, args: [later, 3]`:                                         4,
		`modifier: mul, args: [later, 3]`:                                         12,
		`modifier: sum, args: [later, 3], weights: [2, 1]`:                        11,
		`modifier: mean, args: [later, 1], weights: [1, 2]`:                       2,
		`modifier: GeoMean, args: [later, 9]`:                                     6,
		`modifier: harmonic, args: [later, 12]`:                                   6,
		`modifier: geomean, args: ["one.v[0]", one.t], reference: [2, 9]`:         6,
		`formula: "-(later - 1) * 2 + pow(later, 0.5) / max(1, one.t, 0.5)"`:      -4,
	} {
		got, err := scored(t, "    - {id: s, "+text+"}\n    - {id: later, display: false, formula: 'one.v[3]'}\n")
		if err != nil || !(math.Abs(*got.Scores[0].Value-want) <= 1e-12*math.Abs(want)) {
			t.Errorf("%s: %+v, %v; want %v", text, got.Scores[0], err, want)
		}
	}
	if s, _ := parse(batches); fmt.Sprint(s.Batches[0].Env) != "[{A 1} {B x,y} {C 3}]" {
		t.Errorf("kenvs read as %v", s.Batches[0].Env)
	}
}

func TestTimesStayBetterWhenLower(t *testing.T) {
	for text, want := range map[string]string{
		`formula: one.t * 1e6`:                            "1e+06 lower",
		`modifier: mean, args: [one.t, later]`:            "2.5 lower",
		`formula: 8 / later`:                              "2 higher",
		`formula: -later`:                                 "-4 higher",
		`formula: -2 * later`:                             "-8 higher",
		`formula: "pow(later, -1)"`:                       "0.25 higher",
		`formula: "later / one.v[0]"`:                     "0.5 lower",
		`formula: later / one.t`:                          "4 higher",
		`formula: later / one.t, better: lower`:           "4 lower",
		`formula: later, reference: 8`:                    "2 higher",
		`formula: later * 2, reference: 2`:                "0.25 higher",
		`formula: "one.v[0]", reference: 2`:               "4 higher",
		`modifier: min, args: [later, 3], better: higher`: "3 higher",
	} {
		got, err := scored(t, "    - {id: s, "+text+"}\n    - {id: later, formula: 'one.v[3]'}\n")
		if err != nil || fmt.Sprint(*got.Scores[0].Value, " ", got.Scores[0].Better) != want {
			t.Errorf("%s: %v %s, %v; want %s", text, *got.Scores[0].Value, got.Scores[0].Better, err, want)
		}
	}
}

func TestAStepOfRtriadIsAllItsRepeats(t *testing.T) {
	for kernel, want := range map[string]string{"rtriad": "2e+10 6e+10 2", "triad": "2e+09 6e+09 2"} {
		s, err := parse("benchmark: {batch: [{id: b, kernel: " + kernel + ", v: [[Step, mean], ['EVENT,TIME::Total', mean], [time, mean]]}]}")
		if err != nil {
			t.Fatal(err)
		}
		pass := bench.Time.Of([]float64{1, 2, 3}, bench.Best)
		pass.Batch, s.Batches[0].Points = 10, 1
		r := &record.Record{Results: []record.Result{{Valid: true, Metrics: map[string]record.Metric{"time": pass}}}}
		if err := s.Score(r); err != nil {
			t.Fatal(err)
		}
		if v := r.Suite.Values; fmt.Sprint(*v[0].Value, *v[1].Value, *v[2].Value) != want {
			t.Errorf("%s: %v %v %v, want %s", kernel, *v[0].Value, *v[1].Value, *v[2].Value, want)
		}
	}
}

// valueOf returns what a batch of one point takes from a result, or why it cannot.
func valueOf(t *testing.T, kernel, v string, counterHz float64, results ...record.Result) string {
	t.Helper()
	s, err := parse("benchmark: {batch: [{id: b, kernel: " + kernel + ", v: [" + v + "]}]}")
	if err != nil {
		t.Fatal(err)
	}
	s.Batches[0].Points = 1
	r := &record.Record{Launch: record.Launch{CounterHz: counterHz}, Results: results}
	if s.Score(r) != nil {
		return r.Suite.Values[0].Unavailable
	}
	return fmt.Sprint(*r.Suite.Values[0].Value)
}

func TestPercentilesWithoutEverySample(t *testing.T) {
	var times []float64
	for i := range 100 {
		times = append(times, float64(i+1))
	}
	none, some := measure.SlowestTime.Of(times, bench.Mean), bench.Bandwidth.Rate(90, times, bench.Mean)
	none.Samples, some.Samples = nil, some.Samples[:10]
	res := record.Result{Valid: true, Metrics: map[string]record.Metric{"slowest_time": none, "bandwidth": some}}
	for v, want := range map[string]string{
		"slowest_time, p0": "1", "slowest_time, p50": "50.5", "slowest_time, p90": "90", "slowest_time, Q=0.9": "90", "slowest_time, p100": "100",
		"slowest_time, p95": "the record keeps 0 of its 100 samples, and not that percentile",
		"bandwidth, p10":    "1",
		"bandwidth, p90":    "the record keeps 10 of its 100 samples, and not that percentile",
	} {
		kernel := "mpi_bcast"
		if strings.HasPrefix(v, "bandwidth") {
			kernel = "triad"
		}
		if got := valueOf(t, kernel, "["+v+"]", 0, res); got != want {
			t.Errorf("%s: got %s, want %s", v, got, want)
		}
	}
}

func TestRowsAndTPBenchsOtherMetrics(t *testing.T) {
	row := func(config int, rate float64) record.Result {
		return record.Result{
			Valid: true, Params: record.Values{"config": record.Int(config)}, Info: record.Values{"sum": record.Float(7.5)},
			Metrics: map[string]record.Metric{"bandwidth": bench.Bandwidth.Exactly(rate)},
		}
	}
	for want, got := range map[string]string{
		"7.5": valueOf(t, "sum", "[Sum, mean]", 0, row(0, 1)),
		"4":   valueOf(t, "triad", "['FOM,BANDWIDTH::Phystime', mean]", 2e9, row(0, 8e9)),
		"it counts cycles; give the suite --timer tsc_asym or cntvct": valueOf(t, "triad", "[Phystime, mean]", 0, row(0, 8e9)),
		"5": valueOf(t, "spatter, kargs: {pattern: 0}", "{metric: bandwidth, where: {config: 1}}", 0, row(0, 3), row(1, 5)),
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestVerdicts(t *testing.T) {
	for text, code := range map[string]int{
		`formula: one.t, at_least: 1, at_most: 1`: 0, `formula: one.t, at_least: 1.5`: fault.Short, `formula: one.t, at_most: 0.5`: fault.Short,
		`modifier: mean, args: [one.t, "@batch[id==2nd-batch].v[0]"], at_least: 9`: fault.Failed, `formula: 1 / (one.t - 1)`: fault.Failed,
	} {
		got, err := scored(t, "    - {id: s, "+text+"}\n")
		if fault.Code(err) != code || (got.Scores[0].Value == nil) != (code == fault.Failed) {
			t.Errorf("%s: %+v, %v; want code %d", text, got.Scores[0], err, code)
		}
	}
}

func TestErrorsGiveLineAndCause(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	edit := func(old, new string) string { return strings.Replace(batches, old, new, 1) }
	for text, want := range map[string]string{
		edit("kargs", "karg"):                                                  `s.yml:5: unknown key "karg" (did you mean kargs?)`,
		edit("kernel: stream", "kernel: strem"):                                `s.yml:4: unknown benchmark "strem"`,
		edit("ntest", "ntests"):                                                `s.yml:5: batch one: stream has no parameter "ntests"`,
		edit("5]]", "5]]\n      kargs_dim: {twarms: [1]}"):                     `s.yml:6: batch one:`,
		edit("ntest, 5]]", "ntests, 5]]\n      kargs_dim: {twarm: [1, 2]}"):    `s.yml:5: batch one:`,
		edit("Triad Best", "Traid Best"):                                       `s.yml:8: stream has no metric "Traid Best Rate MB/s" (did you mean triad best rate mb/s?)`,
		edit("median", "geomean"):                                              `s.yml:9: unknown reducer "geomean"`,
		edit("2nd-batch", "one"):                                               `s.yml:15: two batches have the id "one"`,
		edit("      kernel: stream", "\tkernel: x"):                            "not tabs",
		batches + "    - {id: a, formula: b}\n    - {id: b, formula: 2 * a}\n": "s.yml:17: scores depend on each other in a cycle: a -> b -> a",
		batches + "    - {id: a, modifier: div, args: [one.t, 0]}\n":           "s.yml:17: a divisor is zero",
		batches + "    - {id: a, formula: one.t / (2 - 2)}\n":                  "s.yml:17: a divisor is zero",
		batches + "    - {id: a, formula: one.t, reference: 0}\n":              "s.yml:17: reference must be above zero",
		batches + "    - {id: a, formula: 'one.v[7]'}\n":                       "s.yml:17: batch one has no value 7",
		batches + "    - {id: a, modifier: avg, args: [1]}\n":                  `s.yml:17: unknown modifier "avg"`,
		batches + "    - {id: a, formula: os.Exit(1)}\n":                       "s.yml:17: a formula has only",
		"":                     "is empty",
		"benchmark: {name: x}": "has no `batch`",
		bomb:                   "aliases expand",
		"a: &a [*a]":           "64 levels",
		strings.Repeat("[", 70) + strings.Repeat("]", 70): "64 levels",
		strings.Repeat(" ", maxBytes+1):                   "limit of 4 MiB",
	} {
		if _, err := parse(text); fault.Code(err) != fault.Usage || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestSavedOnWindows(t *testing.T) {
	text := batches + "    - {id: a, display: true, formula: one.t}\n"
	utf16 := "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"
	for _, saved := range []string{"\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), utf16, "---\n" + text + "---\n"} {
		if s, err := parse(saved); err != nil || len(s.Batches) != 2 || s.scores[0].Hidden || s.Batches[0].Kargs[0].Text != "5" {
			t.Errorf("%.20q: %v", saved, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(batches + "    - {id: a, modifier: geomean, args: [one.t, 2], weights: [1, 2], reference: [3, 4]}\n")
	f.Fuzz(func(t *testing.T, text string) {
		if s, err := parse(text); err == nil {
			if r := new(record.Record); s.Score(r) == nil && len(r.Suite.Scores) != len(s.scores) {
				t.Error("scores were lost")
			}
		} else if fault.Code(err) != fault.Usage {
			t.Error(err)
		}
	})
}

func TestASwitchIsTrueOrFalse(t *testing.T) {
	_, err := parse(batches + "    - {id: s, display: maybe, formula: one.t}\n")
	if err == nil || !strings.Contains(err.Error(), `"maybe" is neither true nor false`) {
		t.Errorf("got %v", err)
	}
}
