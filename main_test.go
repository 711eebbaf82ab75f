package main

import (
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"testing"

	"gobench/internal/benchmarks"
	"gobench/internal/testkit/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m, benchmarks.All()) }

func TestCommandLine(t *testing.T) { scripttest.Run(t, "cli") }

func TestComparePeers(t *testing.T) { scripttest.Run(t, "peers") }

func TestLaunch(t *testing.T) { scripttest.Run(t, "launch") }

func TestSites(t *testing.T) { scripttest.Run(t, "sites") }

// The NEON kernels run their own tests under emulation.
func TestKernelsOnArm64(t *testing.T) {
	if runtime.GOARCH == "arm64" {
		t.Skip("they have run natively")
	}
	scripttest.Need(t, "qemu-aarch64")
	cmd := exec.Command("go", "test", "-exec", "qemu-aarch64", "-v", "./kernels/...")
	cmd.Env = append(os.Environ(), "GOARCH=arm64", "CGO_ENABLED=0")
	out, err := cmd.CombinedOutput()
	if err != nil || !regexp.MustCompile(`--- PASS: TestVariantsMatchReference/\S*neon`).Match(out) {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestRun(t *testing.T) { scripttest.Run(t, "run") }

func TestUserKernels(t *testing.T) { scripttest.Run(t, "user") }

func TestDatabase(t *testing.T) {
	scripttest.Run(t, "db", "RECORDS="+scripttest.Root()+"/testdata/records")
}

func TestSuites(t *testing.T) { scripttest.Run(t, "suite") }
