package scripttest

import (
	"os/exec"
	"path/filepath"
	"testing"
)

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
