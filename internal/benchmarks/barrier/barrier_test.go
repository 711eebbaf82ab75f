package barrier

import (
	"slices"
	"strings"
	"testing"

	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/results/record"
)

func TestHeldRanks(t *testing.T) {
	for size, want := range map[int][]int{2: {0, 1}, 3: {0, 1, 2}, 4: {0, 1, 2, 3}, 57: {0, 1, 28, 56}} {
		if got := lateRanks(size); !slices.Equal(got, want) {
			t.Errorf("lateRanks(%d) = %v, want %v", size, got, want)
		}
	}
}

func TestShortVersion(t *testing.T) {
	for _, c := range [][3]string{
		{onGASPI, "GPI-2 1.6.0", "1.60"},
		{onGASPI, "GPI-2 1.5.1", "1.51"},
		{onGASPI, "GPI-2 1.3", "1.30"},
		{onGASPI, "GPI-2 1.1.1 or 1.2.0", "1.11"},
		{onMPI, "Open MPI v4.1.4, package: Debian OpenMPI, ident: 4.1.4", "4.1.4"},
		{onMPI, "MVAPICH2 Version : 2.3.7", "2.3.7"},
		{onMPI, "Intel(R) MPI Library 2021.17 for Linux* OS", "2021.17"},
		{onMPI, "nameless", "unknown"},
	} {
		if got := shortVersion(record.Launch{Runtime: c[0], Library: c[1]}); got != c[2] {
			t.Errorf("shortVersion(%q) = %q, want %q", c[1], got, c[2])
		}
	}
}

// The points of a sweep share one start-up, so they cannot differ in what is fixed by it.
func TestSweepOverStartUp(t *testing.T) {
	b := measure.NewList(Benchmarks()).Find("barrier")
	for second, want := range map[bench.Setting]string{
		{Name: "mtu", Text: "2048"}:    "cannot change after start-up; launch once for each value of --mtu",
		{Name: "queue_num", Text: "2"}: "cannot change after start-up; launch once for each value of --queue-num",
		{Name: "runtime", Text: "mpi"}: "launch once for each --runtime",
	} {
		first := []bench.Setting{{Name: "runtime", Text: onGASPI}, {Name: "mtu", Text: "1024"}}
		var points []bench.Args
		for _, settings := range [][]bench.Setting{first, append(first, second)} {
			a, err := b.Resolve(settings)
			if err != nil {
				t.Fatal(err)
			}
			points = append(points, a)
		}
		if _, err := b.Join(job.Site{}, points); fault.Code(err) != fault.Usage || !strings.Contains(err.Error(), want) {
			t.Errorf("a sweep over %s: %v, want a usage error with %q", second.Name, err, want)
		}
	}
}
