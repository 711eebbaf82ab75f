package printer

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gobench/internal/bench"
	"gobench/internal/results/record"
)

type testSuite struct {
	Name       string     `xml:"name,attr"`
	Tests      int        `xml:"tests,attr"`
	Failures   int        `xml:"failures,attr"`
	Errors     int        `xml:"errors,attr"`
	Skipped    int        `xml:"skipped,attr"`
	Time       string     `xml:"time,attr"`
	Timestamp  string     `xml:"timestamp,attr"`
	Properties []property `xml:"properties>property"`
	Cases      []testCase `xml:"testcase"`
}

type property struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type testCase struct {
	Class   string   `xml:"classname,attr"`
	Name    string   `xml:"name,attr"`
	Outcome *outcome // nil for a pass
	Figures string   `xml:"system-out,omitempty"`
}

// outcome has its text twice, since some readers show only the attribute and others only the content.
type outcome struct {
	XMLName xml.Name
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// The outcomes other than a pass.
const (
	failure = "failure" // the machine is at fault
	broken  = "error"   // it could not be measured
	skipped = "skipped"
)

// add adds a test case, which passes if it has no kind of outcome.
func (s *testSuite) add(class, name, kind, message, figures string) {
	c := testCase{Class: s.Name + "." + class, Name: name, Figures: figures}
	if count := map[string]*int{failure: &s.Failures, broken: &s.Errors, skipped: &s.Skipped}[kind]; count != nil {
		*count++
		c.Outcome = &outcome{xml.Name{Local: kind}, message, message}
	}
	s.Tests, s.Cases = s.Tests+1, append(s.Cases, c)
}

func outcomeOf(f record.Finding) string {
	switch {
	case f.OK():
		return ""
	case f.Faulty():
		return failure
	case f.Unmeasured():
		return broken
	}
	return skipped
}

func listFigures(metrics map[string]record.Metric) string {
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(metrics)) {
		figure, unit := bench.Shown(metrics[key].Value, metrics[key].Unit)
		lines = append(lines, key+" "+figure+" "+unit)
	}
	return strings.Join(lines, "\n")
}

// runName is what the runs of one check or suite have in common.
func runName(r *record.Record) string {
	if r.Suite != nil {
		return cmp.Or(r.Suite.Name, r.Bench)
	}
	return cmp.Or(r.SuiteName, r.Bench, "gobench")
}

// junit prints a run as a test report: a case for each host of a check, each row of another benchmark and each
// score, and one for the run itself.
func junit(r *record.Record) string {
	s := &testSuite{
		Name: runName(r), Time: fmt.Sprintf("%.3f", r.Seconds), Timestamp: r.Started.UTC().Format("2006-01-02T15:04:05"),
		Properties: []property{{"id", r.ID}, {"status", string(r.Status)}, {"verdict", string(cmp.Or(r.Verdict, record.NoVerdict))}},
	}
	for _, name := range slices.Sorted(maps.Keys(r.Labels)) {
		s.Properties = append(s.Properties, property{"label." + name, r.Labels[name]})
	}
	s.addResults(r)
	if r.Suite != nil {
		for _, score := range r.Suite.Scores {
			kind, text := "", strings.TrimSuffix(score.Figure()+"; "+score.Remarks(), "; ")
			if score.Value == nil {
				kind = broken
			} else if score.Short() {
				kind = failure
			}
			s.add("scores", score.ID, kind, text, text)
		}
	}
	switch status := strings.TrimSuffix(string(r.Status)+": "+r.Error, ": "); {
	case r.Status == record.Invalid:
		s.add("run", "run", failure, status, "")
	case r.Status != record.OK:
		s.add("run", "run", broken, status, "")
	case r.Verdict == record.Fail && s.Failures == 0:
		s.add("run", "run", failure, "the verdict is fail", "")
	default:
		s.add("run", "run", "", "", "")
	}
	data, _ := xml.MarshalIndent(struct { // of strings and integers, so it cannot fail
		XMLName xml.Name   `xml:"testsuites"`
		Suite   *testSuite `xml:"testsuite"`
	}{Suite: s}, "", " ")
	return xml.Header + string(data) + "\n"
}

func (s *testSuite) addResults(r *record.Record) {
	ofPoint := func(name string, point int) string {
		if r.Points > 1 {
			return fmt.Sprintf("%s (point %d)", name, point)
		}
		return name
	}
	isCheck := map[int]bool{}
	for _, h := range r.CheckedHosts() {
		isCheck[h.Point] = true
		s.add("hosts", ofPoint(h.Name, h.Point), outcomeOf(h.Finding), h.String(), listFigures(h.Metrics))
	}
	for i := range r.Results {
		res := &r.Results[i]
		if f, ok := res.Finding(); ok && res.Case == record.JobCase {
			s.add(res.Case, ofPoint(res.Headline, res.Point), outcomeOf(f), f.String(), listFigures(res.Metrics))
		} else if !isCheck[res.Point] { // the verdicts on the hosts cover a check's other results
			name := strings.TrimSpace(res.Case + " " + res.Params.Only(slices.Concat(res.Axes, r.Swept)).String())
			kind := map[string]string{"skipped": skipped, "invalid": failure, "failed": broken}[status(res)]
			s.add(res.Bench, ofPoint(cmp.Or(name, res.Bench), res.Point), kind, cmp.Or(res.Error, res.Skipped), listFigures(res.Metrics))
		}
	}
}
