package mpisweep

import (
	"strings"
	"testing"
)

// Sizes share their buffers and the window, so each visit must find them as a first one would.
func TestSizesTakeTurnsOnTheSameBuffers(t *testing.T) {
	var lines []string
	for _, line := range []string{
		"latency", "latency tail_lat=99", "bibw window_size=3 validation=true", "get_bw window_size=3 off_cache=1K", "put_latency sync_option=pscw",
		"acc_latency", "acc_latency validation=true", "fop_latency", "cas_latency", "reduce root_rank=rotate", "alltoall",
	} {
		lines = append(lines, line+" message_size=40:80 budget=0.1")
	}
	lost := lines[0] + " SPOIL=drop SPOIL_FROM=2 SPOIL_UNTIL=timed"
	underEach(t, false, func(t *testing.T, l library) {
		o := l.launch(t, 2, true, append(lines[:len(lines):len(lines)], lost))
		if got := o.results[lost]; len(got) != 1 || !strings.Contains(got[0].Error, "in the last timed iteration") {
			t.Errorf("lost data gives %d results, the first with the error %q", len(got), got[0].Error)
		}
		delete(o.results, lost)
		requireValid(t, o)
		for _, line := range lines {
			if res := o.results[line][0]; res.Info["rounds"].Int() > 0 {
				return
			}
		}
		t.Skip("the machine is too busy for any size to take turns")
	})
}
