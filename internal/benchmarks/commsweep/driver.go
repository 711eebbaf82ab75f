// Package commsweep drives the sweeps over message sizes of MPI and OpenSHMEM. It owns what does not depend
// on the library: the set-up, the pairs and their transport, the order of checks and timing, and the buffers
// with their data. A function whose name ends in All is collective: all ranks must call it together.
package commsweep

import (
	"gobench/internal/measure"
	"gobench/internal/results/record"
)

// Driver is one point of a test on one rank.
type Driver struct {
	Run        *measure.Run
	Rank, Size int
	// Pairs is 0 unless the ranks work in pairs. Peer is the other rank of this one's pair, or -1.
	Pairs, Peer int
	Origin      bool          // this rank is the lower of its pair
	Info        record.Values // goes into every result

	path *pairPath // nil off rank 0, and without pairs
}

// New returns a driver without pairs.
func New(r *measure.Run) *Driver {
	return &Driver{Run: r, Rank: r.Rank, Size: r.Size, Peer: -1, Info: record.Values{}}
}

// FormPairs matches the first count ranks of the job's two halves. A launcher's usual mapping puts
// the halves on different hosts.
func (d *Driver) FormPairs(count int) {
	half := d.Size / 2
	d.Pairs = count
	switch {
	case d.Rank < count:
		d.Peer, d.Origin = d.Rank+half, true
	case d.Rank >= half && d.Rank < half+count:
		d.Peer = d.Rank - half
	}
}

// Library is what the set-up needs from MPI or OpenSHMEM.
type Library struct {
	RankWord string // "rank" or "PE"
	Layer    string // the messaging layer, if the library names it
	// AllocateAll makes the buffers, once for all sizes.
	AllocateAll func(*measure.Placement) (free func(), err error)
	// ProbeAll moves measure.ProbeBytes to rank 0 from its peer, the way that the test will. It is nil if it cannot.
	ProbeAll func()
}

// RunAll pins the rank, makes its buffers, says where the pairs run, and calls work.
func (d *Driver) RunAll(l Library, work func() error) error {
	place, err := d.Run.All.Place(measure.Unthreaded)
	if err != nil {
		return err
	}
	defer place.Stop()
	free, err := l.AllocateAll(place)
	if err != nil {
		return err
	}
	defer free()
	if d.Pairs > 0 {
		d.describePairsAll(l)
	}
	if err := work(); err != nil {
		return err
	}
	d.path.note(d.Run)
	return nil
}

// SampleBytes is the memory to reserve for the samples. It counts only where each operation is a sample.
func SampleBytes(plan measure.Sampling) int64 {
	const perSample = 64 // with the copies that the statistics need
	if plan.Batched {
		return 0
	}
	return perSample * plan.Count
}
