package results_test

import (
	"os"
	"os/exec"
	"regexp"
	"testing"
)

// Reading a record must not need the code that measured it.
func TestResultsArePlainGo(t *testing.T) {
	goWithoutC := func(args ...string) []byte {
		cmd := exec.Command("go", args...)
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return out
	}
	allowed := regexp.MustCompile(`^gobench/internal/(results/|base/|bench$)`)
	ours := regexp.MustCompile(`(?m)^gobench/.*`).FindAll(goWithoutC("list", "-deps", "./..."), -1)
	if len(ours) == 0 {
		t.Fatal("go list names no package")
	}
	for _, name := range ours {
		if !allowed.Match(name) && string(name) != "gobench/internal/results" {
			t.Errorf("results depend on %s", name)
		}
	}
	goWithoutC("build", "./...")
}
