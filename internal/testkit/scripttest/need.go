package scripttest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"gobench/internal/platform/machine"
	"gobench/kernels"
)

// Need skips the test, with the reason, unless each thing is there. A thing is a program on PATH (such
// as mpirun.openmpi, mpirun.mpich or oshrun), a variable that is set (env:NAME), an instruction set
// (isa:avx512), a number of cores (cores:2), "root" or "samples".
// With GOBENCH_TEST_STRICT set, as in CI, a missing program fails
// the test instead, unless it is marked as one that CI may lack (ptxas?).
func Need(t *testing.T, things ...string) {
	t.Helper()
	if reason, fatal := missing(things); fatal {
		t.Fatal(reason)
	} else if reason != "" {
		t.Skip(reason)
	}
}

type skipper struct{}

func need(ts *testscript.TestScript, things []string) {
	if reason, fatal := missing(things); fatal {
		ts.Fatalf("%s", reason)
	} else if t, ok := ts.Value(skipper{}).(testscript.T); ok && reason != "" {
		t.Skip(reason)
	}
}

func missing(things []string) (reason string, fatal bool) {
	for _, thing := range things {
		kind, name, _ := strings.Cut(thing, ":")
		switch kind {
		case "env":
			if os.Getenv(name) == "" {
				return name + " is not set", false
			}
		case "isa":
			if !slices.Contains(kernels.Supported(), kernels.ISA(name)) {
				return "this processor lacks " + name, false
			}
		case "cores":
			mask, _ := machine.Affinity()
			if n, _ := strconv.Atoi(name); machine.Here().CoresIn(mask) < n {
				return "needs " + name + " cores", false
			}
		case "root":
			if os.Geteuid() != 0 {
				return "needs root", false
			}
		case "samples":
			if _, err := os.Stat(Samples()); err != nil {
				return "no outside samples; GOBENCH_TEST_SAMPLES names their folder", false
			}
		default:
			program, optional := strings.CutSuffix(thing, "?")
			strict := os.Getenv("GOBENCH_TEST_STRICT") != "" && !optional
			if _, err := exec.LookPath(program); err != nil {
				return program + " is not installed", strict
			}
			if program == "mpirun.mpich" && mpichRefusal() != "" {
				return mpichRefusal(), false
			}
		}
	}
	return "", false
}

// mpichRefusal is not empty where MPICH's library cannot talk to its own launcher, as on Ubuntu 24.04.
// That is established with a C program, so that a fault of gobench's cannot pass for it.
var mpichRefusal = sync.OnceValue(func() string {
	const probe = `#include <mpi.h>
#include <stdio.h>
int main(void) { int n; MPI_Init(0, 0); MPI_Comm_size(MPI_COMM_WORLD, &n); printf("%d", n); return MPI_Finalize(); }`
	shell := exec.Command("sh", "-c", "mpicc.mpich -x c -o probe - && timeout -s KILL 60 mpirun.mpich -np 2 ./probe")
	shell.Dir, shell.Env, shell.Stdin = bin, Environment(bin), strings.NewReader(probe)
	if out, _ := shell.Output(); string(out) == "11" {
		return fmt.Sprintf("this MPICH starts 2 jobs of one rank under its own launcher (sizes %s)", out)
	}
	return ""
})

// BrokenMPICH reports whether the installed MPICH starts jobs of one rank under its own launcher.
func BrokenMPICH() bool { return mpichRefusal() != "" }

// CUDADriver builds the test driver of testdata/cuda/driver, and returns the folder that holds it as
// libcuda.so.1.
func CUDADriver(t *testing.T) string {
	t.Helper()
	Need(t, "cc")
	dir := t.TempDir()
	cc := exec.Command("cc", "-O2", "-fno-strict-aliasing", "-shared", "-fPIC", "-fvisibility=hidden", "-I.",
		"-o", filepath.Join(dir, "libcuda.so.1"), "testdata/cuda/driver/driver.c", "testdata/cuda/driver/kernels.c", "-ldl")
	cc.Dir = Root()
	if out, err := cc.CombinedOutput(); err != nil {
		t.Fatalf("building the test driver: %v\n%s", err, out)
	}
	return dir
}
