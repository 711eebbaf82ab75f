// Package guest tests gobench on what the machine that runs the tests seldom has: an RDMA adapter, two
// sockets, and a NUMA node without CPUs. scripts/test-guest emulates them.
package guest

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"gobench/internal/benchmarks"
	"gobench/internal/results/record"
	"gobench/internal/testkit/scripttest"
)

const inGuest = "GOBENCH_TEST_IN_GUEST"

// The deadlines are for what hangs. They are no measure of speed.
const (
	guestDeadline  = 10 * time.Minute
	launchDeadline = 5 * time.Minute
)

func TestMain(m *testing.M) { scripttest.Main(m, benchmarks.All(), testBenchmarks()) }

// TestGuest boots the guest once, and runs itself in there.
func TestGuest(t *testing.T) {
	if os.Getenv(inGuest) != "" {
		t.Run("placement", testPlacement)
		t.Run("cores", testCores)
		t.Run("numa_matrix", testNUMAMatrix)
		t.Run("verbs", testVerbs)
		return
	}
	script := needGuest(t)
	dir := t.TempDir()
	self, err := os.Executable()
	must(t, err)
	succeed(t, exec.Command("cp", self, filepath.Join(dir, "guest.test")))
	compile(t, "cc", filepath.Join(dir, "yield.so"), "mpi/yield.c")

	_, subtests, _ := strings.Cut(flag.Lookup("test.run").Value.String(), "/")
	out := succeed(t, within(t, guestDeadline, script, "run", dir, "env", inGuest+"=1", "./guest.test", "-test.v", "-test.run", "^TestGuest$/"+subtests))
	if !strings.Contains(out, "--- PASS: TestGuest/") || strings.Contains(out, "--- SKIP") {
		t.Error("the guest left tests out")
	}
	t.Log("In the guest:\n" + out)
}

// needGuest returns the script. Under GOBENCH_TEST_STRICT it skips only where no installing would help.
func needGuest(t *testing.T) (script string) {
	script = filepath.Join(scripttest.Root(), "scripts", "test-guest")
	out, err := within(t, launchDeadline, script, "prepare").CombinedOutput()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		const impossible, uninstalled = 75, 77
		if code := exit.ExitCode(); code == impossible || code == uninstalled && os.Getenv("GOBENCH_TEST_STRICT") == "" {
			t.Skipf("%s", out)
		}
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	scripttest.Need(t, "cc", "mpirun.openmpi", "mpirun.mpich", "oshrun")
	return script
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func within(t *testing.T, deadline time.Duration, command ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), deadline)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, 10*time.Second
	return cmd
}

func succeed(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, out)
	}
	return string(out)
}

// compile makes a library for LD_PRELOAD from a file in testdata.
func compile(t *testing.T, compiler, library, source string) {
	succeed(t, exec.Command(compiler, "-shared", "-fPIC", "-o", library, filepath.Join(scripttest.Root(), "testdata", source), "-ldl"))
}

// runGobench runs a command line of gobench's, with further NAME=value pairs, and returns its record and its stderr.
func runGobench(t *testing.T, env []string, command ...string) (*record.Record, string) {
	t.Helper()
	var stderr strings.Builder
	cmd := within(t, launchDeadline, append(command, "--format", "json", "--no-record")...)
	cmd.Env, cmd.Stderr = append(scripttest.Environment(t.TempDir()), env...), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Errorf("%v: %v\n%s", cmd, err, &stderr)
	}
	var r record.Record
	if err := json.Unmarshal(out, &r); err != nil {
		t.Fatalf("%v in %.2000s", err, out)
	}
	return &r, stderr.String()
}
