package mpi

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// comparison prints each row of the binding's tables that the real header contradicts. Open MPI's
// handles are compared as addresses of its symbols, so it needs linking.
const comparison = `
#include HEADER
#include <stdint.h>
#include <stdio.h>

#define HOLD(name, fact) if (!(fact)) { puts(name); wrong = 1; }

int main(void) {
	int wrong = 0;
#define TYPE(name, openmpi, mpich, standard) HOLD(#name, sizeof(name) == sizeof(PICK(openmpi, mpich, standard)))
#include "types.h"
#define FUNCTION(name, params) HOLD("MPI_" #name, __builtin_types_compatible_p(__typeof__(MPI_##name), int params))
#if MPI_VERSION >= 4
#define OPTIONAL FUNCTION
#else
#define OPTIONAL(name, params)
#endif
#include "functions.h"
#define VALUE(name, type, openmpi, mpich, standard) \
	HOLD("MPI_" #name, MPI_##name == (type)(intptr_t)PICK(openmpi, mpich, standard))
#ifdef OPEN_MPI
#define HANDLE(name, type, openmpi, mpich, standard) HOLD("MPI_" #name, MPI_##name == (type)(void *)&openmpi)
#else
#define HANDLE(name, type, openmpi, mpich, standard) \
	HOLD("MPI_" #name, MPI_##name == (type)(intptr_t)PICK(0, mpich, standard))
#endif
#include "constants.h"
	return wrong;
}
`

// contradictions compiles the comparison with a wrapper, taking the tables' column for an ABI.
func contradictions(t *testing.T, compiler []string, header, abi string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "compare")
	args := append(compiler[1:], "-I.", "-w", "-DHEADER=<"+header+">", "-DPICK(openmpi,mpich,standard)="+abi, "-o", program, "-x", "c", "-")
	build := exec.Command(compiler[0], args...)
	build.Env = append(os.Environ(), "OMPI_CC=cc", "MPICH_CC=cc") // conda's wrappers name conda's compiler
	build.Stdin = strings.NewReader(comparison)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", compiler, err, out)
	}
	out, err := exec.Command(program).CombinedOutput()
	if err != nil && len(out) == 0 {
		t.Fatal(err)
	}
	return string(out)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func TestHeaders(t *testing.T) {
	type installation struct {
		compiler    []string
		header, abi string
	}
	all := []installation{{[]string{"mpicc.openmpi"}, "mpi.h", abiOpenMPI}, {[]string{"mpicc.mpich"}, "mpi.h", abiMPICH}}
	for _, prefix := range filepath.SplitList(os.Getenv("GOBENCH_TEST_MPI")) {
		plain := []string{"cc", "-I" + prefix + "/include"}
		switch {
		case exists(prefix + "/bin/ompi_info"):
			all = append(all, installation{[]string{prefix + "/bin/mpicc"}, "mpi.h", abiOpenMPI})
		case exists(prefix + "/include/mpi.h"):
			all = append(all, installation{plain, "mpi.h", abiMPICH})
		}
		if exists(prefix + "/include/mpi_abi.h") {
			all = append(all, installation{plain, "mpi_abi.h", abiStandard})
		}
	}
	for _, in := range all {
		t.Run(in.abi, func(t *testing.T) {
			if _, err := exec.LookPath(in.compiler[0]); err != nil && os.Getenv("GOBENCH_TEST_STRICT") == "" {
				t.Skip(err)
			}
			if wrong := contradictions(t, in.compiler, in.header, in.abi); wrong != "" {
				t.Errorf("%v: %s contradicts:\n%s", in.compiler, in.header, wrong)
			}
			if in.abi == abiMPICH && !strings.Contains(contradictions(t, in.compiler, in.header, abiStandard), "MPI_COMM_WORLD") {
				t.Error("the comparison passes the wrong ABI's constants")
			}
		})
	}
	if !slices.ContainsFunc(all, func(in installation) bool { return in.abi == abiStandard }) {
		t.Run(abiStandard, func(t *testing.T) { t.Skip("GOBENCH_TEST_MPI names no installation with mpi_abi.h, such as MPICH 5") })
	}
}
