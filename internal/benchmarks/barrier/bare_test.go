package barrier

import (
	"runtime"

	"gobench/internal/bench"
	"gobench/internal/testkit/bareloop"
)

// The benchmark "beside_bare" is for scripts/peers/barrier.sh. It polls without sleeping.
func init() {
	bench.Register(&bench.Benchmark{
		Name: "beside_bare", Params: []*bench.Param{library, bareloop.Pairs}, Join: join,
		Run: func(r *bench.Run) error {
			p, err := r.Place(bench.Unthreaded)
			if err != nil {
				return err
			}
			defer p.Stop()
			runtime.GOMAXPROCS(1)
			hz := counterHz()
			for _, name := range []string{"barrier", "barrier_unread", polledName} {
				if _, polls := r.Job.(poller); polls || name != polledName {
					ours := inStep(libraryLoop(r.Job, hz, name == polledName, 0), &series{})
					bareloop.Alternate(r, name, ours, false, bareloop.Find(r, name, nil, nil, 0))
				}
			}
			return nil
		},
	})
}
