package measure

import (
	"strings"
	"testing"

	"gobench/internal/platform/machine"
)

func TestThrottled(t *testing.T) {
	rank := claim{Threads: 2, Quotas: []machine.Quota{{Name: "cgroup /job", CPUs: 4}}}
	hostOf := func(rank int) string { return "aabbb"[rank:][:1] }
	if doubt := throttled([]claim{rank, rank, rank, rank, {Threads: 9}}, hostOf); doubt != "" {
		t.Errorf("threads within their quota raise %q", doubt)
	}
	const want = "cgroup /job on b has the time of 4 CPUs for 6 threads"
	if doubt := throttled([]claim{rank, rank, rank, rank, rank}, hostOf); !strings.HasPrefix(doubt, want) {
		t.Errorf("got %q, want %q", doubt, want)
	}
}
