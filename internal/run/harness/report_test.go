package harness

import (
	"errors"
	"math"
	"slices"
	"testing"
	"time"

	"gobench/internal/base/fault"
	"gobench/internal/platform/launch"
	"gobench/internal/results/record"
)

func TestProgressLineFitsTheTerminal(t *testing.T) {
	for columns, want := range map[int]string{80: "warming up…\r", 9: "warming…\r", 1: "…\r"} {
		if got := progressLine("warming up", columns); got != want {
			t.Errorf("in %d columns: got %q, want %q", columns, got, want)
		}
	}
}

func TestALogGetsFewLinesOfProgress(t *testing.T) {
	for length, want := range map[time.Duration][2]int{9 * time.Second: {0, 0}, time.Minute: {5, 6}, time.Hour: {15, 30}, 24 * time.Hour: {144, 170}} {
		d, lines := display{}, 0
		for elapsed := time.Duration(0); elapsed <= length; elapsed += time.Second {
			if d.isDue(elapsed, 0, logPause(10*time.Second, elapsed)) {
				lines++
			}
		}
		if lines < want[0] || lines > want[1] {
			t.Errorf("%v gives %d lines, want %d to %d", length, lines, want[0], want[1])
		}
	}
	if d := (display{}); !d.isDue(time.Second, time.Minute, 10*time.Second) {
		t.Error("a long silence is not announced")
	}
}

func TestMostSevereFailureGivesTheExitCode(t *testing.T) {
	for _, c := range []struct {
		codes  []int
		want   int
		status record.Status
	}{
		{[]int{fault.Short}, fault.Short, record.OK},
		{[]int{fault.Short, fault.Failed, fault.Short}, fault.Failed, record.Failed},
		{[]int{fault.Failed, fault.Invalid, fault.Short}, fault.Invalid, record.Invalid},
		{[]int{fault.Usage, fault.Failed}, fault.Usage, record.Failed},
	} {
		r := newReport(demo(nil), launch.Launcher{}, Options{NoRecord: true})
		for point, code := range c.codes {
			r.endPoint(point, fault.With(code, errors.New("a fault for the test")))
		}
		if got := fault.Code(r.finish(nil)); got != c.want || r.record.Status != c.status {
			t.Errorf("after %v: got %d and %s, want %d and %s", c.codes, got, r.record.Status, c.want, c.status)
		}
		if (r.record.Verdict == record.Fail) != slices.Contains(c.codes, fault.Short) {
			t.Errorf("after %v: the verdict is %q", c.codes, r.record.Verdict)
		}
	}
}

func TestResultWithoutFiguresHasNoHeadline(t *testing.T) {
	r := newReport(demo(nil), launch.Launcher{}, jsonOptions(t))
	res := record.Result{Valid: true, Metrics: map[string]record.Metric{"time": {Value: math.Inf(1)}}}
	res.Headline = "time"
	r.add(res)
	if got := r.record.Results[0]; got.Valid || len(got.Metrics) > 0 || got.Headline != "" {
		t.Errorf("got %+v", got)
	}
}
