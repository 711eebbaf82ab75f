package cluster

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"gobench/internal/bench"
	"gobench/internal/benchmarks/cluster/probe"
	"gobench/internal/measure"
	"gobench/internal/platform/machine"
	"gobench/internal/results/verdict"
	"gobench/mpi"
)

// With $NODES set, every figure of a node is 100, but for the faults that it lists as HOST:FIGURE:FAULT,
// and each task is noted in the file "tasks". With $SPOIL set to a rank's number, what that rank
// receives in large messages is changed, and with $SPOIL_SMALL in small ones. With $DROP=batches only calls for a
// single operation deliver anything, and with $DROP=singles the others and the first of each loop.
// With $SLOW_LINKS set, every operation on a link takes 1 ms, or 2 ms if one of its ends is a rank listed there.
// Other work holds the cores only of the hosts in $BUSY. A lone host only pretends to wait between its attempts.
//
// $WEAK is for scripts/count-check-errors, and excludes the rest. Everything is really measured, and then the figures
// that it lists as HOST:METRIC:PERCENT are made so much worse.
func init() {
	if faults, set := os.LookupEnv("WEAK"); set {
		runTask = weaken(strings.Fields(faults))
		return
	}
	waitOut = func(_ time.Time, wait time.Duration) { waited = max(waited, wait) }
	watchCores = func([]int, int) func() string {
		return func() string {
			if slices.Contains(strings.Fields(os.Getenv("BUSY")), machine.Here().Host) {
				return "stress (pid 7) used 98% of a core"
			}
			return ""
		}
	}
	if faults, set := os.LookupEnv("NODES"); set {
		runTask = pretend(strings.Fields(faults))
	}
	honest := timeLoop
	timeLoop = func(r *measure.Run, loop *mpi.Loop, seconds []float64, batch int) error {
		if drop, single := os.Getenv("DROP"), len(seconds)*batch == 1; drop == "batches" && !single || drop == "singles" && single && loop.Done > 0 {
			copy(seconds, slices.Repeat([]float64{1e-6}, len(seconds)))
			return nil
		}
		err := honest(r, loop, seconds, batch)
		if slow, set := os.LookupEnv("SLOW_LINKS"); set {
			pretendTimes(seconds, batch, slices.ContainsFunc(strings.Fields(slow), func(rank string) bool {
				return rank == fmt.Sprint(r.Rank) || rank == fmt.Sprint(loop.Peer)
			}))
		}
		variable := map[mpi.Flow]string{mpi.OneWay: "SPOIL", mpi.PingPong: "SPOIL_SMALL"}[loop.Flow]
		if os.Getenv(variable) == fmt.Sprint(r.Rank) && loop.Peer >= 0 {
			loop.Receive.Bytes[loop.Count*loop.Messages-1] ^= 1
		}
		return err
	}
}

var waited time.Duration

func weaken(faults []string) func(nodeTest, task) (probe.Result, error) {
	return func(test nodeTest, t task) (probe.Result, error) {
		res, err := t.measure(t.Request)
		for _, fault := range faults {
			var percent float64
			if text, found := strings.CutPrefix(fault, machine.Here().Host+":"+test.Name+":"); found {
				_, bad := fmt.Sscan(text, &percent)
				t.Caller.Must(bad)
			}
			if test.Better == bench.Lower {
				percent = -percent
			}
			res.Value *= 1 - percent/100
		}
		return res, err
	}
}

func pretendTimes(seconds []float64, batch int, slow bool) {
	each := 1e-3
	if slow {
		each *= 2
	}
	for i, measured := range seconds {
		if measured > 0 {
			seconds[i] = each * float64(batch)
		}
	}
}

func pretend(faults []string) func(nodeTest, task) (probe.Result, error) {
	seen, onGPU := map[verdict.Figure]bool{}, map[verdict.Figure][]probe.Result{}
	return func(test nodeTest, t task) (probe.Result, error) {
		// The driver's double has a clock of its own. It gives the same figure every time, so two attempts stand for the rest.
		if earlier := onGPU[t.figure]; len(earlier) == 2 {
			return earlier[1], nil
		}
		if t.GPU != nil || t.figure == burnInFigure && os.Getenv("BURN") != "" {
			res, err := t.measure(t.Request)
			if t.GPU != nil && err == nil {
				onGPU[t.figure] = append(onGPU[t.figure], res)
			}
			return res, err
		}
		host, first := machine.Here().Host, !seen[t.figure]
		seen[t.figure] = true
		has := func(fault string) bool { return slices.Contains(faults, host+":"+t.figure.String()+":"+fault) }
		log, err := os.OpenFile("tasks", os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
		t.Caller.Must(err)
		_, err = fmt.Fprintln(log, host, t.figure, t.Variant)
		t.Caller.Must(errors.Join(err, log.Close()))

		res := probe.Result{Value: 100, Variant: probe.Variant{{Name: "isa", Text: host + os.Getenv("CHOICE")}}}
		if has("always") || has("once") && first || has("for-7s") && waited < 7*time.Second {
			res.Value = map[string]float64{bench.Higher: 80, bench.Lower: 120}[test.Better]
		}
		if t.reduce != nil {
			res.ByThread = slices.Repeat([]float64{100}, t.Threads())
			if res.Value < 100 {
				res.ByThread[len(res.ByThread)-1] = 30
			}
		}
		if t.figure.Metric == coreClock {
			res.Value = t.part.Peak * res.Value / 100
		}
		if has("warns") {
			res.Warnings = []string{fmt.Sprintf("%d%% of the memory of %s is remote", len(host+t.figure.Name), host)}
		}
		if has("wrong") || has("wrong-once") && first {
			res.Wrong = "a[7] is 1, not 2"
		}
		if has("fails") {
			return probe.Result{}, errors.New("no room")
		}
		return res, nil
	}
}
