package measure

import (
	"strings"
	"testing"

	"gobench/internal/platform/machine"
)

func TestThrottled(t *testing.T) {
	rank := rankCPUs{Threads: 2, Quotas: []machine.Quota{{Name: "cgroup /job", CPUs: 4}}}
	hostOf := func(rank int) string { return "aabbb"[rank:][:1] }
	if warning := throttled([]rankCPUs{rank, rank, rank, rank, {Threads: 9}}, hostOf); warning != "" {
		t.Errorf("threads within their quota raise %q", warning)
	}
	const want = "cgroup /job on b has the time of 4 CPUs for 6 threads"
	if warning := throttled([]rankCPUs{rank, rank, rank, rank, rank}, hostOf); !strings.HasPrefix(warning, want) {
		t.Errorf("got %q, want %q", warning, want)
	}
}
