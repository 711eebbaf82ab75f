package record

import (
	"slices"
	"strings"
	"testing"
)

func TestVerdictsOnLinks(t *testing.T) {
	for name, c := range map[string]struct{ ends, want [3]string }{ // of a, b and c; of a-b, a-c and b-c
		"healthy":     {[3]string{"ok", "ok", "ok"}, [3]string{"ok", "ok", "ok"}},
		"a cable":     {[3]string{"bad link: link with b: 9 stalls; x", "bad link: link with a: 9 stalls", "ok"}, [3]string{"bad link: 9 stalls", "ok", "ok"}},
		"a host":      {[3]string{"ok", "ok", "wrong data: 2 of 2"}, [3]string{"ok", "wrong data: c: 2 of 2", "wrong data: c: 2 of 2"}},
		"a busy host": {[3]string{"not measured: busy: x; link with b: slow", "ok", "ok"}, [3]string{"not measured: a: busy: x; link with b: slow", "not measured: a: busy: x; link with b: slow", "ok"}},
		"unconfirmed": {[3]string{"no verdict: x", "bad link: link with z: y", "bad link: link with z: y"}, [3]string{"no verdict: a: x", "no verdict: a: x", "no verdict: both ends have other links that are bad"}},
		"mpi_links":   {[3]string{}, [3]string{"no verdict", "no verdict", "no verdict"}},
	} {
		matrix := &Links{Ends: []string{"a", "b", "c"}, Values: [][]float64{{0, 1, 2}, {3, 0, 4}, {5, 6, 0}}}
		r := &Record{Results: []Result{{Bench: "mpi_links", Metrics: map[string]Metric{"bandwidth": {Better: "higher", Links: matrix}}}}}
		for i, text := range c.ends {
			verdict, reason, _ := strings.Cut(text, ": ")
			r.Results = append(r.Results, Result{
				Case: "verdict", Params: Values{"host": Text(matrix.Ends[i])},
				Info: Values{"verdict": Text("differs"), InfoLinksVerdict: Text(verdict), InfoLinksReason: Text(reason)},
			})
		}
		links := slices.Collect(r.Links())
		if len(links) != 3 || links[2].Figures["link_bandwidth"] != 4 || links[2].Figures["link_bandwidth_back"] != 6 {
			t.Fatalf("%s: got %v", name, links)
		}
		for i, l := range links {
			if l.String() != c.want[i] {
				t.Errorf("%s: %s-%s is %q, want %q", name, l.From, l.To, l, c.want[i])
			}
		}
	}
}

func TestANameStandsForItsKeys(t *testing.T) {
	metrics := map[string]Metric{"numa_bandwidth_0": {}, "numa_bandwidth_1": {}, "time": {}}
	for _, c := range [][3]string{
		{"check", "numa_bandwidth", "numa_bandwidth_0 numa_bandwidth_1"}, {"check", "numa_bandwidth_1", "numa_bandwidth_1"}, {"check", "numa", ""},
		{"mpi_links", "link_latency", "time"}, {"mpi_links", "time", "time"}, {"mpi_latency", "link_latency", ""},
	} {
		if got := strings.Join((&Result{Bench: c[0], Metrics: metrics}).Keys(c[1]), " "); got != c[2] {
			t.Errorf("%s of %s: got %q, want %q", c[1], c[0], got, c[2])
		}
	}
}
