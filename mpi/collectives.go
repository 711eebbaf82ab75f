package mpi

/*
#include "loop.h"

static const char *gb_mpi_collective_name(int operation) {
#define COLLECTIVE(Name, name, timing, params, args) [GB_##Name] = #Name,
	static const char *const names[] = {
#include "collectives.h"
	};
#undef COLLECTIVE
	return names[operation];
}
*/
import "C"

import "strings"

// Collectives has a row for each row of collectives.h.
var Collectives = [...]Collective{
	{C.GB_Barrier, "Barrier", Nothing, Nothing},
	{C.GB_Bcast, "Broadcast", RootOne, OthersOne},
	{C.GB_Reduce, "Reduce", One, RootOne},
	{C.GB_Allreduce, "Allreduce", One, One},
	{C.GB_Reduce_scatter, "Reduce_scatter", One, Part},
	{C.GB_Reduce_scatter_block, "Reduce_scatter_block", One, EqualPart},
	{C.GB_Gather, "Gather", One, RootEach},
	{C.GB_Gatherv, "Gatherv", One, RootEach},
	{C.GB_Scatter, "Scatter", RootEach, One},
	{C.GB_Scatterv, "Scatterv", RootEach, One},
	{C.GB_Allgather, "Allgather", One, Each},
	{C.GB_Allgatherv, "Allgatherv", One, Each},
	{C.GB_Alltoall, "All-to-All Personalized Exchange", Each, Each},
	{C.GB_Alltoallv, "All-to-Allv Personalized Exchange", Each, Each},
	{C.GB_Alltoallw, "All-to-Allw Personalized Exchange", Each, Each},
	{C.GB_Neighbor_allgather, "Neighborhood Allgather", One, EachNeighbor},
	{C.GB_Neighbor_allgatherv, "Neighborhood Allgatherv", One, EachNeighbor},
	{C.GB_Neighbor_alltoall, "Neighborhood Alltoall", EachNeighbor, EachNeighbor},
	{C.GB_Neighbor_alltoallv, "Neighborhood Alltoallv", EachNeighbor, EachNeighbor},
	{C.GB_Neighbor_alltoallw, "Neighborhood Alltoallw", EachNeighbor, EachNeighbor},
}

// This does not compile if collectives.h has a row that Collectives lacks.
var _ [C.GB_OPERATIONS - C.GB_Barrier]Collective = Collectives

// Collective is a call that a Loop can time on all ranks, in each of its forms.
type Collective struct {
	operation       C.int
	Title           string // as OSU's tables spell it
	Sends, Receives Amount
}

// Form is the way in which a call is begun and completed.
type Form int

// The forms.
const (
	Blocking    Form = C.GB_BLOCKING
	NonBlocking Form = C.GB_NON_BLOCKING
	Persistent  Form = C.GB_PERSISTENT
	Partitioned Form = C.GB_PARTITIONED // of messages only
)

// Call is the name for Loop.Call: "MPI_Bcast", "MPI_Ibcast" or "MPI_Bcast_init".
func (c Collective) Call(form Form) string {
	name := C.GoString(C.gb_mpi_collective_name(c.operation))
	return "MPI_" + [...]string{Blocking: name, NonBlocking: "I" + strings.ToLower(name), Persistent: name + "_init"}[form]
}

// Amount is what a rank sends or receives in one collective.
type Amount int

// The amounts.
const (
	Nothing      Amount = iota
	One                 // a message, on every rank
	Each                // a message for or from each rank, on every rank
	EachNeighbor        // a message for each destination, or from each source, in the graph of OpenGraph
	RootOne             // a message, on the root alone
	RootEach            // a message for or from each rank, on the root alone
	OthersOne           // a message, on all but the root
	Part                // its part of one message
	EqualPart           // the same, where all parts are alike and the remainder is left out
)

// PerRank reports whether the buffer holds a message for each of several ranks.
func (a Amount) PerRank() bool { return a == Each || a == RootEach || a == EachNeighbor }

// IsPart reports whether the ranks share one message.
func (a Amount) IsPart() bool { return a == Part || a == EqualPart }

// Rooted reports whether the root differs from the other ranks.
func (a Amount) Rooted() bool { return a == RootOne || a == RootEach || a == OthersOne }

// AppliesTo reports whether the rank has any data.
func (a Amount) AppliesTo(rank, root int) bool {
	return a != Nothing && (!a.Rooted() || (rank == root) != (a == OthersOne))
}
