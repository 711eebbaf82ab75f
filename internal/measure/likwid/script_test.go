package likwid_test

import (
	"fmt"
	"testing"

	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/measure/likwid"
	"gobench/internal/platform/machine"
	"gobench/internal/results/record"
	"gobench/internal/testkit/scripttest"
)

// The benchmark "marked" stays twice in a region, and prints whether its main thread kept its place.
func marked() []*measure.Benchmark {
	return []*measure.Benchmark{{
		Declaration: bench.Declaration{
			Name: "marked", Params: bench.List(measure.Threads, measure.Pin),
		},
		Join: measure.MPIIfLaunched,
		Run: func(r *measure.Run) error {
			p, err := r.All.Place(measure.Serial)
			if err != nil {
				return err
			}
			defer p.Stop()
			before, _ := machine.Affinity()
			for range 2 {
				likwid.Start(p.Team, "work", r.Warnf).Stop()
			}
			after, err := machine.Affinity()
			fmt.Println("in place:", machine.FormatList(before) == machine.FormatList(after))
			r.Emit(record.Result{Valid: true})
			return err
		},
	}}
}

func TestMain(m *testing.M) { scripttest.Main(m, marked()) }

func TestScripts(t *testing.T) { scripttest.Run(t, "likwid") }
