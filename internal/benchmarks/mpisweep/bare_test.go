package mpisweep

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/testkit/bareloop"
)

var only = bench.Text(bench.Param{Name: "only", Help: "a regular expression for the rows"})

const overlapped = "_overlapped"

// The benchmark "beside_bare" is for scripts/peers/mpi.sh. It takes every test through its least size
// and one past the eager limits, a put through every synchronisation, and an overlap test through both its passes.
func besideBare() []*measure.Benchmark {
	return []*measure.Benchmark{{
		Declaration: bench.Declaration{
			Name: "beside_bare", Params: bench.List(bareloop.Pairs, only),
		},
		Join: measure.MPI,
		Run: func(r *measure.Run) error {
			for _, t := range tests {
				r.Must(t.besideBare(r, t.name))
				if t.overlaps {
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
	args, err := measure.NewList(Benchmarks()).Find("mpi_" + t.name).Resolve(append(settings, bench.Setting{Name: messageSize.Name, Text: fmt.Sprint(large)}))
	if err != nil {
		return err
	}
	return t.runAll(measure.NewRun(r.All.Group, r.Roster, r.Site, args, &relay{to: r, line: name}), func(s *sweep) error {
		sizes := s.blocks[0].sizes
		if t.sweeps() {
			sizes = []int64{1, large}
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
