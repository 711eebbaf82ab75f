package mpi

/*
#include "loop.h"

static const char *gb_mpi_collective_name(int operation) {
#define COLLECTIVE(name, timing, params, args) [GB_##name] = "MPI_" #name,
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
	{C.GB_Gather, "Gather", One, RootEach},
	{C.GB_Gatherv, "Gatherv", One, RootEach},
	{C.GB_Scatter, "Scatter", RootEach, One},
	{C.GB_Scatterv, "Scatterv", RootEach, One},
	{C.GB_Allgather, "Allgather", One, Each},
	{C.GB_Allgatherv, "Allgatherv", One, Each},
	{C.GB_Alltoall, "All-to-All Personalized Exchange", Each, Each},
	{C.GB_Alltoallv, "All-to-Allv Personalized Exchange", Each, Each},
	{C.GB_Ibarrier, "Non-blocking Barrier", Nothing, Nothing},
	{C.GB_Ibcast, "Non-Blocking Broadcast", RootOne, OthersOne},
	{C.GB_Iallreduce, "Non-blocking Allreduce", One, One},
	{C.GB_Ialltoall, "Non-blocking All-to-All", Each, Each},
}

// This does not compile if collectives.h has a row that Collectives lacks.
var _ [C.GB_OPERATIONS - C.GB_Barrier]Collective = Collectives

// Collective is a call that a Loop can time on all ranks.
type Collective struct {
	operation       C.int
	Title           string // as OSU's tables spell it
	Sends, Receives Amount
}

// Call is the name for Loop.Call, such as "MPI_Bcast".
func (c Collective) Call() string { return C.GoString(C.gb_mpi_collective_name(c.operation)) }

// NonBlocking reports whether a call returns a request to wait for.
func NonBlocking(call string) bool { return strings.HasPrefix(call, "MPI_I") }

// Amount is what a rank sends or receives in one collective.
type Amount int

// The amounts.
const (
	Nothing   Amount = iota
	One              // a message, on every rank
	Each             // a message for or from each rank, on every rank
	RootOne          // a message, on the root alone
	RootEach         // a message for or from each rank, on the root alone
	OthersOne        // a message, on all but the root
	Part             // its part of one message
)

// PerRank reports whether the buffer holds a message for each rank.
func (a Amount) PerRank() bool { return a == Each || a == RootEach }

// Rooted reports whether the root differs from the other ranks.
func (a Amount) Rooted() bool { return a == RootOne || a == RootEach || a == OthersOne }

// AppliesTo reports whether the rank has any data.
func (a Amount) AppliesTo(rank, root int) bool {
	return a != Nothing && (!a.Rooted() || (rank == root) != (a == OthersOne))
}
