// Package mpisweep is the MPI latency, bandwidth, one-sided and collective sweeps, with OSU's timed
// regions, flags and tables. Each is a row of one table; one loop description in package mpi runs them.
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

// share is what a rank sends or receives in one collective.
type share int

const (
	nothing   share = iota
	one             // a message, on every rank
	each            // a message for or from each rank, on every rank
	rootOne         // a message, on the root alone
	rootEach        // a message for or from each rank, on the root alone
	othersOne       // a message, on all but the root
	part            // its part of one message
)

func (s share) perRank() bool { return s == each || s == rootEach }

func (s share) rooted() bool { return s == rootOne || s == rootEach || s == othersOne }

func (s share) appliesTo(rank, root int) bool {
	return s != nothing && (!s.rooted() || (rank == root) != (s == othersOne))
}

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
	sends, receives share
	sums            bool // the data is added up
	atomic          bool // on one element, so there is no sweep
	overlaps        bool // a non-blocking collective
	summary         string
}

var tests = []*test{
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

	blocking("Barrier", "Barrier", nothing, nothing),
	blocking("Bcast", "Broadcast", rootOne, othersOne),
	blocking("Reduce", "Reduce", one, rootOne),
	blocking("Allreduce", "Allreduce", one, one),
	blocking("Reduce_scatter", "Reduce_scatter", one, part),
	blocking("Gather", "Gather", one, rootEach),
	blocking("Gatherv", "Gatherv", one, rootEach),
	blocking("Scatter", "Scatter", rootEach, one),
	blocking("Scatterv", "Scatterv", rootEach, one),
	blocking("Allgather", "Allgather", one, each),
	blocking("Allgatherv", "Allgatherv", one, each),
	blocking("Alltoall", "All-to-All Personalized Exchange", each, each),
	blocking("Alltoallv", "All-to-Allv Personalized Exchange", each, each),
	nonBlocking("Ibarrier", "Non-blocking Barrier", nothing, nothing),
	nonBlocking("Ibcast", "Non-Blocking Broadcast", rootOne, othersOne),
	nonBlocking("Iallreduce", "Non-blocking Allreduce", one, one),
	nonBlocking("Ialltoall", "Non-blocking All-to-All", each, each),
}

func blocking(call, title string, sends, receives share) *test {
	name := strings.ToLower(call)
	return &test{
		name: name, call: "MPI_" + call, title: "MPI " + title + " Latency Test", class: collective,
		sends: sends, receives: receives, sums: strings.Contains(name, "reduce"),
	}
}

func nonBlocking(call, title string, sends, receives share) *test {
	t := blocking(call, title, sends, receives)
	t.overlaps, t.summary = true, "Latency of "+t.call+", and its overlap with computation"
	return t
}

func (t *test) isBarrier() bool { return t.class == collective && t.sends == nothing }

func (t *test) swaps() bool { return t.atomic && !t.sums }

func (t *test) sweeps() bool { return !t.isBarrier() && !t.atomic }

func (t *test) rooted() bool { return t.sends.rooted() || t.receives.rooted() }

// perRank says that some buffer holds a message for each rank.
func (t *test) perRank() bool { return t.sends.perRank() || t.receives.perRank() }

// vector says that the call takes arrays of displacements.
func (t *test) vector() bool { return t.class == collective && strings.HasSuffix(t.call, "v") }

// inStep says that the pairs begin each window together.
func (t *test) inStep() bool { return t.class == manyPairs && t.streams }

func (t *test) gets() bool { return t.call == "MPI_Get" }
