package mpisweep

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gobench/internal/benchmarks/osu"
	"gobench/internal/results/record"
	"gobench/internal/testkit/scripttest"
)

// The test driver's memory faults on any access by the host, so a valid result shows that there was none.
func TestEveryTestChecksBuffersOnAGPU(t *testing.T) {
	driver := "GOBENCH_CUDA_LIB=" + filepath.Join(scripttest.CUDADriver(t), "libcuda.so.1")
	underEach(t, false, func(t *testing.T, l library) {
		scripttest.Need(t, l.mpicc)
		dir := t.TempDir()
		if out, err := exec.Command(filepath.Join(scripttest.Root(), "testdata/cuda/driver/build-aware"), l.mpicc, dir).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		l.front = filepath.Join(dir, "aware.so:")
		for _, ranks := range []int{2, 3} {
			if ranks > 2 && !l.crowds() {
				continue
			}
			lines := gpuLines(ranks, driver)
			for line, results := range l.launch(t, ranks, true, lines).results {
				for _, res := range results {
					if res.Valid == strings.Contains(line, "SPOIL") || res.Info["gpu"].String() != "Test GPU" {
						t.Errorf("%s on %d ranks: valid is %v on the GPU %q, with the error %q", line, ranks, res.Valid, res.Info["gpu"], res.Error)
					}
				}
			}
		}
	})
}

func TestTitlesWithGPUBuffers(t *testing.T) {
	row := &record.Result{Params: record.Values{buffers.Name: record.Text("D D")}}
	for _, c := range []struct{ name, layout, want string }{
		{"bw", osu.Layout, "MPI-CUDA Bandwidth Test"},
		{"mbw_mr", osu.Layout, "MPI Multiple Bandwidth / Message Rate Test"},
		{"multi_lat", osu.Layout, "MPI Multi Latency Test"},
		{"multi_lat", "table", "MPI-CUDA Multi Latency Test"},
	} {
		one := tests[slices.IndexFunc(tests, func(one *test) bool { return one.name == c.name })]
		if got := one.titleOf(c.layout, row); got != c.want {
			t.Errorf("%s as %s has the title %q, want %q", c.name, c.layout, got, c.want)
		}
	}
}

// gpuLines has every test once on two ranks, and deals the other cases out among them.
func gpuLines(ranks int, driver string) (lines []string) {
	for i, one := range ordinary {
		if ranks != 2 && (one.class == twoSided || one.class == oneSided || i%5 != 0) {
			continue
		}
		line := fmt.Sprint(one.name, " message_size=48:48 iterations=2 warmup=1 ", driver)
		lines = append(lines, line+[]string{" accelerator=cuda", " validation=true buffers=H,D", " buffers=MD,MH", " validation=true buffers=D,H"}[i%4])
		if ranks == 2 && !one.isBarrier() && i%5 == 0 {
			lines = append(lines, line+" accelerator=cuda SPOIL=drop")
		}
	}
	if ranks == 2 {
		const large = " message_size=2500000:2500000 iterations=1 warmup=0 accelerator=cuda"
		lines = append(lines, "latency"+large, "latency"+large+" SPOIL=byte", "acc_latency win_options=dynamic sync_option=pscw type=mpi_int"+large)
	}
	return lines
}
