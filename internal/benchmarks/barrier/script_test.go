package barrier_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gobench/internal/benchmarks/barrier"
	"gobench/internal/benchmarks/doctor"
	"gobench/internal/testkit/scripttest"
)

func TestMain(m *testing.M) {
	scripttest.Main(m, barrier.Benchmarks(), barrier.BesideBare(), doctor.Benchmarks())
}

func data() string { return filepath.Join(scripttest.Root(), "testdata", "barrier") }

func succeed(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, out)
	}
	return string(out)
}

// buildLibraries returns a folder with a subfolder for each layout of the test library.
func buildLibraries(t *testing.T, layouts ...string) string {
	dir := t.TempDir()
	for _, layout := range layouts {
		if err := os.Mkdir(filepath.Join(dir, layout), 0o777); err != nil {
			t.Fatal(err)
		}
		succeed(t, exec.Command("cc", "-shared", "-fPIC", "-DLAYOUT="+layout,
			"-o", filepath.Join(dir, layout, "libGPI2.so"), filepath.Join(data(), "library", "gaspi.c")))
	}
	return dir
}

func TestScripts(t *testing.T) {
	scripttest.Run(t, "barrier", "DATA="+data(), "FAKES="+buildLibraries(t, "11", "14", "16", "20"))
}

func TestGPI2(t *testing.T) {
	scripttest.Need(t, "env:GOBENCH_GASPI_LIB", "unshare", "ip")
	scripttest.Run(t, "barrier/gpi2", "DATA="+data(), "GOBENCH_GASPI_LIB="+os.Getenv("GOBENCH_GASPI_LIB"))
}

// A layout that gobench refuses to guess works once it is built against the header.
func TestSiteBuild(t *testing.T) {
	dir := filepath.Join(buildLibraries(t, "20"), "20")
	program := filepath.Join(dir, "gobench")
	// CPATH and LIBRARY_PATH, unlike CGO_CFLAGS, leave the other packages in Go's cache. The cache does
	// not see them, so -gcflags keeps this copy of the binding apart from one for a real header.
	build := exec.Command("go", "build", "-buildvcs=false", "-gcflags=gobench/gaspi=-N", "-tags", "site_gaspi", "-o", program, ".")
	build.Dir, build.Env = scripttest.Root(), append(os.Environ(), "CPATH="+filepath.Join(data(), "library"), "LIBRARY_PATH="+dir)
	succeed(t, build)

	run := exec.Command(program, "gaspi_config", "--mtu", "1024", "--queue-num", "5")
	run.Dir, run.Env = dir, append(scripttest.Environment(dir), "LD_LIBRARY_PATH="+dir, "FAKE_VERSION=2.0", "FAKE_DEVICE=ib")
	out := succeed(t, run)
	for _, want := range []string{"GPI-2 2.0.0\n", "mtu         0         1024\n", "port_check  13        13\n", "queues      8         5\n"} {
		if !strings.Contains(out, want) {
			t.Errorf("no %q in\n%s", want, out)
		}
	}
}
