package barrier

import (
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/testkit/bareloop"
)

// The benchmark "beside_bare" is for scripts/peers/barrier.sh. It polls without sleeping.
func BesideBare() []*measure.Benchmark {
	return []*measure.Benchmark{{
		Declaration: bench.Declaration{
			Name: "beside_bare", Params: bench.List(library, bareloop.Pairs),
		},
		Join: join,
		Run: func(r *measure.Run) error {
			p, err := r.All.Place(measure.Unthreaded)
			if err != nil {
				return err
			}
			defer p.Stop()
			hz := counterHz()
			for _, name := range []string{"barrier", "barrier_unread", polledName} {
				if _, polls := r.All.Job.(poller); polls || name != polledName {
					ours := inStep(libraryLoop(r.All.Job, hz, name == polledName, 0), &series{})
					bareloop.Alternate(r, name, ours, false, bareloop.Find(r, name, nil, nil, 0))
				}
			}
			return nil
		},
	}}
}
