// Package mpi binds a library of MPI 3.0 or later that is loaded at run time. Every call must come from the main
// thread, locked with runtime.LockOSThread.
package mpi

/*
#cgo CFLAGS: -O2 -Wall -D_GNU_SOURCE
#cgo LDFLAGS: -ldl
#include "calls.h"
*/
import "C"

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"gobench/cgo"
)

// Library is a loaded MPI library and, after Init, the job that it runs.
type Library struct {
	Path    string // empty when Linked
	Version string // the first line of MPI_Get_library_version
	ABI     string // openmpi, mpich, standard or site

	// Threads, if set before Init, asks for MPI_THREAD_MULTIPLE. Afterwards it says whether the library gave that.
	Threads bool
	// InitTime is how long Init took.
	InitTime time.Duration

	rank, size C.int
	loopStage  []uint64
	holder     *Loop // whose requests or datatype exist
}

func libraryVersion() (version string, ok bool) {
	var text [C.GB_TEXT_MAX]C.char
	if C.gb_mpi_version(&text[0]) != 0 {
		return "", false
	}
	return firstLine(C.GoString(&text[0])), true
}

// Transport is what the library tells of its messaging layer after Init, such as "pml ucx" or
// "ch4:ofi". It may be empty.
func (l *Library) Transport() string {
	if pml := C.GoString(C.gb_mpi_open_mpi_pml()); pml != "" {
		return "pml " + pml
	}
	var text [C.GB_TEXT_MAX]C.char
	C.gb_mpi_version(&text[0])
	_, device, _ := strings.Cut(C.GoString(&text[0]), "Device:")
	return firstLine(device)
}

// check turns the code that an MPI call returned into an error in the library's words.
func check(call string, code C.int) error {
	if code == 0 {
		return nil
	}
	if code < 0 {
		return fmt.Errorf("%s failed: %w", call, syscall.Errno(-code))
	}
	var text [C.GB_TEXT_MAX]C.char
	C.gb_mpi_error_text(code, &text[0])
	return fmt.Errorf("%s failed with code %d: %s", call, code, strings.Join(strings.Fields(C.GoString(&text[0])), " "))
}

// Init joins the job, once in a process. From then on the library returns its errors, after which the
// ranks can only Abort.
func (l *Library) Init() (err error) {
	var rank, size C.int
	threads := truth(l.Threads)
	cgo.KeepSignals(func() {
		start := time.Now()
		err = check("MPI_Init_thread", C.gb_mpi_init(&threads, &rank, &size))
		l.InitTime = time.Since(start)
	})
	l.rank, l.size, l.Threads = rank, size, threads != 0
	return err
}

// Close leaves the job. It is collective.
func (l *Library) Close() error { return check("MPI_Finalize", C.gb_mpi_finalize()) }

// Abort asks the launcher to end every rank with the exit code.
func (l *Library) Abort(code int) { C.gb_mpi_abort(C.int(code)) }

// Rank is this process's number in the job.
func (l *Library) Rank() int { return int(l.rank) }

// Size is the number of ranks.
func (l *Library) Size() int { return int(l.size) }

// Barrier returns once every rank has called it.
func (l *Library) Barrier() error { return check("MPI_Barrier", C.gb_mpi_barrier()) }

// Reduce replaces each value, on every rank, with its combination over all ranks. Like Broadcast and
// Gather, it is collective, and uses a communicator that no Loop does.
func (l *Library) Reduce(values []float64, op cgo.Op) error {
	if len(values) == 0 {
		return nil
	}
	stage := cgo.StageCopy(values)
	defer cgo.Free(stage)
	code := C.gb_mpi_reduce((*C.double)(&stage[0]), C.int(len(stage)), C.int(op))
	copy(values, stage)
	return check("MPI_Allreduce", code)
}

// Broadcast fills data, which has the same length on every rank, with rank 0's.
func (l *Library) Broadcast(data []byte) error {
	stage := cgo.StageCopy(data)
	defer cgo.Free(stage)
	for piece := range slices.Chunk(stage, 1<<30) { // MPI 3 counts in int
		if err := check("MPI_Bcast", C.gb_mpi_broadcast(unsafe.Pointer(&piece[0]), C.int(len(piece)))); err != nil {
			return err
		}
	}
	copy(data, stage)
	return nil
}

// Gather returns every rank's data, of any length, on rank 0, and nil elsewhere. The total must be
// under 2 GiB.
func (l *Library) Gather(mine []byte) ([][]byte, error) {
	const word = 8
	var lengths []int
	if l.rank == 0 {
		lengths = slices.Repeat([]int{word}, l.Size())
	}
	words, err := gather(binary.LittleEndian.AppendUint64(nil, uint64(len(mine))), lengths)
	if err != nil {
		return nil, err
	}
	for rank, w := range words {
		lengths[rank] = int(binary.LittleEndian.Uint64(w))
	}
	return gather(mine, lengths)
}

// gather needs each rank's length on rank 0, and no lengths elsewhere.
func gather(mine []byte, lengths []int) ([][]byte, error) {
	counts, starts := cgo.Stage[C.int](len(lengths)), cgo.Stage[C.int](len(lengths))
	defer cgo.Free(counts)
	defer cgo.Free(starts)
	total := 0
	for rank, n := range lengths {
		counts[rank], starts[rank] = C.int(n), C.int(total)
		total += n
	}
	if total > math.MaxInt32 {
		return nil, fmt.Errorf("cannot gather %d bytes on rank 0: the limit is 2 GiB", total)
	}
	out, in := cgo.StageCopy(mine), cgo.Stage[byte](total)
	defer cgo.Free(out)
	defer cgo.Free(in)
	code := C.gb_mpi_gather(unsafe.Pointer(unsafe.SliceData(out)), C.int(len(out)), unsafe.Pointer(unsafe.SliceData(in)),
		unsafe.SliceData(counts), unsafe.SliceData(starts))
	all := make([]byte, total)
	copy(all, in)
	var parts [][]byte
	for rank, n := range lengths {
		parts = append(parts, all[starts[rank]:][:n:n])
	}
	return parts, check("MPI_Gatherv", code)
}
