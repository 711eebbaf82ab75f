package cgo

// #include "reduce.h"
import "C"

// Op says how a binding's Reduce combines values over ranks.
type Op int

// The reductions.
const (
	Sum Op = C.GB_SUM
	Min Op = C.GB_MIN
	Max Op = C.GB_MAX
)
