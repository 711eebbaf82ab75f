package machine

import (
	"fmt"
	"strings"
	"testing"

	"gobench/internal/platform/machine/machinetest"
)

// Even CPUs are on socket 0, and CPU n+8 is n's sibling.
func TestPlaces(t *testing.T) {
	m := Read(machinetest.TwoSockets().FS())
	for _, c := range []struct {
		places, mask string
		binding      Binding
		threads      int
		want         string
	}{
		{"cores", "0-15", Close, 4, "[0 2 4 6]"},
		{"cores", "0-15", Spread, 4, "[0 4 1 5]"},
		{" Cores ( 2 ) ", "0-15", Spread, 4, "[0 8 2 10]"},
		{"threads", "0-15", Close, 3, "[0 8 2]"},
		{"sockets", "0-15", Close, 4, "[0 4 1 5]"},
		{"numa_domains(1)", "0-15", Spread, 4, "[0 2 4 6]"},
		{"ll_caches", "0-15", Primary, 2, "[0 4]"},
		{"cores", "3,5", Close, 1, "[3]"},
		{"{5},{3}", "0-15", Close, 2, "[5 3]"},
		{"5, 3", "0-15", Close, 1, "[5]"},
		{"{1}:4:2", "0-15", Close, 4, "[1 3 5 7]"},
		{"{7}:3:-3", "0-15", Close, 3, "[7 4 1]"},
		{"{0:2:8}:2:1", "0-15", Close, 4, "[0 8 1 9]"},
		{"{0:4,!0,!2}", "0-15", Close, 2, "[1 3]"},
		{"{0}:4,!{1}", "0-15", Close, 3, "[0 2 3]"},
		{"{0,2},{0,2}", "0-15", Close, 2, "[0 2]"},
		{"{0},{1},{2}", "1-2", Close, 2, "[1 2]"},
		{"{0},{1}", "0-15", Close, 4, "[0 0 1 1]"},
		{"{4}", "0-3", Close, 1, "names none of the CPUs"},
		{"core", "0-3", Close, 1, "is neither"},
		{"{0-3}", "0-3", Close, 1, "is neither"},
		{"{0}{1}", "0-3", Close, 1, "is neither"},
		{"{0}:0", "0-3", Close, 1, "is neither"},
		{"{0:8000}:8000", "0-3", Close, 1, "goes past"},
	} {
		mask, _ := ParseList(c.mask)
		places, err := m.ParsePlaces(c.places, mask)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(m.Assign(places, c.binding, c.threads))
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%d threads %s on %s within %s: got %s, want %s", c.threads, c.binding, c.places, c.mask, got, c.want)
		}
	}
}
