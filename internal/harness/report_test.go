package harness

import "testing"

func TestProgressLineFitsTheTerminal(t *testing.T) {
	for columns, want := range map[int]string{80: "warming up…\r", 9: "warming…\r", 1: "…\r"} {
		if got := progressLine("warming up", columns); got != want {
			t.Errorf("in %d columns: got %q, want %q", columns, got, want)
		}
	}
}
