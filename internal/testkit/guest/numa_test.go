package guest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"gobench/internal/results/record"
	"gobench/internal/testkit/scripttest"
)

func numaMatrix(flags string) []string {
	return append([]string{scripttest.Program(), "numa_matrix", "--isa", "go"}, strings.Fields(flags)...)
}

// cells lists the pairs of nodes that have a valid figure of that case, with pages that were found in their place.
func cells(r *record.Record, name string) (pairs []string) {
	for _, res := range r.Results {
		if res.Case == name && res.Valid && res.Metrics[name].Value > 0 && res.Info["pages_located"].Bool() {
			pairs = append(pairs, fmt.Sprint(res.Params["cpu_node"], ">", res.Params["memory_node"]))
		}
	}
	return pairs
}

func testNUMAMatrix(t *testing.T) {
	for _, c := range []struct {
		name, launcher, flags, want string
	}{
		{"one_process", "", "", "0>0 0>1 0>2 1>0 1>1 1>2"},
		{"a_rank_on_each_node", "mpirun.mpich -np 2 -bind-to none", "--memory-nodes 1", "0>1 1>1"},
		{"within_the_mask", "taskset -c 3", "", "1>0 1>1 1>2"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r, _ := runGobench(t, overVerbs, append(strings.Fields(c.launcher), numaMatrix("--per-thread 256KiB --ntest 1 "+c.flags)...)...)
			for _, name := range []string{"latency", "bandwidth"} {
				if got := cells(r, name); !slices.Equal(got, strings.Fields(c.want)) {
					t.Errorf("%s has the cells %v, want %s", name, got, c.want)
				}
			}
		})
	}
	t.Run("node_without_room", func(t *testing.T) {
		leaveFree(t, 2, 16)
		r, stderr := runGobench(t, nil, numaMatrix("--per-thread 64MiB --ntest 1 --cpu-nodes 0 --memory-nodes 1,2")...)
		if got := cells(r, "latency"); !slices.Equal(got, []string{"0>1"}) || !strings.Contains(stderr, "NUMA node 2: not enough memory") {
			t.Errorf("got the cells %v, and\n%s", got, stderr)
		}
	})
	// Here the test asks the kernel by itself, while the first cell is measured.
	t.Run("pages_of_a_cell", func(t *testing.T) {
		cmd := within(t, launchDeadline, numaMatrix("--per-thread 32MiB --ntest 100000 --cpu-nodes 1 --memory-nodes 2 --no-record")...)
		cmd.Env = scripttest.Environment(t.TempDir())
		must(t, cmd.Start())
		var got spread
		for end := time.Now().Add(time.Minute); time.Now().Before(end) && got[0]+got[1]+got[2] < 32; time.Sleep(100 * time.Millisecond) {
			got = pagesOf(cmd.Process.Pid)
		}
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		if got != (spread{0, 0, 32}) {
			t.Errorf("%v MiB lie on the nodes, want 32 on node 2", got)
		}
	})
}
