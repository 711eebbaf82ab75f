package cluster

import (
	"fmt"
	"math"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"gobench/internal/results/verdict"
	"gobench/internal/testkit/scripttest"
)

var hostLists = map[string]string{
	"node3": "node3", "n02 n01 n03 n07 login": "n[01-03,07],login", "n9 n10 n11": "n9,n[10-11]",
	"r1c1 r1c2 r2c1": "r1c[1-2],r2c1", "n n1 n1": "n,n1", "n099 n100": "n[099-100]",
}

func TestHostList(t *testing.T) {
	for names, want := range hostLists {
		if got := hostList(strings.Fields(names)); got != want {
			t.Errorf("%s: got %s, want %s", names, got, want)
		}
	}
}

func TestSlurmReadsTheHostList(t *testing.T) {
	scripttest.Need(t, "scontrol")
	for names, list := range hostLists {
		cmd := exec.Command("scontrol", "show", "hostnames", list)
		cmd.Env = []string{"SLURM_CONF=" + scripttest.Root() + "/testdata/cluster/names.conf"}
		out, err := cmd.Output()
		sorted := func(text string) []string { return slices.Compact(slices.Sorted(strings.FieldsSeq(text))) }
		if err != nil || !slices.Equal(sorted(string(out)), sorted(names)) {
			t.Errorf("Slurm reads %s as %q (%v)", list, out, err)
		}
	}
}

func TestCopiedSlurmNameIsNotUsed(t *testing.T) {
	var hosts []*host
	for i, name := range []string{"c1", "c1", "c3", ""} {
		hosts = append(hosts, &host{Inventory: verdict.Inventory{Name: fmt.Sprintf("ip-%d.site", i)}, Slurm: name})
	}
	fixSlurmNames(hosts)
	for i, want := range []string{"ip-0", "ip-1", "c3", "ip-3"} {
		if hosts[i].Slurm != want {
			t.Errorf("host %d is %s, want %s", i, hosts[i].Slurm, want)
		}
	}
}

func TestHostsOnOneKernelTakeTurns(t *testing.T) {
	var hosts []*host
	for _, id := range []string{"a", "a", "", "b", "", "a", "b"} {
		hosts = append(hosts, &host{BootID: id})
	}
	if got := fmt.Sprint(waves(hosts, []int{0, 1, 2, 3, 4, 5, 6}), waves(hosts, []int{1, 6})); got != "[[0 2 3 4] [1 6] [5]] [[1 6]]" {
		t.Errorf("got %s", got)
	}
}

func TestExpected(t *testing.T) {
	for text, want := range map[string]float64{
		"flops=2.5Tflop/s": 2.5e12, "memory-bandwidth = 200 GB/s": 200e9, "numa_bandwidth=1GiB/s": 1 << 30, "link_bandwidth=1e9": 1e9,
		"memory_latency=120ns": 120e-9, "link_latency=1.5us": 1.5e-6, "link_latency=2e-6s": 2e-6,
		"memory_bandwidth=200000": 0, "link_latency=2": 0, "link_latency=2e-6": 2e-6,
		"link_bandwidth=100Gb/s": 0, "link_bandwidth=1KB/s": 0, "flops=2GB/s": 0, "flops=0": 0, "flops=-1": 0, "flops": 0, "flop=1": 0, "flops=1,": 0,
		"flops=900Tflop/s,flops=1Gflop/s": 0, "link_latency=1us,link-latency=1us": 0,
	} {
		expected, err := parseExpected(text)
		if (err != nil) != (want == 0) {
			t.Errorf("%s: got %v, %v", text, expected, err)
		}
		for _, got := range expected {
			if !(math.Abs(got/want-1) <= 1e-12) {
				t.Errorf("%s: got %g, want %g", text, got, want)
			}
		}
	}
}
