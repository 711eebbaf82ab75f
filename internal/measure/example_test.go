package measure_test

import (
	"fmt"

	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/memory"
)

var length = bench.Count(bench.Param{Name: "length", Default: "4096", Min: 1, Max: 1 << 40, Help: "elements for each thread"})

var increment = measure.OnThreads(bench.Declaration{
	Name: "increment", Summary: "Bandwidth of a[i] = a[i] + 1",
	Params:  bench.List(length, measure.TWarm),
	Metrics: []bench.Metric{bench.Bandwidth, bench.Flops, bench.Time},
}, measure.PerCore, func(r *measure.Run, threads *measure.Placement) error {
	n := int(length.Get(r))
	block, stride, err := r.All.AllocPerThread(threads, 8*int64(n), "lower --length")
	if err != nil {
		return err
	}
	defer block.Free()
	array := func(thread int) []float64 { return memory.View[float64](block, thread*stride, n) }

	r.Emit(r.All.Measure(threads, measure.Series{
		Name: "increment", Bytes: float64(16 * n * threads.Size()), Flops: float64(n * threads.Size()),
		Run: threads.Each(func(thread, passes int) {
			a := array(thread)
			for range passes {
				for i := range a {
					a[i]++
				}
			}
		}),
		Reset: func() { threads.Do(func(thread int) { clear(array(thread)) }) },
		Check: func(passes int64) error {
			return threads.Try(func(thread int) error {
				for i, got := range array(thread) {
					if got != float64(passes) {
						return fmt.Errorf("a[%d] of thread %d is %v, not %d", i, thread, got, passes)
					}
				}
				return nil
			})
		},
	}))
	return nil
})
