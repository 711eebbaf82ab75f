package guest

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gobench/cuda"
	"gobench/internal/testkit/scripttest"
	"gobench/mpi"
	"gobench/shmem"
)

// The stand-ins for GPI-2 and for CUDA's driver refuse Go's memory in all their tests.
func TestNoGoMemoryReachesMPI(t *testing.T) {
	scripttest.Need(t, "mpicc.openmpi", "mpirun.openmpi")
	library := filepath.Join(t.TempDir(), "buffers.so")
	compile(t, "mpicc.openmpi", library, "guest/buffers.c")
	r, stderr := runGobench(t, []string{"OMPI_MCA_mpi_yield_when_idle=1"},
		append([]string{"mpirun.openmpi", "-np", "2", "-x", "LD_PRELOAD=" + library, scripttest.Program()}, eachCommand("mpi")...)...)
	checkSteps(t, r, "mpi")
	reached := regexp.MustCompile(`Go's memory reached .*`).FindAllString(stderr, 20)
	for _, complaint := range slices.Compact(slices.Sorted(slices.Values(reached))) {
		t.Error(complaint)
	}
	if len(regexp.MustCompile(`\d{4} buffers seen`).FindAllString(stderr, -1)) != 2 {
		t.Errorf("the calls of both ranks were not seen:\n%s", stderr)
	}
}

// The refusal comes before any call, so no library is needed.
func TestCallsThatDoNotCopyRefuseGoMemory(t *testing.T) {
	floats := make([]float64, 8)
	onHeap, seconds := make([]byte, 64), make([]float64, 1)
	send := func(loop mpi.Loop) error {
		loop.Call, loop.Datatype = "MPI_Send", "MPI_CHAR"
		return new(mpi.Library).Time(&loop, seconds, 1)
	}
	put := func(o shmem.Operation) error {
		o.Routine, o.Width = shmem.Put, 8
		return new(shmem.Library).Time(&o, seconds, 1)
	}
	for name, call := range map[string]func() error{
		"sendrecv_out":  func() error { return new(mpi.Library).Sendrecv(floats, 0, nil, 0) },
		"sendrecv_in":   func() error { return new(mpi.Library).Sendrecv(nil, 0, floats, 0) },
		"mpi_send":      func() error { return send(mpi.Loop{Send: mpi.Pool{Bytes: onHeap}}) },
		"mpi_receive":   func() error { return send(mpi.Loop{Receive: mpi.Pool{Bytes: onHeap}}) },
		"shmem_source":  func() error { return put(shmem.Operation{Source: onHeap}) },
		"shmem_dest":    func() error { return put(shmem.Operation{Dest: onHeap}) },
		"cuda_pagelock": func() error { return new(cuda.Device).Lock(onHeap) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if cause := fmt.Sprint(recover()); !strings.Contains(cause, "Go pointer") {
					t.Errorf("got the panic %s", cause)
				}
			}()
			t.Errorf("returned %v", call())
		})
	}
}
