// Package mpisweep is the MPI latency, bandwidth, one-sided and collective sweeps, with OSU's timed
// regions, flags and tables. Each is a row of tests or of mpi.Collectives, and package commsweep drives them.
package mpisweep

import (
	"cmp"
	"strings"

	"gobench/internal/bench"
	"gobench/mpi"
)

// class is a group of tests that share their flags and the way that ranks take part.
type class int

const (
	twoSided   class = iota // two ranks exchange messages
	manyPairs               // rank r and rank r + P/2 do
	oneSided                // rank 0 reaches into rank 1's window
	collective              // all ranks
	fanned                  // the ranks of one host exchange messages with those of all others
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
	// sends and receives describe a collective. The hub of a fan receives a message from Each of its peers.
	sends, receives mpi.Amount
	sums            bool // the data is added up
	atomic          bool // on one element, so there is no sweep
	fetches         bool // a one-sided call that brings back what it changes
	threaded, forks bool
	// formOf names the test that this one is another form of, and form says which.
	formOf, form string
	summary      string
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
	{name: "latency_persistent", call: "MPI_Send_init", title: "MPI Latency Persistent Test", flow: mpi.PingPong, formOf: "latency", form: bench.Persistent,
		summary: "Latency between two ranks, with persistent requests"},
	{name: "bw_persistent", call: "MPI_Send_init", title: "MPI Bandwidth Persistent Test", streams: true, formOf: "bw", form: bench.Persistent,
		summary: "Bandwidth from one rank to another, with persistent requests"},
	{name: "bibw_persistent", call: "MPI_Send_init", title: "MPI Bi-Directional Bandwidth Persistent Test", flow: mpi.BothWays, streams: true,
		formOf: "bibw", form: bench.Persistent, summary: "Bandwidth between two ranks, both ways at once, with persistent requests"},
	{name: "partitioned_latency", call: "MPI_Psend_init", title: "MPI Partitioned Latency Test", flow: mpi.PingPong,
		summary: "Latency between two ranks, of a message in partitions"},
	{name: "latency_mt", call: "MPI_Send", title: "MPI Multi-threaded Latency Test", flow: mpi.PingPong, threaded: true,
		summary: "Latency between the threads of two ranks"},
	{name: "latency_mp", call: "MPI_Send", title: "MPI Multi-process Latency Test", flow: mpi.PingPong, forks: true,
		summary: "Latency between two ranks that have forked"},
	{name: "bw_fan_in", call: "MPI_Send", title: "MPI Bandwidth Test", class: fanned, streams: true, receives: mpi.Each,
		summary: "Bandwidth into one host from all others"},
	{name: "bw_fan_out", call: "MPI_Send", title: "MPI Bandwidth Test", class: fanned, streams: true,
		summary: "Bandwidth from one host to all others"},

	{name: "put_latency", call: "MPI_Put", title: "MPI_Put Latency Test", class: oneSided},
	{name: "get_latency", call: "MPI_Get", title: "MPI_Get latency Test", class: oneSided},
	{name: "acc_latency", call: "MPI_Accumulate", title: "MPI_Accumulate latency Test", class: oneSided, sums: true},
	{name: "get_acc_latency", call: "MPI_Get_accumulate", title: "MPI_Get_accumulate latency Test", class: oneSided, sums: true, fetches: true},
	{name: "fop_latency", call: "MPI_Fetch_and_op", title: "MPI_Fetch_and_op latency Test", class: oneSided, sums: true, atomic: true, fetches: true},
	{name: "cas_latency", call: "MPI_Compare_and_swap", title: "MPI_Compare_and_swap latency Test", class: oneSided, atomic: true, fetches: true},
	{name: "put_bw", call: "MPI_Put", title: "MPI_Put Bandwidth Test", class: oneSided, streams: true},
	{name: "get_bw", call: "MPI_Get", title: "MPI_Get Bandwidth Test", class: oneSided, streams: true},
	{name: "put_bibw", call: "MPI_Put", title: "MPI_Put Bi-directional Bandwidth Test", class: oneSided, flow: mpi.BothWays, streams: true,
		summary: "Bandwidth of MPI_Put, both ways at once"},
}, collectives()...)

// oddTitles are those of OSU's that do not follow from the blocking form's.
var oddTitles = map[string]string{
	"ibcast": "Non-Blocking Broadcast", "ialltoall": "Non-blocking All-to-All",
	"neighbor_alltoallv": "Neighborhood All-to-Allv", "neighbor_alltoallw": "All-to-Allw Personalized Exchange",
}

// collectives returns the forms that OSU has.
func collectives() (all []*test) {
	for _, c := range mpi.Collectives {
		blocking := strings.ToLower(strings.TrimPrefix(c.Call(mpi.Blocking), "MPI_"))
		add := func(call mpi.Form, name, title, form string) {
			t := &test{
				name: name, call: c.Call(call), title: "MPI " + cmp.Or(oddTitles[name], title) + " Latency Test", class: collective,
				sends: c.Sends, receives: c.Receives, sums: strings.Contains(name, "reduce"), form: form,
			}
			if form != "" {
				t.formOf = strings.TrimPrefix(blocking, "neighbor_")
			}
			all = append(all, t)
		}
		if c.Receives == mpi.EachNeighbor {
			add(mpi.Blocking, blocking, c.Title, bench.Neighbourhood)
			add(mpi.NonBlocking, "i"+blocking, "Non-blocking "+c.Title, bench.NonBlockingNeighbourhood)
			continue
		}
		add(mpi.Blocking, blocking, c.Title, "")
		add(mpi.NonBlocking, "i"+blocking, "Non-blocking "+c.Title, bench.NonBlocking)
		if c.Receives != mpi.EqualPart {
			add(mpi.Persistent, blocking+"_persistent", c.Title+" Persistent", bench.Persistent)
		}
	}
	return all
}

func (t *test) overlaps() bool { return mpi.FormOf(t.call) == mpi.NonBlocking }

// keepsRequests says that each buffer has a request of its own.
func (t *test) keepsRequests() bool { return mpi.FormOf(t.call) >= mpi.Persistent }

func (t *test) partitioned() bool { return mpi.FormOf(t.call) == mpi.Partitioned }

func (t *test) onGraph() bool { return t.receives == mpi.EachNeighbor }

func (t *test) isBarrier() bool { return t.class == collective && t.sends == mpi.Nothing }

func (t *test) swaps() bool { return t.atomic && !t.sums }

func (t *test) sweeps() bool { return !t.isBarrier() && !t.atomic }

func (t *test) rooted() bool { return t.sends.Rooted() || t.receives.Rooted() }

// vector says that the call takes arrays of displacements, and inBytes that they do not count elements.
func (t *test) vector() bool { return t.endsIn("v") || t.inBytes() }

func (t *test) inBytes() bool { return t.endsIn("w") }

func (t *test) endsIn(letter string) bool {
	return t.class == collective && strings.HasSuffix(strings.TrimSuffix(t.call, "_init"), letter)
}

// inStep says that the pairs begin each window together.
func (t *test) inStep() bool { return t.class == manyPairs && t.streams }

func (t *test) getsAndAdds() bool { return t.fetches && !t.atomic }

func (t *test) gets() bool { return t.call == "MPI_Get" }
