package cluster

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gobench/internal/benchmarks/cluster/probe"
	"gobench/internal/platform/machine"
	"gobench/internal/platform/machine/machinetest"
	"gobench/internal/testkit/scripttest"
)

// usePrivateTree makes each rank of Open MPI a machinetest.Server named n0, n1 and so on, if $PLANTS names a file.
// Each line of that is HOST WHEN PATTERN TEXT. The files whose paths match get the text, "before" or "during" the
// nodes' tests. If WHEN is "env", PATTERN is a variable to set.
func usePrivateTree() {
	plants, err := os.ReadFile(os.Getenv("PLANTS"))
	if err != nil {
		return
	}
	tree, host := machinetest.Server(), "n"+os.Getenv("OMPI_COMM_WORLD_RANK")
	plant := func(when string, do func(pattern, text string)) {
		for line := range strings.Lines(string(plants)) {
			if words := strings.Fields(line); len(words) > 3 && (words[0] == host || words[0] == "all") && words[1] == when {
				do(words[2], strings.Join(words[3:], " "))
			}
		}
	}
	write := func(pattern, text string) {
		matches := regexp.MustCompile(pattern + "$").MatchString
		for name := range tree {
			if matches(name) {
				tree.Put(text, "%s", name)
			}
		}
	}
	plant("env", func(name, value string) { _ = os.Setenv(name, value) })
	plant("before", write)
	m := machine.Read(tree.FS())
	m.Host, m.Processor = host, "server"
	machine.Here = func() *machine.Machine { return m }
	run := runTask
	runTask = func(test nodeTest, t task) (probe.Result, error) {
		plant("during", write)
		return run(test, t)
	}
}

func TestInventory(t *testing.T) {
	scripttest.Need(t, "cc")
	library := filepath.Join(t.TempDir(), "libnvidia-ml.so.1")
	cc := exec.Command("cc", "-shared", "-fPIC", "-I.", "-o", library, "testdata/nvml/nvml.c")
	cc.Dir = scripttest.Root()
	if out, err := cc.CombinedOutput(); err != nil {
		t.Fatalf("building the double of NVML: %v\n%s", err, out)
	}
	scripttest.Run(t, "cluster/inventory", fmt.Sprint("GOBENCH_NVML_LIB=", library), "DRIVER="+scripttest.CUDADriver(t))
}
