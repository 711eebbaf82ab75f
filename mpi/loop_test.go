package mpi

import (
	"strings"
	"testing"
)

// The refusal comes before any call, so no library is needed.
func TestOneSidedLoopsRefusePoolsThatTheyCannotWalk(t *testing.T) {
	for _, loop := range []Loop{
		{Call: "MPI_Put", Messages: 64, Send: Pool{Stride: 8, Slots: 1}},
		{Call: "MPI_Get", Messages: 4, Send: Pool{Stride: 8, Slots: 6}},
		{Call: "MPI_Accumulate", Messages: 4, Send: Pool{Slots: 4}},
		{Call: "MPI_Compare_and_swap", Send: Pool{Stride: 8, Slots: 1}},
		{Call: "MPI_Compare_and_swap", Messages: 2, Send: Pool{Stride: 8, Slots: 2}},
	} {
		loop.Datatype = "MPI_INT"
		if err := new(Library).Time(&loop, []float64{0}, 1); err == nil || !strings.Contains(err.Error(), "do not suit") {
			t.Errorf("%d of %s on %+v: got %v", loop.Messages, loop.Call, loop.Send, err)
		}
	}
}
