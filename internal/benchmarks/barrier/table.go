package barrier

import (
	"fmt"
	"regexp"
	"strings"

	"gobench/internal/bench"
	"gobench/internal/results/record"
)

// The keys of a result's Info.
const (
	counterKey   = "counter"
	frequencyKey = "counter_frequency"
)

// shortVersion finds the release in a library's name. GPI-2's programs print 1.5.1 as 1.51.
func shortVersion(l record.Launch) string {
	m := regexp.MustCompile(`(\d+\.\d+)((?:\.\d+)*)`).FindStringSubmatch(l.Library)
	switch {
	case m == nil:
		return "unknown"
	case l.Runtime == onGASPI:
		return (m[1] + strings.TrimPrefix(m[2], ".") + "0")[:len(m[1])+1]
	}
	return m[0]
}

// machineType is rank 0's, as uname spells it.
func machineType(r *record.Record) string {
	_, arch, _ := strings.Cut(r.Build.Platform, "/")
	if name, ok := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[arch]; ok {
		return name
	}
	return arch
}

func usec(seconds float64) string { return fmt.Sprintf("%f usec", 1e6*seconds) }

// printBarrier begins with the three lines of GPI-2's programs, which scripts look for. No other line
// may hold "time:".
func printBarrier(s *bench.Sheet, row *record.Result) {
	job, t := s.Record.Launch, row.Metrics[bench.Time.Name]
	s.Printf("my rank: 0 tnc: %d (vers: %s) machine:%s\n", job.Ranks, shortVersion(job), machineType(s.Record))
	s.Printf("cpu freq: %.2f\n", row.Info[frequencyKey].Float()/1e6)
	s.Printf("time: %s\nmin: %s\n", usec(t.Value), usec(t.Min))
	for _, name := range []string{"p90", "p99"} {
		if seconds, ok := t.Percentiles[name]; ok {
			s.Printf("%s: %s\n", name, usec(seconds))
		} else {
			s.Printf("%s: too few samples\n", name)
		}
	}
	s.Printf("max: %s\nmean: %s\n", usec(t.Max), usec(t.Mean))
	if ranks := t.Ranks; ranks != nil {
		host, _ := record.Locate(s.Record.Nodes, ranks.Slowest)
		s.Printf("least rank median: %s\n", usec(ranks.Min))
		s.Printf("greatest rank median: %s (rank %d on %s)\n", usec(ranks.Max), ranks.Slowest, host)
	}
	if row.Bench == polledName {
		s.Printf("polls per barrier: %.2f (%d usec apart)\n", row.Metrics[polls.Name].Value, row.Params[work.Name].Int())
		s.Printf("elapsed: %s\n", usec(row.Metrics[elapsed.Name].Value))
	}
	by := map[string]string{"cycles": "the cycle counter", "clock": "the monotonic clock"}[row.Info[counterKey].String()]
	s.Printf("samples: %d, by %s\nlibrary: %s (%s)\n", t.N, by, job.Library, job.Runtime)
	if row.Valid {
		s.Printf("check: passed\n")
	} else {
		s.Printf("check: FAILED, %s\n", row.Error)
	}
}

func printConfig(s *bench.Sheet, row *record.Result) {
	job := s.Record.Launch
	s.Printf("library: %s\nranks: %d\n%-12s%-10s%s\n", job.Library, job.Ranks, "setting", "default", "in force")
	for _, f := range fields {
		s.Printf("%-12s%-10s%s\n", f.name, row.Info[defaultPrefix+f.name], row.Info[f.name])
	}
}
