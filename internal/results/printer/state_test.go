package printer_test

import (
	"encoding/xml"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gobench/internal/results/printer"
	"gobench/internal/results/record"
	"gobench/internal/testkit/scripttest"
)

// oddRecord has awkward text wherever a user or another release can put some.
func oddRecord(t *rapid.T) *record.Record {
	texts := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"", "a-b", "a.b", "host", "run", "__name__", "9", "\xff", "\\\"\n", "]]><&\x00", "n[1-9] x"}))
	text := func() string { return texts.Draw(t, "text") }
	r := record.New(nil, printer.Table, map[string]string{text(): text(), text(): text()})
	r.Error, r.Swept, r.Suite = text(), []string{text()}, &record.Suite{Name: text(), Scores: []record.Score{{ID: text(), Unit: text(), Value: new(1.5)}}}
	for range 2 {
		res := record.Result{
			Bench: text(), Case: "verdict", Valid: true, Params: record.Values{"host": record.Text("n" + text()), r.Swept[0]: record.Text("x" + text())},
			Info:    record.Values{"verdict": record.Text("slow"), "reason": record.Text(text()), "exclude": record.Bool(true)},
			Metrics: map[string]record.Metric{text(): {Unit: "s", Value: 1e-6}},
		}
		r.Results = append(r.Results, res, res)
	}
	return r
}

func TestUsersTextStaysText(t *testing.T) {
	drainLines := regexp.MustCompile(`^(\w[\w.-]* gobench: slow[\w .,:%/+-]*\n)+$`)
	rapid.Check(t, func(t *rapid.T) {
		r := oddRecord(t)
		report, _ := printer.Reprint(r, "junit", all.Declaration)
		var read struct {
			Cases []struct{} `xml:"testsuite>testcase"`
		}
		if err := xml.Unmarshal([]byte(report), &read); err != nil || len(read.Cases) != len(r.CheckedHosts())+2 {
			t.Fatalf("%v, with %d cases in\n%s", err, len(read.Cases), report)
		}
		if lines, _ := printer.Reprint(r, "drain", all.Declaration); !drainLines.MatchString(lines) {
			t.Fatalf("got %q", lines)
		}
	})
}

// promtool exits with 1 if it cannot parse its input, and with 3 if it only dislikes a name.
func TestPromtoolParsesOddText(t *testing.T) {
	scripttest.Need(t, "promtool?")
	for seed := range 20 {
		text, _ := printer.Reprint(rapid.Custom(oddRecord).Example(seed), "prometheus", all.Declaration)
		cmd := exec.Command("promtool", "check", "metrics")
		cmd.Stdin = strings.NewReader(text)
		if out, err := cmd.CombinedOutput(); err != nil && cmd.ProcessState.ExitCode() != 3 {
			t.Errorf("%v: %s\n%s", err, out, text)
		}
	}
}

func TestNoSeriesComesTwice(t *testing.T) {
	series := regexp.MustCompile(`(?m)^(gobench_\w*\{(?:[a-zA-Z]\w*="(?:[^"\\\n]|\\[\\"n])+",?)*\}) \S+\n|^# .*\n`)
	rapid.Check(t, func(t *rapid.T) {
		text, _ := printer.Reprint(oddRecord(t), "prometheus", all.Declaration)
		if rest := series.ReplaceAllString(text, ""); rest != "" {
			t.Fatalf("this is no series: %q", rest)
		}
		seen := map[string]bool{}
		for _, line := range series.FindAllStringSubmatch(text, -1) {
			if line[1] != "" && seen[line[1]] {
				t.Fatalf("%s comes twice", line[1])
			}
			seen[line[1]] = true
		}
	})
}
