package record

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Suite is what a suite made of a run's results.
type Suite struct {
	Name   string `json:"name"`
	Note   string `json:"note,omitempty"`
	SHA256 string `json:"sha256"` // of its file
	// Card asks for a short description of the machine and its scores, in place of the usual tables of a suite.
	Card bool `json:"card,omitempty"`
	// Values are the figures taken from the batches, and Scores what was computed from them.
	Values []Score `json:"values"`
	Scores []Score `json:"scores"`
}

// Score is one figure of a suite. It has a Value, or else says why it is Unavailable.
type Score struct {
	ID          string   `json:"id"`
	Name        string   `json:"name,omitempty"`
	Value       *float64 `json:"value"`
	Unit        string   `json:"unit,omitempty"`
	Better      string   `json:"better,omitempty"`
	Unavailable string   `json:"unavailable,omitempty"`
	Hidden      bool     `json:"hidden,omitempty"`
	// Inputs are the ids of the Values that it rests on, through other scores too.
	Inputs  []string `json:"inputs,omitempty"`
	AtLeast *float64 `json:"at_least,omitempty"`
	AtMost  *float64 `json:"at_most,omitempty"`
}

// Short reports whether the score was computed and misses a threshold.
func (s Score) Short() bool {
	return s.Value != nil && (s.AtLeast != nil && *s.Value < *s.AtLeast || s.AtMost != nil && *s.Value > *s.AtMost)
}

// Figure is the value as tables show it.
func (s Score) Figure() string {
	if s.Value == nil {
		return "N/A"
	}
	return fmt.Sprintf("%.6g", *s.Value)
}

// Remarks puts into words all that there is to say of the score beside its value.
func (s Score) Remarks() string {
	remarks := []string{s.Name, s.Unavailable}
	if s.Unit != "" {
		remarks = append(remarks, "in "+s.Unit)
	}
	if s.AtLeast != nil {
		remarks = append(remarks, fmt.Sprintf("at least %g", *s.AtLeast))
	}
	if s.AtMost != nil {
		remarks = append(remarks, fmt.Sprintf("at most %g", *s.AtMost))
	}
	if s.Short() {
		remarks = append(remarks, "FALLS SHORT")
	}
	return strings.Join(slices.DeleteFunc(remarks, func(r string) bool { return r == "" }), "; ")
}

// The benchmark and the metric of the results that ScoreResults makes.
const (
	SuiteBench  = "suite"
	ScoreMetric = "score"
)

// ScoreResults returns the scores as results, for exports and comparisons.
func (r *Record) ScoreResults() (results []Result) {
	if r.Suite == nil {
		return nil
	}
	for _, s := range r.Suite.Scores {
		res := Result{Bench: SuiteBench, Point: r.Points, Case: s.ID, Params: Values{"suite": Text(r.Suite.Name)}, Error: s.Unavailable}
		if s.Value != nil {
			v := *s.Value
			res.Valid, res.Headline = true, ScoreMetric
			res.Metrics = map[string]Metric{ScoreMetric: {Unit: s.Unit, Better: s.Better, Value: v, Stat: "exact", Min: v, Median: v, Mean: v, Max: v, N: 1}}
		}
		if s.Short() {
			res.Warnings = []string{s.ID + ": " + s.Remarks()}
		}
		results = append(results, res)
	}
	return results
}

// Figures returns the scores and the results that were measured and found right, for comparing and
// drawing. A result has its number of ranks among its parameters.
func (r *Record) Figures() (figures []Result) {
	for _, res := range r.Results {
		params := Values{"ranks": Int(r.Setting(&res).Launch.Ranks)}
		maps.Copy(params, res.Params)
		res.Params = params
		figures = append(figures, res)
	}
	return slices.DeleteFunc(append(figures, r.ScoreResults()...), func(res Result) bool { return !res.Valid || len(res.Metrics) == 0 })
}
