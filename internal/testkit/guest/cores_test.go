package guest

import (
	"fmt"
	"strings"
	"testing"

	"gobench/internal/testkit/scripttest"
)

func testCores(t *testing.T) {
	r, _ := runGobench(t, nil, scripttest.Program(), "core_latency", "--ntest", "1", "--lines", "2", "--round-trips", "1")
	var got []string
	for _, res := range r.Results {
		got = append(got, fmt.Sprint(res.Case, " ", res.Info["pairs"], " ", res.Valid))
	}
	if want := "same_core 2 true, other_socket 4 true, all 6 true"; strings.Join(got, ", ") != want {
		t.Errorf("core_latency gave %q, want %q", got, want)
	}
	r, _ = runGobench(t, nil, scripttest.Program(), "os_noise", "--duration", "10ms")
	if len(r.Results) == 0 || !r.Results[0].Valid || fmt.Sprint(r.Results[0].Metrics["lost"].Matrix.Columns) != "[0 2]" {
		t.Errorf("os_noise gave %+v, want one CPU of each core", r.Results)
	}
}
