package cluster

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/machine"
	"gobench/internal/results/record"
	"gobench/mpi"
)

// With $NODES set, every figure of a node is 100, but for the faults that it lists as HOST:FIGURE:FAULT,
// and each task is noted in the file "tasks". With $SPOIL set to a rank's number, what that rank
// receives in large messages is changed, and with $SPOIL_SMALL in small ones. With $DROP=batches only calls for a
// single operation deliver anything, and with $DROP=singles the others and the first of each loop.
func init() {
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
		variable := map[mpi.Flow]string{mpi.OneWay: "SPOIL", mpi.PingPong: "SPOIL_SMALL"}[loop.Flow]
		if os.Getenv(variable) == fmt.Sprint(r.Rank) && loop.Peer >= 0 {
			loop.Receive.Bytes[loop.Count*loop.Messages-1] ^= 1
		}
		return err
	}
}

func pretend(faults []string) func(probe, *measure.Run, task) (record.Result, error) {
	seen := map[string]bool{}
	return func(p probe, r *measure.Run, t task) (record.Result, error) {
		host := machine.Here().Host
		has := func(fault string) bool { return slices.Contains(faults, host+":"+t.figure+":"+fault) }
		log, err := os.OpenFile("tasks", os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
		r.Must(err)
		_, err = fmt.Fprintln(log, host, t.figure, t.kargs)
		r.Must(errors.Join(err, log.Close()))

		value, wrong := 100.0, has("wrong") || has("wrong-once") && !seen[t.figure]
		if has("always") || has("once") && !seen[t.figure] {
			value = map[string]float64{bench.Higher: 80, bench.Lower: 120}[p.Better]
		}
		if seen[t.figure] = true; has("fails") {
			return record.Result{}, errors.New("no room")
		}
		return record.Result{
			Valid: !wrong, Error: "a[7] is 1, not 2", Variant: host + os.Getenv("CHOICE"),
			Metrics: map[string]record.Metric{p.metric: p.Exactly(value)},
		}, nil
	}
}
