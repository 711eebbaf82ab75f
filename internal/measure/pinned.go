package measure

import (
	"gobench/internal/platform/job"
	"gobench/internal/platform/machine"
)

// RecordPinned stores each rank's CPUs, for a benchmark that chooses them without Place.
func (ranks AllRanks) RecordPinned(cpus []int) {
	var sockets []int
	for _, cpu := range cpus {
		sockets = append(sockets, machine.Here().CPU(cpu).Socket)
	}
	r := ranks.run
	for rank, lists := range job.Gather(ranks.Group, [2]string{machine.FormatList(cpus), machine.FormatList(sockets)}) {
		r.Places[rank].Pinned, r.Places[rank].Sockets, r.PlacesChanged = lists[0], lists[1], true
	}
}
