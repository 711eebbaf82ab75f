package commsweep

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/results/record"
)

// journal lists the steps of a sweep over the sizes 1 to 3.
type journal struct {
	strings.Builder
	count   int64
	slow    int64 // the size that fills a band
	failing int   // the visit to size 2 that finds wrong data
}

func (j *journal) add(step string, size int64) { fmt.Fprint(&j.Builder, step, size, " ") }
func (*journal) Progress(string)               {}
func (*journal) Note(string)                   {}
func (j *journal) Emit(res record.Result) {
	j.add(map[bool]string{true: "row", false: "failed"}[res.Valid], res.Params["size"].Int())
}

func (j *journal) caseOf(size int64) Case {
	visits := 0
	return Case{
		Sampling: measure.Sampling{Count: j.count},
		Before: func() error {
			if size == j.slow {
				time.Sleep(bandSeconds * time.Second)
			}
			j.add("before", size)
			return nil
		},
		Prepare: func() { j.add("p", size) },
		Sample: func(plan measure.Sampling) (_ measure.Samples, wrong error) {
			j.add("v", size)
			if plan.Turns != nil {
				plan.Turns.Visits++
			}
			if visits++; size == 2 && visits == j.failing {
				wrong = errors.New("wrong data")
			}
			return measure.Samples{Times: []float64{1}, Mean: 1, Batch: 1, Operations: 1}, wrong
		},
		After:  func() error { j.add("after", size); return nil },
		Report: func(res *record.Result, _ measure.Timings) { res.Params = record.Values{"size": record.Int(size)} },
	}
}

func TestTheOrderOfASweep(t *testing.T) {
	const two, three = "before1 p1 v1 before2 p2 v2 ", "before3 p3 v3 "
	times := strings.Repeat
	for want, j := range map[string]*journal{
		two + three + times("p1 v1 p2 v2 p3 v3 ", 9) + "after1 row1 after2 row2 after3 row3 ":                     {},
		two + times("p1 v1 p2 v2 ", 9) + "after1 row1 after2 row2 " + three + times("p3 v3 ", 9) + "after3 row3 ": {slow: 2},
		"before1 p1 v1 after1 row1 before2 p2 v2 after2 row2 before3 p3 v3 after3 row3 ":                          {count: 5},
		two + times("p1 v1 ", 9) + "after1 row1 after2 failed2 ":                                                  {failing: 1},
		two + three + times("p1 v1 p2 v2 p3 v3 ", 4) + times("p1 v1 p3 v3 ", 5) + "after1 row1 after2 failed2 ":   {failing: 5},
	} {
		group := job.NewGroup(job.Lone{}, func(err error) { panic(err) })
		d := New(measure.NewRun(group, &job.Roster{}, job.Site{}, bench.Args{}, j))
		if valid := d.SweepAll([]int64{1, 2, 3}, j.caseOf); j.String() != want || valid != (j.failing == 0) {
			t.Errorf("valid is %v after\n%s, want\n%s", valid, j.String(), want)
		}
	}
}
