// Package record defines the document that describes a run, and stores it. Stored records must open
// in every later release: add fields, but never rename one or change its meaning.
package record

import (
	"crypto/rand"
	"encoding/hex"
	"time"
)

// Format is the version of the document.
const Format = 1

// Status says how a run ended.
type Status string

// The ways that a run ends.
const (
	OK          Status = "ok"
	Invalid     Status = "invalid" // a data check failed
	Failed      Status = "failed"
	Timeout     Status = "timeout"
	Interrupted Status = "interrupted"
	Incomplete  Status = "incomplete" // still running, or killed
)

// Statuses are all of them, as users type them.
var Statuses = []string{string(OK), string(Invalid), string(Failed), string(Timeout), string(Interrupted), string(Incomplete)}

// Record is one run. Its figures are in base units: s, B, B/s, flop/s.
type Record struct {
	Format    int               `json:"format"`
	ID        string            `json:"id"`
	Status    Status            `json:"status"`
	Verdict   Verdict           `json:"verdict,omitempty"` // set by Judge, when the run ends or is read
	Error     string            `json:"error,omitempty"`
	Started   time.Time         `json:"started"`
	Seconds   float64           `json:"seconds,omitempty"`
	Command   []string          `json:"command"`
	Bench     string            `json:"bench,omitempty"`      // the first that it was to measure, even if it has no results
	SuiteName string            `json:"suite_name,omitempty"` // the suite that it was to run, even if it has no scores
	Layout    string            `json:"layout"`               // of its tables: "table" or "osu"
	Labels    map[string]string `json:"labels"`
	Build     Build             `json:"build"`
	Env       map[string]string `json:"env"`
	Nodes     []Node            `json:"nodes"`
	Launch    Launch            `json:"launch"`
	// Points counts the parameter sets that were planned. Swept names the parameters that differ between
	// them, the variables, as "$NAME", and the axes of the wrappers, as "{NAME}".
	Points int      `json:"points"`
	Swept  []string `json:"swept,omitempty"`
	// Parts are the launches that `gobench run` made. Env, Nodes and Launch above are the first one's.
	Parts      []Part      `json:"parts,omitempty"`
	Results    []Result    `json:"results"`
	Suite      *Suite      `json:"suite,omitempty"`
	Experiment *Experiment `json:"experiment,omitempty"`
	// Selection says which results were chosen, in a record that holds only a part of its run.
	Selection string `json:"selection,omitempty"`
}

// Part is the setting of one launch among several.
type Part struct {
	Command []string          `json:"command"`
	Layout  string            `json:"layout"`
	Env     map[string]string `json:"env"`
	Nodes   []Node            `json:"nodes"`
	Launch  Launch            `json:"launch"`
	Started time.Time         `json:"started,omitzero"`
	// ID is set only with a Selection, in which the place of a part no longer tells its launch.
	ID string `json:"id,omitempty"`
}

// Setting returns the record as it would be if the launch that gave a result were its only one.
func (r *Record) Setting(res *Result) *Record {
	if res.Part < 0 || res.Part >= len(r.Parts) {
		return r
	}
	view, p := *r, r.Parts[res.Part]
	view.Layout, view.Env, view.Nodes, view.Launch = p.Layout, p.Env, p.Nodes, p.Launch
	return &view
}

// Launch says how the job was started.
type Launch struct {
	Ranks    int    `json:"ranks"`
	Launcher string `json:"launcher,omitempty"`
	Runtime  string `json:"runtime,omitempty"` // mpi, shmem or gaspi; empty for a lone process
	Library  string `json:"library,omitempty"` // its version string
	Path     string `json:"path,omitempty"`
	ABI      string `json:"abi,omitempty"`
	FoundBy  string `json:"found_by,omitempty"`
	// CounterHz is the rate of the cycle counter, if --timer made it the clock of CPU kernels.
	CounterHz float64 `json:"counter_hz,omitempty"`
	// Applied are the variables that gobench set for the library.
	Applied map[string]string `json:"applied,omitempty"`
}

// Result is one row of a table: one kernel, message size or pattern.
type Result struct {
	Bench string `json:"bench"`
	// Point numbers the parameter sets of a run from 0. The results of one point make one table.
	Point int    `json:"point"`
	Part  int    `json:"part"` // its launch, in Record.Parts
	Case  string `json:"case,omitempty"`
	// Params hold the variables of --kenvs too, as "$NAME", and the values of --wrapper-dim, as "{NAME}".
	Params  Values `json:"params"`
	Variant string `json:"variant,omitempty"`
	// Valid says that the data was checked and found right.
	Valid bool `json:"valid"`
	// Error says why a result is not valid: what the check found or, if there are no metrics, why
	// nothing was measured.
	Error string `json:"error,omitempty"`
	// Skipped says why this row cannot be run here. It is no failure.
	Skipped  string   `json:"skipped,omitempty"`
	Warnings []string `json:"warnings"`
	// Info holds facts that are neither asked for nor measured, and whatever else the table prints.
	Info    Values            `json:"info,omitempty"`
	Metrics map[string]Metric `json:"metrics"`
	// Curve is what the metrics summarise, if they are figures of a curve. None of them then stands for the others.
	Curve *Curve `json:"curve,omitempty"`
	// Levels are those that a size sweep found. Only its last result has them.
	Levels []Level `json:"levels,omitempty"`
	Description
}

// Metric is one measured quantity. Min, Median, Max, CI95 and Percentiles are over its N samples.
type Metric struct {
	Unit   string  `json:"unit"`
	Better string  `json:"better,omitempty"` // "higher" or "lower"
	Value  float64 `json:"value"`            // the figure in the table
	Stat   string  `json:"stat"`             // which statistic Value is
	Min    float64 `json:"min"`
	Median float64 `json:"median"`
	Max    float64 `json:"max"`
	// Mean of a rate is the work over the mean time.
	Mean float64   `json:"mean"`
	CI95 []float64 `json:"ci95,omitempty"` // of the median, within one launch; needs six samples
	N    int       `json:"n"`
	// Batch is the number of operations that one sample is the mean of, if more than one.
	Batch int `json:"batch,omitempty"`
	// Percentiles ("p99") count from the good end: p99 of a rate is a low rate.
	Percentiles map[string]float64 `json:"percentiles,omitempty"`
	Samples     []float64          `json:"samples,omitempty"` // in the order taken
	Ranks       *Ranks             `json:"ranks,omitempty"`
	Links       *Links             `json:"links,omitempty"`
	Matrix      *Matrix            `json:"matrix,omitempty"`
	Limit       *Limit             `json:"limit,omitempty"`
}

// Limit is what a check compared a figure with. The verdict does not follow from it alone: further attempts count too.
type Limit struct {
	Worst float64 `json:"worst"` // the worst value that passes
	// Reference is the figure that Worst was derived from, and Source says what that is: "median", "baseline".
	Reference float64 `json:"reference"`
	Source    string  `json:"source"`
	// Expected is the value of --expect, also where another limit is stricter.
	Expected float64 `json:"expected,omitempty"`
}

// Links is a metric between pairs of ends.
type Links struct {
	Ends []string `json:"ends"` // hosts, or ranks on them
	// Values[i][j] is from end i to end j, and 0 where that was not measured.
	Values [][]float64 `json:"values"`
}

// Ranks is the spread of a metric over the ranks' own figures.
type Ranks struct {
	Min     float64   `json:"min"`
	Mean    float64   `json:"mean"`
	Max     float64   `json:"max"`
	Slowest int       `json:"slowest"`
	Values  []float64 `json:"values,omitempty"` // by rank; 0 for one that timed nothing
	// Samples are each rank's own, kept where they are few enough.
	Samples [][]float64 `json:"samples,omitempty"`
}

// New starts the record of a run.
func New(command []string, layout string, labels map[string]string) *Record {
	var id [8]byte
	_, _ = rand.Read(id[:]) // never fails
	if labels == nil {
		labels = map[string]string{}
	}
	return &Record{
		Format: Format, ID: hex.EncodeToString(id[:]), Status: Incomplete,
		Started: time.Now().UTC().Truncate(time.Millisecond), Command: command, Layout: layout,
		Labels: labels, Build: ThisBuild(), Env: map[string]string{}, Nodes: []Node{}, Results: []Result{},
	}
}
