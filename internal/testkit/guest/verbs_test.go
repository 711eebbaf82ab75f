package guest

import (
	"os"
	"testing"

	"gobench/internal/results/record"
	"gobench/internal/testkit/scripttest"
)

// overVerbs leaves the libraries no other way between ranks than the adapter.
var overVerbs = []string{
	"UCX_TLS=rc_verbs,ud_verbs,self", "UCX_NET_DEVICES=rxe0:1",
	// Without these two, UCX drops the software adapter's datagrams.
	"UCX_IB_GID_INDEX=1", "UCX_UD_VERBS_ETH_DGID_CHECK=n",
	"OMPI_MCA_pml=ucx", "OMPI_MCA_osc=ucx", "OMPI_MCA_btl=self", "OMPI_MCA_pml_ucx_tls=any", "OMPI_MCA_pml_ucx_devices=any",
	"MPIR_CVAR_NOLOCAL=1",
	// MPICH 4's own choices give wrong data in a persistent gather or scatter, over any transport.
	"MPIR_CVAR_IGATHER_INTRA_ALGORITHM=tsp_tree", "MPIR_CVAR_ISCATTER_INTRA_ALGORITHM=tsp_tree",
	"LD_PRELOAD=/mnt/yield.so",
}

func testVerbs(t *testing.T) {
	// The kernel would answer with counts of up to 12 ms ago.
	must(t, os.WriteFile("/sys/class/infiniband/rxe0/ports/1/hw_counters/lifespan", []byte("0"), 0))
	for _, c := range []struct{ name, launcher, runtime string }{
		{"openmpi", "mpirun.openmpi", "mpi"}, {"mpich", "mpirun.mpich", "mpi"}, {"openshmem", "oshrun", "shmem"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r, _ := runGobench(t, overVerbs, append([]string{c.launcher, "-np", "2", scripttest.Program()}, eachCommand(c.runtime)...)...)
			for s, packets := range checkSteps(t, r, c.runtime) {
				if packets < s.packets {
					t.Errorf("%v: the adapter sent %d packets, and the data alone needs %d", s, packets, s.packets)
				}
			}
		})
	}
}

// checkSteps wants right data from each step that the library has the routine for. It returns the fewest
// packets that a run of each sent.
func checkSteps(t *testing.T, r *record.Record, runtime string) map[step]int64 {
	t.Helper()
	steps, sent := stepsOf(runtime), map[step]int64{}
	valid, skipped := map[int]bool{}, map[int]bool{}
	for _, res := range r.Results {
		s := steps[res.Point]
		switch {
		case res.Error != "":
			t.Errorf("point %d, %v: %s", res.Point, s, res.Error)
		case res.Case == "packets":
			if earlier, known := sent[s]; !known || res.Info["packets"].Int() < earlier {
				sent[s] = res.Info["packets"].Int()
			}
		case res.Skipped != "":
			skipped[res.Point] = runtime == "shmem" || r.Launch.ABI == "openmpi"
		case res.Valid && len(res.Metrics) > 0:
			valid[res.Point] = true
		}
	}
	for point, s := range steps {
		if !valid[point] && !skipped[point] {
			t.Errorf("point %d, %v: no valid result", point, s)
		}
	}
	if len(valid) < len(steps)/2 {
		t.Errorf("only %d of %d points were measured", len(valid), len(steps))
	}
	t.Logf("%d of %d points measured with %s", len(valid), len(steps), r.Launch.Library)
	return sent
}
