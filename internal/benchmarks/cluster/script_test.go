package cluster

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"gobench/internal/benchmarks/doctor"
	"gobench/internal/benchmarks/mpisweep"
	"gobench/internal/benchmarks/node"
	"gobench/internal/benchmarks/openshmem"
	"gobench/internal/benchmarks/spatter"
	"gobench/internal/benchmarks/stream"
	"gobench/internal/platform/machine"
	"gobench/internal/testkit/scripttest"
)

func TestMain(m *testing.M) {
	own := Benchmarks()
	useSyntheticHosts(own[0])
	usePrivateTree()
	scripttest.Main(m, own, node.Benchmarks(), spatter.Benchmarks(), doctor.Benchmarks(), mpisweep.Benchmarks(), openshmem.Benchmarks(), stream.Benchmarks())
}

// noteCores is for scripts that take some cores away, or compare them.
func noteCores(t *testing.T) {
	if mask, _ := machine.Affinity(); machine.Here().CoresIn(mask) > 1 {
		t.Setenv("SEVERAL_CORES", "1")
	}
}

func TestScripts(t *testing.T) {
	noteCores(t)
	scripttest.Run(t, "cluster")
}

func TestOnHosts(t *testing.T) {
	noteCores(t)
	runOnClusters(t, "cluster/hosts")
}

// TestShapedLinks judges real rates, so only scripts/check-timing runs it.
func TestShapedLinks(t *testing.T) {
	scripttest.Need(t, "env:GOBENCH_TEST_TIMING", "/sbin/tc")
	runOnClusters(t, "cluster/timing")
}

func TestUnderSlurm(t *testing.T) {
	scripttest.Need(t, "root", "sbatch", "/usr/sbin/slurmctld", "/usr/sbin/slurmd", "/usr/sbin/munged")
	runOnClusters(t, "cluster/slurm")
}

// runOnClusters runs scripts that each bring a cluster up with $TC, in a folder under $CLUSTERS. It takes
// them down however the scripts end.
func runOnClusters(t *testing.T, folder string) {
	t.Helper()
	scripttest.Need(t, "root", "mpirun.openmpi", "/sbin/ip")
	if out, err := exec.Command("unshare", "--net", "--uts", "--mount", "ip", "link", "add", "type", "veth").CombinedOutput(); err != nil {
		t.Skipf("root may not make network namespaces here: %v: %s", err, out)
	}
	dir, script := t.TempDir(), filepath.Join(scripttest.Root(), "scripts", "test-cluster")
	t.Cleanup(func() {
		clusters, _ := os.ReadDir(dir)
		for _, c := range clusters {
			if out, err := exec.Command(script, "down", filepath.Join(dir, c.Name())).CombinedOutput(); err != nil {
				t.Errorf("taking %s down: %v\n%s", c.Name(), err, out)
			}
		}
	})
	scripttest.Run(t, folder, "TC="+script, "CLUSTERS="+dir)
}
