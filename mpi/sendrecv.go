package mpi

/*
#include "calls.h"

static int gb_mpi_exchange(double **out, int n, int to, double **in, int m, int from) {
	return gb_mpi_sendrecv(*out, n, to, *in, m, from);
}
*/
import "C"

import (
	"errors"
	"math"
	"unsafe"
)

// exchanged holds Sendrecv's buffers where cgo checks that they are not Go's. Locals would be allocated at each call.
var exchanged = new(struct{ out, in *C.double })

// Sendrecv sends out to one rank while it receives in from another, on MPI_COMM_WORLD. A negative rank
// stands for none. The two must not overlap, and it panics if either lies in Go's memory.
func (l *Library) Sendrecv(out []float64, to int, in []float64, from int) error {
	if max(len(out), len(in)) > math.MaxInt32 {
		return errors.New("MPI_Sendrecv takes fewer than 2^31 elements")
	}
	exchanged.out, exchanged.in = (*C.double)(unsafe.SliceData(out)), (*C.double)(unsafe.SliceData(in))
	return check("MPI_Sendrecv", C.gb_mpi_exchange(&exchanged.out, C.int(len(out)), C.int(to), &exchanged.in, C.int(len(in)), C.int(from)))
}
