package cuda

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// toolkit returns a file of the CUDA toolkit under GOBENCH_TEST_CUDA, or of the one whose ptxas is on PATH.
func toolkit(t *testing.T, patterns ...string) string {
	t.Helper()
	prefix := os.Getenv("GOBENCH_TEST_CUDA")
	if prefix == "" {
		ptxas, err := exec.LookPath("ptxas")
		if err != nil {
			t.Skip("no CUDA toolkit: ptxas is not on PATH, and GOBENCH_TEST_CUDA is not set")
		}
		prefix = filepath.Dir(filepath.Dir(ptxas))
	}
	for _, pattern := range patterns {
		if found, _ := filepath.Glob(filepath.Join(prefix, pattern)); found != nil {
			return found[0]
		}
	}
	t.Skipf("the CUDA toolkit in %s has no %s", prefix, patterns[0])
	return ""
}

func TestDeclarationsMatchTheHeader(t *testing.T) {
	header := toolkit(t, "include/cuda.h", "targets/*/include/cuda.h")
	compile := func(rows string) ([]byte, error) {
		cc := exec.Command("cc", "-fsyntax-only", "-Wno-deprecated-declarations", "-I.", "-include", header, "-x", "c", "-")
		cc.Stdin = strings.NewReader(`#include "api.h"
#define F(name, parameters, arguments) _Static_assert(__builtin_types_compatible_p(__typeof__(name), unsigned parameters), #name);
#define K(name, value) _Static_assert(name == value, #name);
_Static_assert(sizeof(CUuuid) == 16, "CUuuid");
` + rows)
		return cc.CombinedOutput()
	}
	if out, err := compile("GB_CUDA_FUNCTIONS(F) GB_CUDA_CONSTANTS(K)"); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
	for _, wrong := range []string{"F(cuMemAlloc_v2, (gb_cuda_pointer *p, unsigned bytes), ())", "K(CUDA_ERROR_NO_DEVICE, 101)"} {
		if _, err := compile(wrong); err == nil {
			t.Errorf("%s passes", wrong)
		}
	}
}

func TestNVMLDeclarationsMatchTheHeader(t *testing.T) {
	header := toolkit(t, "include/nvml.h", "targets/*/include/nvml.h")
	compile := func(rows string) ([]byte, error) {
		cc := exec.Command("cc", "-fsyntax-only", "-Wno-deprecated-declarations", "-I.", "-include", header, "-x", "c", "-")
		cc.Stdin = strings.NewReader(`#include "nvml/api.h"
#define F(name, parameters, arguments) _Static_assert(__builtin_types_compatible_p(__typeof__(name), unsigned parameters), #name);
#define K(name, value) _Static_assert(name == value, #name);
#define S(theirs, ours, field) _Static_assert(sizeof(theirs) == sizeof(ours) && offsetof(theirs, field) == offsetof(ours, field), #theirs);
` + rows)
		return cc.CombinedOutput()
	}
	if out, err := compile(`GB_NVML_FUNCTIONS(F) GB_NVML_CONSTANTS(K)
S(nvmlPciInfo_t, gb_nvml_pci, busId) S(nvmlMemory_t, gb_nvml_memory, total) S(nvmlViolationTime_t, gb_nvml_violation, violationTime)`); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
	if _, err := compile("F(nvmlDeviceGetCount_v2, (long *n), ())"); err == nil {
		t.Error("a wrong declaration passes")
	}
}

// ptxas refuses an instruction that is newer than the version that the file states.
func TestPTXAssembles(t *testing.T) {
	ptxas := toolkit(t, "bin/ptxas")
	for _, arch := range []string{"sm_75", "sm_90"} {
		out, err := exec.Command(ptxas, "-arch="+arch, "--warn-on-spills", "--warn-on-local-memory-usage", "--warning-as-error",
			"-o", filepath.Join(t.TempDir(), "cubin"), "kernels.ptx").CombinedOutput()
		if err != nil {
			t.Errorf("%s: %v\n%s", arch, err, out)
		}
	}
}

func TestPTXIsCurrentAndForOldDrivers(t *testing.T) {
	sources, _ := filepath.Glob("kernels/*")
	digest := sha256.New()
	for _, name := range sources {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		digest.Write(text)
	}
	for _, line := range []string{
		fmt.Sprintf("// Sources: %x", digest.Sum(nil)), ".version 6.3", fmt.Sprintf(".target sm_%d0", LeastCapability), ".address_size 64",
	} {
		if !strings.Contains(ptx, "\n"+line+"\n") {
			t.Errorf("kernels.ptx lacks the line %q; run scripts/generate-ptx", line)
		}
	}
}
