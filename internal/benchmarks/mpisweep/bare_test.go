package mpisweep

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/testkit/bareloop"
)

var only = bench.Text(bench.Param{Name: "only", Help: "a regular expression for the rows"})

const overlapped = "_overlapped"

// The benchmark "beside_bare" is for scripts/peers/mpi.sh. It takes every test through its least size
// and one past the eager limits, a put through every synchronisation, and an overlap test through both its passes.
// The threads need a launch of their own, with --only latency_mt.
func besideBare() []*measure.Benchmark {
	return []*measure.Benchmark{{
		Declaration: bench.Declaration{
			Name: "beside_bare", Params: bench.List(bareloop.Pairs, only),
		},
		Join: joinFor(func(points []bench.Args) bool { return only.Get(points[0]) == "latency_mt" }),
		Run: func(r *measure.Run) error {
			for _, t := range tests {
				if library := r.All.Job.(job.MPI); library.Require(t.call) != nil || library.Threads != t.threaded {
					continue
				}
				r.Must(t.besideBare(r, t.name))
				if t.overlaps() {
					r.Must(t.besideBare(r, t.name+overlapped))
				}
				for _, sync := range syncOption.Choices {
					if t.name == "put_latency" && sync != syncOption.Default {
						r.Must(t.besideBare(r, t.name+"_"+sync, bench.Setting{Name: syncOption.Name, Text: sync}))
					}
				}
			}
			return nil
		},
	}}
}

func (t *test) besideBare(r *measure.Run, name string, settings ...bench.Setting) error {
	const large = 64 << 10
	settings = append(settings, bench.Setting{Name: messageSize.Name, Text: fmt.Sprint(large)})
	if t.threaded {
		settings = append(settings, bench.Setting{Name: threadCounts.Name, Text: "1:1"})
	}
	_, run, err := runOf(r, t.name, name, settings)
	if err != nil {
		return err
	}
	return t.runAll(run, func(s *sweep) error {
		sizes := s.blocks[0].sizes
		if t.sweeps() {
			sizes = []int64{max(1, partitions.Get(run)), large}
		}
		for _, size := range sizes {
			row := strings.TrimSuffix(fmt.Sprint(name, ":", size), ":0")
			if !regexp.MustCompile(only.Get(r)).MatchString(row) {
				continue
			}
			round := s.timedRound(chars, int(size))
			if strings.HasSuffix(name, overlapped) {
				round.Compute = time.Nanosecond
			}
			s.prepare(round, s.contents(chars))
			bareloop.Alternate(r, row, s.loop(round), s.sampling(0).Batched, bareloop.Find(r, name, round.Send.Bytes, round.Receive.Bytes, int(size)))
		}
		return nil
	})
}
