package measure

import (
	"fmt"
	"maps"
	"os"
	"strconv"

	"golang.org/x/sys/unix"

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

// ProbeBytes is more than any of the job's own traffic that may arrive during a probe.
const ProbeBytes = 128 << 10

// ProbeTransport says whether the ProbeBytes that this rank gets during receive travel over TCP, or returns
// "" if that is not known. No library tells it in a portable way, so it asks the kernel how much the
// process's sockets received.
func ProbeTransport(receive func()) string {
	before, known := receivedOverTCP()
	receive()
	switch after, _ := receivedOverTCP(); {
	case after >= before+ProbeBytes:
		return "over TCP"
	case known:
		return "not over TCP"
	}
	return ""
}

func receivedOverTCP() (bytes uint64, known bool) {
	files, err := os.ReadDir("/proc/self/fd")
	for _, file := range files {
		fd, _ := strconv.Atoi(file.Name())
		if info, err := unix.GetsockoptTCPInfo(fd, unix.IPPROTO_TCP, unix.TCP_INFO); err == nil {
			bytes += info.Bytes_received
		}
	}
	return bytes, err == nil
}
