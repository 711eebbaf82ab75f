package gpu_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"gobench/internal/testkit/scripttest"
)

func TestNoOtherPackageImportsCUDA(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip(err)
	}
	list := exec.Command("go", "list", "-f", `{{range .Imports}}{{if eq . "gobench/cuda"}}{{$.ImportPath}}{{end}}{{end}}`, "./...")
	list.Dir = scripttest.Root()
	out, err := list.Output()
	if got := strings.Fields(string(out)); err != nil || !slices.Equal(got, []string{"gobench/internal/measure/gpu"}) {
		t.Errorf("package cuda is imported by %v (%v)", got, err)
	}
}
