package main

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gobench/internal/results/record"
	"gobench/internal/testkit/scripttest"
)

func launch(t *testing.T, command ...string) (stdout []byte, stderr string, err error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var text strings.Builder
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	// Here each library loads all that it loads for a user.
	cmd.Env = slices.DeleteFunc(scripttest.Environment(t.TempDir()), func(pair string) bool {
		return slices.Contains(scripttest.NoFabrics, pair)
	})
	cmd.Stderr, cmd.WaitDelay = &text, time.Second
	stdout, err = cmd.Output()
	return stdout, text.String(), err
}

// streamOnTwoRanks returns what a checked run says of its library.
func streamOnTwoRanks(t *testing.T, launcher, program string, flags ...string) record.Launch {
	t.Helper()
	out, stderr, err := launch(t, append([]string{launcher, "-np", "2", program, "stream_mpi",
		"--per-rank", "64KiB", "--twarm", "0", "--ntest", "3", "--isa", "go", "--format", "json"}, flags...)...)
	var r record.Record
	if err == nil {
		err = json.Unmarshal(out, &r)
	}
	if err != nil || r.Status != record.OK || r.Launch.Ranks != 2 || len(r.Results) != 4 {
		t.Fatalf("%v\n%s\n%s", err, stderr, out)
	}
	return r.Launch
}

func TestOtherInstallations(t *testing.T) {
	scripttest.Need(t, "env:GOBENCH_TEST_MPI")
	for _, prefix := range filepath.SplitList(os.Getenv("GOBENCH_TEST_MPI")) {
		t.Run(filepath.Base(prefix), func(t *testing.T) {
			launcher := filepath.Join(prefix, "bin", "mpiexec")
			if l := streamOnTwoRanks(t, launcher, scripttest.Program()); !strings.HasPrefix(l.Path, prefix) {
				t.Errorf("loaded %s, which is not the launcher's", l.Path)
			}
			if _, err := os.Stat(prefix + "/include/mpi_abi.h"); err == nil {
				if l := streamOnTwoRanks(t, launcher, scripttest.Program(), "--mpi-lib", prefix+"/lib/libmpi_abi.so.1"); l.ABI != "standard" {
					t.Errorf("took the ABI for %s", l.ABI)
				}
			}
		})
	}
}

func TestSiteBuild(t *testing.T) {
	scripttest.Need(t, "mpicc.openmpi", "mpirun.openmpi")
	program := filepath.Join(t.TempDir(), "gobench")
	build := exec.Command("go", "build", "-tags", "site_mpi", "-o", program, ".")
	build.Env = append(os.Environ(), "CC=mpicc.openmpi")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if l := streamOnTwoRanks(t, "mpirun.openmpi", program); l.ABI != "site" || !strings.HasPrefix(l.Library, "Open MPI") {
		t.Errorf("ran on %+v", l)
	}
}

// Other tests skip such an MPICH, so here it must be refused.
func TestMPICHThatStartsLoneRanks(t *testing.T) {
	if _, err := exec.LookPath("mpirun.mpich"); err != nil {
		t.Skip(err)
	}
	_, stderr, _ := launch(t, "mpirun.mpich", "-np", "2", scripttest.Program(), "doctor")
	if refused := strings.Contains(stderr, "do not belong together"); refused != scripttest.BrokenMPICH() {
		t.Errorf("refused: %v; a C program sees jobs of one rank: %v\n%s", refused, !refused, stderr)
	}
}
