package scripttest

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/sys/unix"

	"gobench/internal/results/record"
)

// deadline is for a launch that hangs. It is no measure of speed.
const deadline = 120 * time.Second

// exits runs its command under timeout(1), which ends with SIGKILL.
func exits(ts *testscript.TestScript, args []string) {
	line := []string{"-k", "5", fmt.Sprint(deadline.Seconds())}
	// After a failure Open MPI gives the other ranks 2 s to end. With these codes none has anything left to do.
	if slices.Contains([]string{"2", "3", "4"}, args[0]) {
		line = append(line, "env", "OMPI_MCA_odls_base_sigkill_timeout=0")
	}
	err := ts.Exec("timeout", append(line, args[1:]...)...)
	if exitCode(ts, err) == 124 {
		ts.Fatalf("still running after %v", deadline)
	}
	expectCode(ts, args[0], err)
}

func exitCode(ts *testscript.TestScript, err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		if status, _ := exit.Sys().(syscall.WaitStatus); status.Signaled() {
			return 128 + int(status.Signal())
		}
		return exit.ExitCode()
	}
	ts.Check(err)
	return 0
}

func expectCode(ts *testscript.TestScript, want string, err error) {
	code := exitCode(ts, err)
	if right := want == "any" || want == "nonzero" && code != 0 || want == strconv.Itoa(code); !right {
		ts.Fatalf("exit code %d, want %s", code, want)
	}
}

func runs(ts *testscript.TestScript, pattern string) []string {
	paths, _ := filepath.Glob(filepath.Join(ts.Getenv("GOBENCH_WORKSPACE"), "runs", pattern))
	return paths
}

func lastRun(ts *testscript.TestScript) string {
	var last *record.Record
	for _, path := range append(runs(ts, "*.json"), runs(ts, "*.journal")...) {
		r, err := record.Read(path)
		ts.Check(err)
		if last == nil || r.Started.After(last.Started) {
			last = r
		}
	}
	if last == nil {
		ts.Fatalf("no run is stored")
	}
	var text strings.Builder
	ts.Check(last.WriteJSON(&text))
	return text.String()
}

// ranks returns the live processes of gobench that this script started, by rank. They are known by the
// script's own workspace.
func ranks(ts *testscript.TestScript) map[string]int {
	found := map[string]int{}
	self, _ := os.Executable()
	dirs, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range dirs {
		program, _ := os.Readlink(dir + "/exe")
		data, _ := os.ReadFile(dir + "/environ")
		env := strings.Split(string(data), "\x00")
		if program != self || !slices.Contains(env, "GOBENCH_WORKSPACE="+ts.Getenv("GOBENCH_WORKSPACE")) {
			continue
		}
		rank := "0"
		for _, pair := range env {
			if name, value, _ := strings.Cut(pair, "="); name == "OMPI_COMM_WORLD_RANK" || name == "PMI_RANK" {
				rank = value
			}
		}
		found[rank], _ = strconv.Atoi(filepath.Base(dir))
	}
	return found
}

func await(condition func() bool, limit time.Duration) bool {
	for end := time.Now().Add(limit); !condition(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(end) {
			return false
		}
	}
	return true
}

func disturb(ts *testscript.TestScript, args []string) {
	signal, whom, code := unix.SignalNum("SIG"+args[0]), args[1], args[2]
	ts.Check(os.RemoveAll(ts.Getenv("GOBENCH_WORKSPACE")))
	var stdout, stderr bytes.Buffer
	cmd := exec.Command("env", args[3:]...) // env looks the program up on the script's PATH
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = ts.MkAbs("."), &stdout, &stderr, time.Second
	cmd.Env = Environment(cmd.Dir)
	ts.Check(cmd.Start())
	limit := time.AfterFunc(deadline, func() { _ = cmd.Process.Kill() })
	defer limit.Stop()
	defer func() {
		for _, pid := range ranks(ts) {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}()

	whom, midway := strings.CutSuffix(whom, "@midway")
	begun := await(func() bool {
		return slices.ContainsFunc(runs(ts, "*.journal"), func(path string) bool {
			r, err := record.Read(path)
			return !midway || err == nil && len(r.Results) > 0
		})
	}, deadline)
	pid := cmd.Process.Pid
	if whom != "launcher" {
		pid = ranks(ts)[whom]
	}
	if !begun || pid == 0 {
		_ = cmd.Process.Kill()
		ts.Fatalf("the run did not begin: %v\n%s", cmd.Wait(), &stderr)
	}
	ts.Check(syscall.Kill(pid, signal))
	err := cmd.Wait()
	_, _ = ts.Stdout().Write(stdout.Bytes())
	_, _ = ts.Stderr().Write(stderr.Bytes())
	if !limit.Stop() {
		ts.Fatalf("still running after %v", deadline)
	}
	if !await(func() bool { return len(ranks(ts)) == 0 }, 10*time.Second) {
		ts.Fatalf("ranks are left behind: %v", ranks(ts))
	}
	expectCode(ts, code, err)
}
