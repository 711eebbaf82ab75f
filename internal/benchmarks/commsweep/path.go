package commsweep

import (
	"maps"
	"strings"

	"gobench/internal/measure"
	"gobench/internal/results/record"
)

// pairPath follows the data of the first pair, on rank 0.
type pairPath struct {
	watch *measure.PathWatch
	layer string
	// sharers counts the pairs that use the same ports: those that start on this host and leave it, or else stay on it.
	sharers int
	last    measure.Path
	best    float64 // B/s through the ports, one way
}

// describePairsAll says where the pairs run, and begins to watch their path.
func (d *Driver) describePairsAll(l Library) {
	r, half := d.Run, d.Size/2
	if d.Rank == 0 {
		stays := func(rank int) bool { return r.Positions[rank].Host == r.Positions[rank+half].Host }
		d.path = &pairPath{watch: measure.WatchPath(stays(0)), layer: l.Layer}
		for rank := range d.Pairs {
			if r.Positions[rank].Host == r.Host && stays(rank) == stays(0) {
				d.path.sharers++
			}
		}
	}
	if l.ProbeAll != nil {
		r.Phase("exchanging the first messages")
		l.ProbeAll()
		d.path.count(1, measure.ProbeBytes)
	}
	if d.Rank != 0 {
		return
	}
	maps.Copy(d.Info, r.NotePairs(d.Pairs, half, d.path.readTransport()))
	if d.Size%2 == 1 {
		r.Notef("%s %d has no partner and stands by", l.RankWord, d.Size-1)
	}
}

func (p *pairPath) count(operations, bytes int64) {
	if p != nil {
		p.watch.Count(operations, bytes)
	}
}

// readTransport reads the counters, and returns the layer and what they show: "pml ob1, over TCP".
func (p *pairPath) readTransport() string {
	p.last = p.watch.Path()
	switch {
	case p.last.TCP:
		return strings.TrimPrefix(p.layer+", over TCP", ", ")
	case p.last.Known:
		return strings.TrimPrefix(p.layer+", not over TCP", ", ")
	}
	return p.layer
}

// describe adds the path so far to a result, whose operation moves so many bytes one way.
func (p *pairPath) describe(res *record.Result, bytes int64, t measure.Timings) {
	if p == nil {
		return
	}
	transport := p.readTransport()
	if !p.last.Known {
		return
	}
	res.Info["transport"], res.Info["path"] = record.Text(transport), record.Text(p.last.Describe(0))
	if seconds := t.Time().Value; p.last.Rate > 0 && seconds > 0 {
		bandwidth := float64(p.sharers) * float64(bytes) / seconds
		res.Info["port_rate"], res.Info["port_share"] = record.Float(p.last.Rate), record.Float(bandwidth/p.last.Rate)
		p.best = max(p.best, bandwidth)
	}
}

// note ends a test with its path, and the best of its sizes.
func (p *pairPath) note(r *measure.Run) {
	switch {
	case p == nil:
	case p.last.Known:
		r.Notef("the data went %s", p.last.Describe(p.best))
	default:
		r.Notef("too little data was sent to tell its path")
	}
}
