package job

import (
	"slices"
	"testing"

	"gobench/internal/results/record"
)

func TestRoster(t *testing.T) {
	ranks := []rankMask{{"a", "0-3"}, {"b", "0-3"}, {"a", "4-7"}, {"c", "0"}, {"a", "0-3"}, {"d", "0"}}
	node := func(processor, kernel string) *description {
		return &description{Node: record.Node{Hardware: record.Hardware{Processor: processor}, Kernel: kernel}}
	}
	var r Roster
	r.number(ranks)
	types := r.fold(ranks, []*description{node("x", "6.1"), node("y", "6.1"), nil, node("x", "6.1"), nil, node("x", "6.2")})
	if !slices.Equal(types, []int{0, 1, 0, 0}) {
		t.Errorf("types are %v", types)
	}
	if got, want := r.Positions[4], (Position{LocalRank: 2, LocalSize: 3, Sharer: 1, Sharers: 2}); got != want {
		t.Errorf("rank 4 is at %+v, want %+v", got, want)
	}
	if len(r.Nodes) != 3 || len(r.Nodes[0].Hosts) != 2 {
		t.Errorf("a and c should fold together: %+v", r.Nodes)
	}
	r.Places[2].Pinned = "5"
	if host, place := record.Locate(r.Nodes, 2); host != "a" || place.Pinned != "5" || place.Mask != "4-7" {
		t.Errorf("rank 2 is recorded on %s as %+v", host, place)
	}
}

func TestSummarise(t *testing.T) {
	fine, full, other := rankError{}, rankError{1, "full", "b"}, rankError{3, "wrong", "c"}
	for want, all := range map[string][]rankError{
		"full":                         {full, full, full},
		"wrong":                        {other, fine},
		"rank 1 on b: full":            {fine, full, fine},
		"rank 1 on b and 1 more: full": {fine, full, other},
	} {
		if got := summarise(all).Text; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
