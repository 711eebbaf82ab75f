package guest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"gobench/internal/results/record"
	"gobench/internal/testkit/scripttest"
)

// In the guest, CPUs 0 and 1 are the threads of socket 0's core, on NUMA node 0. CPUs 2 and 3 are those of
// socket 1's, on node 1. Node 2 has only memory.

const mebibyte = 1 << 20

// spread is the MiB of a process on each NUMA node.
type spread [3]int64

// streamMiB is the size of all arrays of a stream, well above what Go's runtime takes.
const streamMiB = 96

func stream(flags string) []string {
	return append([]string{scripttest.Program(), "stream", "--per-rank", fmt.Sprint(streamMiB/3, "MiB"), "--ntest", "2",
		"--isa", "go", "--variant", "cached"}, strings.Fields(flags)...)
}

func testPlacement(t *testing.T) {
	for _, c := range []struct {
		name, mask, flags string
		cpus              []string
		pages             spread
	}{
		{"a_thread_for_each_core", "0-3", "", []string{"0", "2"}, spread{48, 48, 0}},
		{"cores_before_their_second_threads", "0-3", "--threads 3", []string{"0", "1", "2"}, spread{64, 32, 0}},
		{"within_the_mask", "2-3", "", []string{"2"}, spread{0, 96, 0}},
		{"listed_cpus", "0-3", "--pin 3", []string{"3"}, spread{0, 96, 0}},
		{"other_socket", "0-1", "--mem-node 1", []string{"0"}, spread{0, 96, 0}},
		{"node_without_cpus", "0-3", "--mem-node 2", []string{"0", "2"}, spread{0, 0, 96}},
		{"interleave", "0-1", "--mem-node interleave", []string{"0"}, spread{48, 48, 0}},
	} {
		t.Run(c.name, func(t *testing.T) { awaitPlacement(t, c.mask, c.flags, c.cpus, c.pages) })
	}
	t.Run("node_full_of_page_cache", func(t *testing.T) {
		leaveFree(t, 0, 160)
		file := filepath.Join("/mnt", "cached")
		must(t, os.WriteFile(file, nil, 0o666))
		must(t, os.Truncate(file, 160*mebibyte))
		succeed(t, within(t, launchDeadline, "taskset", "-c", "0", "dd", "if="+file, "of=/dev/null", "bs=1M"))
		if free := freeMiB(t, 0); free > streamMiB*2/3 {
			t.Fatalf("the file left %d MiB free", free)
		}
		awaitPlacement(t, "0-1", "", []string{"0"}, spread{96, 0, 0})
	})
	t.Run("node_without_room", func(t *testing.T) {
		leaveFree(t, 0, 120)
		// The kernel may find more than was free, so the arrays exceed all of the node that is not reserved.
		info, err := os.ReadFile(nodeFile(0, "meminfo"))
		must(t, err)
		unreserved := numberAfter(string(info), "MemTotal:")>>10 - 2*numberAfter(string(info), "HugePages_Total:")
		t.Logf("%d MiB of node 0 are not reserved", unreserved)
		r, _ := runGobench(t, nil, append([]string{"taskset", "-c", "0"}, stream(fmt.Sprintf("--twarm 0 --per-rank %dMiB", (unreserved+24)/3+1))...)...)
		if _, seat := record.Locate(r.Nodes, 0); seat.RemoteBytes < 24*mebibyte || !warns(r, "its own node has no room") {
			t.Errorf("recorded %+v, with the warnings %q", seat, r.Results[0].Warnings)
		}
	})
	t.Run("record", testRecordedPlacement)
	t.Run("check", testCheckedMemories)
}

func testCheckedMemories(t *testing.T) {
	r, _ := runGobench(t, nil, scripttest.Program(), "check", "--quick", "--per-node", "1MiB", "--tolerance", "99")
	for _, name := range []string{"numa_bandwidth_0", "numa_bandwidth_1", "cpuless_bandwidth_2", "core_flops"} {
		if res := r.Results[0]; !res.Valid || res.Metrics[name].Value <= 0 {
			t.Errorf("%s is missing in %+v", name, res)
		}
	}
	t.Log(r.Results[0].Info["parts"])
}

// awaitPlacement starts a long stream, and asks the kernel, not gobench, where its threads and pages are.
func awaitPlacement(t *testing.T, mask, flags string, wantCPUs []string, want spread) {
	var stderr strings.Builder
	cmd := within(t, launchDeadline, append([]string{"taskset", "-c", mask}, stream(flags+" --twarm 600000 --no-record")...)...)
	cmd.Env, cmd.Stderr = scripttest.Environment(t.TempDir()), &stderr
	must(t, cmd.Start())
	var got spread
	var cpus []string
	for end := time.Now().Add(time.Minute); time.Now().Before(end); time.Sleep(100 * time.Millisecond) {
		got, cpus = pagesOf(cmd.Process.Pid), pinnedCPUs(cmd.Process.Pid)
		if got[0]+got[1]+got[2] >= streamMiB && got.near(want) {
			break
		}
	}
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	if !slices.Equal(cpus, wantCPUs) || !got.near(want) {
		t.Errorf("threads on CPUs %v and %v MiB on the nodes, want %v and %v\n%s", cpus, got, wantCPUs, want, &stderr)
	}
}

// near allows for the huge pages at the ends of each part of an array.
func (s spread) near(want spread) bool {
	for node := range s {
		if max(s[node]-want[node], want[node]-s[node]) > 8 {
			return false
		}
	}
	return true
}

// pagesOf counts the mappings that asked for huge pages, which only the arrays do.
func pagesOf(pid int) (s spread) {
	maps, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps", pid))
	nodes, _ := os.ReadFile(fmt.Sprintf("/proc/%d/numa_maps", pid))
	for _, m := range mapping.FindAllSubmatch(maps, -1) {
		if !slices.Contains(strings.Fields(string(m[2])), "hg") {
			continue
		}
		_, line, _ := strings.Cut(string(nodes), "\n"+string(m[1])+" ")
		line, _, _ = strings.Cut(line, "\n")
		for node := range s {
			s[node] += numberAfter(line, fmt.Sprintf(" N%d=", node))
		}
	}
	for node := range s {
		s[node] = s[node] * int64(os.Getpagesize()) / mebibyte
	}
	return s
}

// mapping finds the start and the flags of each entry of smaps.
var mapping = regexp.MustCompile(`(?m)^([0-9a-f]+)-.*\n(?:.*\n)*?VmFlags:(.*)`)

// numberAfter is 0 if the label is missing.
func numberAfter(text, label string) (n int64) {
	_, rest, _ := strings.Cut(text, label)
	_, _ = fmt.Sscan(rest, &n)
	return n
}

// pinnedCPUs lists the CPUs to which some thread is bound alone.
func pinnedCPUs(pid int) (cpus []string) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", pid))
	for _, path := range threads {
		status, _ := os.ReadFile(path)
		if m := oneCPU.FindSubmatch(status); m != nil {
			cpus = append(cpus, string(m[1]))
		}
	}
	slices.Sort(cpus)
	return slices.Compact(cpus)
}

var oneCPU = regexp.MustCompile(`Cpus_allowed_list:\s+(\d+)\n`)

func nodeFile(node int, name string) string {
	return fmt.Sprintf("/sys/devices/system/node/node%d/%s", node, name)
}

func freeMiB(t *testing.T, node int) int64 {
	info, err := os.ReadFile(nodeFile(node, "meminfo"))
	must(t, err)
	return numberAfter(string(info), "MemFree:") >> 10
}

// leaveFree takes the rest of a node's memory away until the end of the test, as reserved huge pages.
func leaveFree(t *testing.T, node int, mib int64) {
	must(t, os.WriteFile("/proc/sys/vm/drop_caches", []byte("1"), 0))
	reserve := func(pages int64) {
		must(t, os.WriteFile(nodeFile(node, "hugepages/hugepages-2048kB/nr_hugepages"), strconv.AppendInt(nil, pages, 10), 0))
	}
	reserve((freeMiB(t, node) - mib) / 2)
	t.Cleanup(func() { reserve(0) })
}

func testRecordedPlacement(t *testing.T) {
	t.Run("hardware", func(t *testing.T) {
		r, _ := runGobench(t, nil, stream("--twarm 0 --per-rank 64KiB --threads 3")...)
		node := r.Nodes[0]
		numa := []record.NUMA{{ID: 0, CPUs: "0-1"}, {ID: 1, CPUs: "2-3"}, {ID: 2}}
		if node.Sockets != 2 || node.Cores != 2 || node.CPUs != 4 || !slices.Equal(node.NUMA, numa) {
			t.Errorf("recorded %+v", node.Hardware)
		}
		if !warns(r, "share a core, as its hardware threads") {
			t.Errorf("three threads on two cores gave the warnings %q", r.Results[0].Warnings)
		}
	})
	for _, c := range []struct {
		name, env, command, pinned, nodes string
		remote                            bool
	}{
		{"local_pages", "", "stream --per-rank 4MiB --twarm 0", "0,2", "0-1", false},
		{"parts_within_a_huge_page", "", "stream --per-rank 256KiB --twarm 0", "0,2", "0-1", false},
		{"node_asked_for", "", "stream --per-rank 4MiB --twarm 0 --mem-node 2", "0,2", "2", true},
		{"omp_places", "OMP_PLACES={3}", "stream --per-rank 1MiB --twarm 0", "3", "1", false},
		{"triad", "", "triad --per-rank 1MiB --threads 2 --twarm 0", "0,2", "0-1", false},
		{"stencil", "", "stencil --n 32 --twarm 0", "0,2", "0-1", false},
		{"softmax", "", "softmax --rows 16 --cols 2048 --twarm 0", "0,2", "0-1", false},
		{"gemm", "", "gemm --n 32 --dtype float64 --twarm 0", "0,2", "0-1", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			r, _ := runGobench(t, strings.Fields(c.env), append([]string{scripttest.Program()}, strings.Fields(c.command+" --ntest 2 --isa go")...)...)
			_, seat := record.Locate(r.Nodes, 0)
			if seat.Pinned != c.pinned || seat.MemoryNodes != c.nodes || seat.RemoteBytes > 0 != c.remote || warns(r, "another NUMA node") {
				t.Errorf("recorded %+v, with the warnings %q", seat, r.Results[0].Warnings)
			}
		})
	}
	t.Run("unbound_ranks", func(t *testing.T) {
		r, _ := runGobench(t, overVerbs, "mpirun.mpich", "-np", "2", "-bind-to", "none", scripttest.Program(), "stream_mpi",
			"--per-rank", "4MiB", "--twarm", "0", "--ntest", "2", "--isa", "go", "--variant", "cached")
		for rank, cpu := range []string{"0", "2"} {
			_, seat := record.Locate(r.Nodes, rank)
			if seat.Pinned != cpu || seat.Sockets != strconv.Itoa(rank) {
				t.Errorf("recorded %+v, want CPU %s on socket %d", seat, cpu, rank)
			}
		}
		if warns(r, "share a core") {
			t.Errorf("warned %q", r.Results[0].Warnings)
		}
	})
}

func warns(r *record.Record, words string) bool {
	return slices.ContainsFunc(r.Results[0].Warnings, func(w string) bool { return strings.Contains(w, words) })
}
