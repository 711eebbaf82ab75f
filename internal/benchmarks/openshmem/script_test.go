package openshmem

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"gobench/internal/testkit/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m, Benchmarks(), every(), besideBare()) }

// meddler builds the library that spoils calls, and returns the variable that names it.
func meddler(t *testing.T) string {
	scripttest.Need(t, "cc")
	library := filepath.Join(t.TempDir(), "meddle.so")
	source := filepath.Join(scripttest.Root(), "testdata", "shmem", "meddle.c")
	if out, err := exec.Command("cc", "-shared", "-fPIC", "-o", library, source, "-ldl").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return "MEDDLE=LD_PRELOAD=" + library
}

func TestScripts(t *testing.T) {
	scripttest.Need(t, "oshrun")
	scripttest.Run(t, "shmem", meddler(t))
}

// TestLibraries runs what must hold under any library: under the system's, and under each installation
// in GOBENCH_TEST_SHMEM.
func TestLibraries(t *testing.T) {
	t.Run("system", func(t *testing.T) {
		scripttest.Need(t, "oshrun")
		scripttest.Run(t, "shmem/any", meddler(t))
	})
	t.Run("named", func(t *testing.T) {
		scripttest.Need(t, "env:GOBENCH_TEST_SHMEM")
		for _, prefix := range filepath.SplitList(os.Getenv("GOBENCH_TEST_SHMEM")) {
			t.Run(filepath.Base(prefix), func(t *testing.T) {
				path := filepath.Dir(scripttest.Program()) + ":" + filepath.Join(prefix, "bin") + ":" + os.Getenv("PATH")
				// Sandia's oshrun hands over to another launcher, and its library talks through libfabric.
				scripttest.Run(t, "shmem/any", meddler(t), "PATH="+path, "OSHRUN_LAUNCHER=mpirun.mpich", "FI_PROVIDER=tcp")
			})
		}
	})
}

func TestSiteBuild(t *testing.T) {
	scripttest.Need(t, "oshcc", "oshrun")
	program := filepath.Join(t.TempDir(), "gobench")
	build := exec.Command("go", "build", "-tags", "site_shmem", "-o", program, scripttest.Root())
	build.Env = append(os.Environ(), "CC=oshcc")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	scripttest.Run(t, "shmem/site", "SITE="+program)
}
