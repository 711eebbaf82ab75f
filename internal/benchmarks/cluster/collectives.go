package cluster

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"gobench/internal/bench"
	"gobench/internal/benchmarks/commsweep"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/results/record"
	"gobench/internal/results/verdict"
	"gobench/mpi"
)

// collective is a figure of all ranks together. It has no peers, so it is measured only where --expect names it.
type collective struct {
	bench.Metric
	call string
}

var (
	allreduceLatency   = bench.Metric{Name: "allreduce_latency", Unit: "s", Better: bench.Lower}
	allreduceBandwidth = bench.Metric{Name: "allreduce_bandwidth", Unit: "B/s", Better: bench.Higher}
	barrierLatency     = bench.Metric{Name: "barrier_latency", Unit: "s", Better: bench.Lower}

	collectives = []collective{{allreduceLatency, "MPI_Allreduce"}, {allreduceBandwidth, "MPI_Allreduce"}, {barrierLatency, "MPI_Barrier"}}
)

const (
	// collectiveBudget is the time for one attempt, as in mpi_allreduce.
	collectiveBudget   = 100 * time.Millisecond
	collectiveAttempts = 3
)

// judgeCollectivesAll measures the collectives of the contract, once the ranks are placed, and sets c.overall.
// No host is blamed: any of them, or the fabric, may be the cause.
func (c *checker) judgeCollectivesAll() error {
	for _, one := range collectives {
		if c.rule.Expected[one.Metric] == 0 {
			continue
		}
		f, err := c.judgeCollectiveAll(one)
		if err != nil {
			return err
		}
		if f.State != verdict.Wrong { // which has set its own exit code
			c.overall.Add(f.State, f.Reasons...)
		}
	}
	return nil
}

// judgeCollectiveAll emits one result, and returns its finding on rank 0.
func (c *checker) judgeCollectiveAll(one collective) (f verdict.Finding, err error) {
	r, expected, bytes := c.r, c.rule.Expected[one.Metric], wordBytes
	if one.Metric == allreduceBandwidth {
		bytes = int(messageSize.Get(r))
	}
	apart := commsweep.RoundUp(bytes, commsweep.Page)
	block, err := r.All.Alloc(int64(2*apart), "lower --size")
	if err != nil {
		return f, err
	}
	defer block.Free()
	send, receive := commsweep.Host(block.Bytes).Part(0, bytes), commsweep.Host(block.Bytes).Part(apart, bytes)

	var attempts []float64
	var wrong error
	otherWork, misses := func() string { return "" }, true
	for misses && wrong == nil && len(attempts) < collectiveAttempts {
		if len(attempts) == 1 && r.LocalRank == 0 {
			otherWork = watchCores(c.cpus, r.Size)
		}
		r.Phase("timing " + one.call + " over all ranks")
		var figure float64
		figure, wrong = timeCollectiveAll(r, one.call, send, receive)
		if one.Better == bench.Higher {
			figure = float64(bytes) / figure
		}
		attempts = append(attempts, figure)
		misses = r.All.Any(one.Better == bench.Higher && figure < expected || one.Better == bench.Lower && figure > expected)
	}
	var others []string
	if misses && wrong == nil {
		mine := otherWork()
		if mine != "" {
			mine += " on " + c.self.Name
		}
		others = job.Gather(r.All.Group, mine)
	}
	if r.Rank != 0 {
		return f, nil
	}

	m := ofAttempts(one.Metric, attempts)
	m.Limit = c.rule.ExpectedLimit(verdict.Figure{Metric: one.Metric})
	res := record.Result{Case: record.JobCase, Valid: wrong == nil, Metrics: map[string]record.Metric{one.Name: m}}
	switch {
	case wrong != nil:
		res.Error = one.call + ": " + wrong.Error()
		f.Add(verdict.Wrong, res.Error)
	case misses:
		side := map[string]string{bench.Higher: "below", bench.Lower: "above"}[one.Better]
		f.Blame(verdict.Slow, cmp.Or(others...), fmt.Sprintf("%s %.1f%% %s the expected value", one.Name, 100*math.Abs(m.Value/expected-1), side))
	default:
		f.Add(verdict.OK)
	}
	res.Info = record.Values{"verdict": record.Text(f.State.String()), "reason": record.Text(strings.Join(f.Reasons, "; "))}
	r.Emit(res)
	return f, nil
}

// timeCollectiveAll returns the mean over the ranks of the time of one call, as mpi_allreduce and mpi_barrier do, and
// on every rank what any has found wrong.
func timeCollectiveAll(r *measure.Run, call string, send, receive commsweep.Buffer) (seconds float64, wrong error) {
	loop := mpi.Loop{Call: call, Datatype: "MPI_INT", Peer: -1}
	run := func(seconds []float64, batch int) error { return timeLoop(r, &loop, seconds, batch) }
	plan := measure.Sampling{Budget: collectiveBudget, Warmup: measure.AutoWarmup, Batched: call == "MPI_Barrier", AfterWarmup: receive.Clear}
	if call == "MPI_Barrier" {
		seconds = r.All.Sample(plan, run).Mean
		barrier := func() error { return r.All.Job.(job.MPI).WorldBarrier(mpi.Blocking) }
		if exit := commsweep.CheckBarrierAll(r, []int{0, r.Size - 1}, 0, barrier); exit != nil {
			wrong = fmt.Errorf("it returned on rank %d before rank %d had called it", exit.Early, exit.Late)
		}
	} else {
		sums := commsweep.NewSums(commsweep.Int, r.Size)
		send.Fill(sums.Terms(r.Rank))
		loop.Count = send.Len() / commsweep.Int.Width()
		loop.Send, loop.Receive = mpi.Pool{Bytes: send.ForLibrary(), Stride: send.Len()}, mpi.Pool{Bytes: receive.ForLibrary(), Stride: send.Len()}
		seconds = r.All.Sample(plan, run).Mean
		// The timed calls overwrite each other, so one more shows a network that stopped part way.
		wrong = receive.Compare(sums.Total)
		receive.Clear()
		r.Must(run([]float64{0}, 1))
		wrong = cmp.Or(wrong, receive.Compare(sums.Total))
	}
	return r.All.Combine(seconds, job.Sum) / float64(r.Size), r.All.Agree(wrong)
}
