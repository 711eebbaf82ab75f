// Package mpisweep is the MPI latency, bandwidth, one-sided and collective sweeps, with OSU's timed
// regions, flags and tables. Each is a row of tests or of mpi.Collectives, and package commsweep drives them.
package mpisweep

import (
	"strings"

	"gobench/mpi"
)

// class is a group of tests that share their flags and the way that ranks take part.
type class int

const (
	twoSided   class = iota // two ranks exchange messages
	manyPairs               // rank r and rank r + P/2 do
	oneSided                // rank 0 reaches into rank 1's window
	collective              // all ranks
)

// test is one benchmark.
type test struct {
	name  string // after mpi_ or osu_
	call  string
	title string // OSU's, which parsers search for
	class class
	flow  mpi.Flow
	// streams says that an operation is a window of messages, and the figure a bandwidth.
	streams bool
	// sends and receives describe a collective.
	sends, receives mpi.Amount
	sums            bool // the data is added up
	atomic          bool // on one element, so there is no sweep
	overlaps        bool // a non-blocking collective
	summary         string
}

var tests = append([]*test{
	{name: "latency", call: "MPI_Send", title: "MPI Latency Test", flow: mpi.PingPong,
		summary: "Latency between two ranks: half a round trip"},
	{name: "bw", call: "MPI_Send", title: "MPI Bandwidth Test", streams: true,
		summary: "Bandwidth from one rank to another"},
	{name: "bibw", call: "MPI_Send", title: "MPI Bi-Directional Bandwidth Test", flow: mpi.BothWays, streams: true,
		summary: "Bandwidth between two ranks, both ways at once"},
	{name: "mbw_mr", call: "MPI_Send", title: "MPI Multiple Bandwidth / Message Rate Test", class: manyPairs, streams: true,
		summary: "Bandwidth and message rate of many pairs of ranks together"},
	{name: "multi_lat", call: "MPI_Send", title: "MPI Multi Latency Test", class: manyPairs, flow: mpi.PingPong,
		summary: "Latency of many pairs of ranks at once"},

	{name: "put_latency", call: "MPI_Put", title: "MPI_Put Latency Test", class: oneSided},
	{name: "get_latency", call: "MPI_Get", title: "MPI_Get latency Test", class: oneSided},
	{name: "acc_latency", call: "MPI_Accumulate", title: "MPI_Accumulate latency Test", class: oneSided, sums: true},
	{name: "fop_latency", call: "MPI_Fetch_and_op", title: "MPI_Fetch_and_op latency Test", class: oneSided, sums: true, atomic: true},
	{name: "cas_latency", call: "MPI_Compare_and_swap", title: "MPI_Compare_and_swap latency Test", class: oneSided, atomic: true},
	{name: "put_bw", call: "MPI_Put", title: "MPI_Put Bandwidth Test", class: oneSided, streams: true},
	{name: "get_bw", call: "MPI_Get", title: "MPI_Get Bandwidth Test", class: oneSided, streams: true},
	{name: "put_bibw", call: "MPI_Put", title: "MPI_Put Bi-directional Bandwidth Test", class: oneSided, flow: mpi.BothWays, streams: true,
		summary: "Bandwidth of MPI_Put, both ways at once"},
}, collectives()...)

func collectives() (all []*test) {
	for _, c := range mpi.Collectives {
		call := c.Call()
		name := strings.ToLower(strings.TrimPrefix(call, "MPI_"))
		all = append(all, &test{
			name: name, call: call, title: "MPI " + c.Title + " Latency Test", class: collective,
			sends: c.Sends, receives: c.Receives, sums: strings.Contains(name, "reduce"), overlaps: mpi.NonBlocking(call),
		})
	}
	return all
}

func (t *test) isBarrier() bool { return t.class == collective && t.sends == mpi.Nothing }

func (t *test) swaps() bool { return t.atomic && !t.sums }

func (t *test) sweeps() bool { return !t.isBarrier() && !t.atomic }

func (t *test) rooted() bool { return t.sends.Rooted() || t.receives.Rooted() }

// vector says that the call takes arrays of displacements.
func (t *test) vector() bool { return t.class == collective && strings.HasSuffix(t.call, "v") }

// inStep says that the pairs begin each window together.
func (t *test) inStep() bool { return t.class == manyPairs && t.streams }

func (t *test) gets() bool { return t.call == "MPI_Get" }
