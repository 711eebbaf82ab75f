package measure

import (
	"fmt"
	"maps"

	"gobench/internal/base/number"
	"gobench/internal/results/record"
)

// NotePairs says on stderr where both ends of a pair test run, and returns the same as facts for
// Result.Info. Rank i of the first `pairs` ranks has the partner i+distance. The transport may be
// empty. Call it after Place; it returns nil off rank 0.
func (r *Run) NotePairs(pairs, distance int, transport string) record.Values {
	if r.Rank != 0 {
		return nil
	}
	local := 0
	for rank := range pairs {
		if r.Positions[rank].Host == r.Positions[rank+distance].Host {
			local++
		}
	}
	info := record.Values{"pairs": record.Int(pairs), "pairs_within_a_host": record.Int(local)}
	maps.Copy(info, r.pairEnd("origin", 0))
	maps.Copy(info, r.pairEnd("target", distance))

	text := r.where(0) + " and " + r.where(distance)
	switch {
	case pairs > 1:
		text = fmt.Sprintf("%s, %d within a host and %d between hosts; the first is %s", number.Plural(pairs, "pair"), local, pairs-local, text)
	case local == 1:
		text += " are on one host"
	default:
		text += " are on two hosts"
	}
	if transport != "" {
		info["transport"] = record.Text(transport)
		text += "; transport: " + transport
	}
	r.Notef("%s", text)
	return info
}

func (r *Run) pairEnd(end string, rank int) record.Values {
	facts := record.Values{end + "_rank": record.Int(rank), end + "_host": record.Text(r.HostOf(rank))}
	if place := r.Places[rank]; place.Pinned != "" {
		facts[end+"_socket"], facts[end+"_cpu"] = record.Text(place.Sockets), record.Text(place.Pinned)
	}
	return facts
}
