package mpisweep

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"gobench/internal/bench"
	"gobench/internal/testkit/bareloop"
)

var only = &bench.Param{Name: "only", Kind: bench.Text, Help: "a regular expression for the rows"}

const overlapped = "_overlapped"

// The benchmark "beside_bare" is for scripts/peers/mpi.sh. It takes every test through its least size
// and one past the eager limits, a put through every synchronisation, and an overlap test through both its passes.
func init() {
	bench.Register(&bench.Benchmark{
		Name: "beside_bare", Params: []*bench.Param{bareloop.Pairs, only},
		Join: bench.MPI,
		Run: func(r *bench.Run) error {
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
	})
}

func (t *test) besideBare(r *bench.Run, name string, settings ...bench.Setting) error {
	const large = 64 << 10
	args, err := bench.Lookup("mpi_" + t.name).Resolve(append(settings, bench.Setting{Name: messageSize.Name, Text: fmt.Sprint(large)}))
	if err != nil {
		return err
	}
	return t.setUp(bench.NewRun(r.Group, r.Roster, r.Site, args, &relay{to: r, line: name}), "", func(s *sweep) {
		sizes := s.all[0].sizes
		if t.sweeps() {
			sizes = []int{1, large}
		}
		for _, size := range sizes {
			row := strings.TrimSuffix(fmt.Sprint(name, ":", size), ":0")
			if !regexp.MustCompile(r.Text(only)).MatchString(row) {
				continue
			}
			round := s.timedRound(chars, size)
			if strings.HasSuffix(name, overlapped) {
				round.Compute = time.Nanosecond
			}
			s.prepare(round, s.contents(chars))
			bareloop.Alternate(r, row, s.loop(round), s.batched(), bareloop.Find(r, name, round.Send.Bytes, round.Receive.Bytes, size))
		}
	})
}
