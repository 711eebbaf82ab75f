package report

import (
	"cmp"
	"fmt"
	"slices"

	"gobench/internal/base/number"
	"gobench/internal/base/ordered"
	"gobench/internal/results/printer"
	"gobench/internal/results/record"
)

// outcome is a run's status and verdict in one. Of several runs, the greatest stands for all.
type outcome int

const (
	measured outcome = iota // and no verdict was asked for
	passed
	unjudged
	incomplete
	failed
	wrongData
)

// outcomeOf reads the record's verdict, but believes a pass only where nothing in the record speaks against it.
func outcomeOf(r *record.Record) outcome {
	asked, doubt := false, slices.ContainsFunc(r.CheckedHosts(), func(h *record.CheckedHost) bool { return !h.OK() })
	for i := range r.Results {
		res := &r.Results[i]
		if !res.Valid && len(res.Metrics) > 0 {
			return wrongData
		}
		f, isVerdict := res.Finding()
		asked = asked || isVerdict
		doubt = doubt || isVerdict && !f.OK() || !res.Valid && res.Error != "" || res.HostVerdict() == "" && missesContract(res)
	}
	for _, s := range thresholds(r) {
		asked, doubt = true, doubt || s.Value == nil || s.Short()
	}
	switch {
	case r.Status == record.Invalid:
		return wrongData
	case r.Verdict == record.Fail:
		return failed
	case !finished(r):
		return incomplete
	case r.Verdict == record.Pass && r.Status == record.OK && asked && !doubt:
		return passed
	case asked:
		return unjudged
	}
	return measured
}

// finished reports whether a run came to its end. A check that gives all its verdicts has, although its status is
// failed if one of them is open.
func finished(r *record.Record) bool {
	if r.Status != record.Failed {
		return r.Status == record.OK
	}
	judged, someOpen := map[int]bool{}, false
	for i := range r.Results {
		res := &r.Results[i]
		judged[res.Point] = judged[res.Point] || res.HostVerdict() != ""
		if f, isVerdict := res.Finding(); isVerdict && stateOf(f) == notJudged {
			someOpen = true
		}
	}
	brokeOff := func(res record.Result) bool { return res.Error != "" && !judged[res.Point] }
	return someOpen && len(judged) >= r.Points && !slices.ContainsFunc(r.Results, brokeOff)
}

func missesContract(res *record.Result) bool {
	for _, m := range res.Metrics {
		if m.Limit != nil && m.Limit.Expected > 0 && worseFirst(m.Value, m.Limit.Expected, m.Better) < 0 {
			return true
		}
	}
	return false
}

func (o outcome) word() string {
	return [...]string{"", "PASS", "NO VERDICT", "INCOMPLETE", "FAIL", "FAIL"}[o]
}

func (o outcome) class() string { return [...]string{"", good, open, open, bad, bad}[o] }

// answer is the first thing on the page. It has no Word where all runs only measured, and ended well.
type answer struct{ Word, Class, Sentence string }

func answerOf(runs []*run, cards []card) answer {
	counts, worst := map[outcome]int{}, measured
	for _, r := range runs {
		o := outcomeOf(r.Record)
		counts[o]++
		worst = max(worst, o)
	}
	if worst == passed && counts[measured] > 0 {
		worst = unjudged
	}
	a := answer{Word: worst.word(), Class: worst.class()}
	if len(runs) == 1 && len(cards) > 0 {
		a.Sentence = cards[0].summary
	} else if worst > measured {
		phrases := [...]string{"only measured", "passed", "could not be judged", "did not finish", "failed", "found wrong data"}
		var parts []string
		for o := wrongData; o >= measured; o-- {
			if counts[o] > 0 {
				parts = append(parts, fmt.Sprint(counts[o], " ", phrases[o]))
			}
		}
		a.Sentence = fmt.Sprintf("Of %d runs, %s. The newest %s.", len(runs), join(", ", parts...), phrases[outcomeOf(runs[len(runs)-1].Record)])
		if len(parts) == 1 {
			a.Sentence = fmt.Sprintf("All %d runs %s.", len(runs), phrases[worst])
		}
	}
	return a
}

// card is a part of the answer: the verdict on a run, a comparison, or the changes in a history.
type card struct {
	Title       string
	Word, Class string
	Sentences   []string
	Problems    []string
	Tables      []table
	Notes       []string
	summary     string
}

// verdictCard says what a run was held to, and what went wrong in it. worthIt is false if there is nothing to say.
func verdictCard(r *run, fleets []*fleet, several bool, lookup printer.Lookup) (c card, worthIt bool) {
	o := outcomeOf(r.Record)
	var clauses []clause
	var hosts []*host
	for _, f := range fleets {
		clauses, hosts = append(clauses, f.clauses()...), append(hosts, f.hosts...)
		c.Notes = append(c.Notes, f.rule())
	}
	clauses = slices.Concat(clauses, jobClauses(r.Record), unmeasuredClauses(r.Record, lookup), scoreClauses(r.Record))
	c.summary, c.Problems = summary(r.Record, o, clauses, hosts), problemsOf(r.Record)
	if several {
		c.Title, c.Word, c.Class = join(", ", "Run "+r.shortName(), when(r.Started), r.side.name), o.word(), o.class()
		if o != measured {
			c.Sentences = []string{c.summary}
		}
	}
	if clauses != nil {
		c.Tables = append(c.Tables, clauseTable(clauses))
	}
	if t := findingTable(hosts); t.Rows != nil {
		c.Tables = append(c.Tables, t)
	}
	if r.Selection != "" && o != measured {
		c.Notes = append(c.Notes, "Only a part of the run is shown: "+r.Selection+". The verdict is that of the whole run.")
	}
	c.Notes = ordered.Unique(c.Notes)
	return c, o != measured || len(c.Problems) > 0
}

// warningsOf returns each warning of all runs once, and what they skipped.
func warningsOf(runs []*run) (warnings []string) {
	const most, longestRows = 50, 100
	var all []record.Warning
	for _, r := range runs {
		own := r.Warnings()
		for i := range r.Results {
			if res := &r.Results[i]; res.Skipped != "" {
				own = append(own, record.Warning{Text: "skipped in " + res.Bench + ": " + res.Skipped})
			}
		}
		all = append(all, ordered.Unique(own)...)
	}
	for _, same := range ordered.GroupBy(all, func(w record.Warning) string { return w.Text }) {
		w := same[0]
		if len(runs) > 1 {
			w.Rows = fmt.Sprintf("in %d of %d runs", len(same), len(runs))
		} else if len(w.Rows) > longestRows {
			w.Rows = "in several rows"
		}
		warnings = append(warnings, w.String())
	}
	if len(warnings) > most {
		warnings = append(warnings[:most], fmt.Sprintf("There are %d more. gobench db show prints those of a run.", len(warnings)-most))
	}
	return warnings
}

func summary(r *record.Record, o outcome, clauses []clause, hosts []*host) string {
	var parts []string
	switch {
	case o == wrongData:
		parts = append(parts, "A data check failed.")
	case !finished(r):
		parts = append(parts, "The run did not finish: its status is "+cmp.Or(string(r.Status), "unknown")+".")
	}
	atFault := len(slices.DeleteFunc(slices.Clone(hosts), func(h *host) bool { return !h.Faulty() }))
	notOK := len(slices.DeleteFunc(slices.Clone(hosts), func(h *host) bool { return h.OK() }))
	states := map[state]int{}
	for _, c := range clauses {
		states[c.state]++
	}
	count := func(n, of int, noun, what string) {
		if verb := cmp.Or(only(n == 1, "is"), "are"); n > 0 {
			parts = append(parts, fmt.Sprintf("%d of %s %s %s.", n, number.Plural(of, noun), verb, what))
		}
	}
	count(atFault, len(hosts), "host", "at fault")
	count(notOK-atFault, len(hosts), "host", "without a verdict")
	count(states[notMet], len(clauses), "clause", "not met")
	count(states[notJudged], len(clauses), "clause", "not judged")
	if o == passed {
		count(len(hosts), len(hosts), "host", "ok")
		count(states[met], len(clauses), "clause", "met")
	}
	count(states[noLimit], len(clauses), "clause", "without a recorded limit")
	return join(" ", parts...)
}

// problemsOf returns the errors of a run and of its results, each once.
func problemsOf(r *record.Record) []string {
	const most = 10
	problems := []string{r.Error}
	for i := range r.Results {
		problems = append(problems, r.Results[i].Error)
	}
	problems = slices.DeleteFunc(ordered.Unique(problems), func(text string) bool { return text == "" })
	if len(problems) > most {
		problems = append(problems[:most], fmt.Sprintf("There are %d more errors. gobench db show prints them.", len(problems)-most))
	}
	return problems
}

// findingTable has every host that is not simply ok, those at fault first. Hosts with the same finding share a row.
func findingTable(hosts []*host) table {
	t := table{Title: "Findings", Head: cells("Host", "Verdict", "Why")}
	hosts = slices.DeleteFunc(worstFirst(hosts), func(h *host) bool { return h.OK() && h.Reason == "" })
	for _, same := range ordered.GroupBy(hosts, func(h *host) record.Finding { return h.Finding }) {
		var names []string
		for _, h := range same {
			names = append(names, h.Name)
		}
		most := 8
		if same[0].Faulty() {
			most = len(names)
		}
		why, cause := same[0].whyAndCause()
		t.Rows = append(t.Rows, []cell{{Text: firstFew(names, most), Class: "name"}, same[0].verdictCell(), {Text: why, Note: cause, Class: "why"}})
	}
	return t
}
