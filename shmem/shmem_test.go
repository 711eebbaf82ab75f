package shmem_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/results/record"
	"gobench/internal/testkit/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m, collectives()) }

// eachLibrary gives the include flags and the folder of programs of the system's OpenSHMEM, and of each
// installation in GOBENCH_TEST_SHMEM.
func eachLibrary(t *testing.T, test func(t *testing.T, include []string, bin string)) {
	t.Run("system", func(t *testing.T) {
		scripttest.Need(t, "oshcc", "oshrun")
		flags, err := exec.Command("oshcc", "--showme:compile").Output()
		if err != nil {
			t.Skip("this oshcc is not Open MPI's")
		}
		oshrun, _ := exec.LookPath("oshrun")
		test(t, strings.Fields(string(flags)), filepath.Dir(oshrun))
	})
	t.Run("named", func(t *testing.T) {
		scripttest.Need(t, "env:GOBENCH_TEST_SHMEM")
		for _, prefix := range filepath.SplitList(os.Getenv("GOBENCH_TEST_SHMEM")) {
			t.Run(filepath.Base(prefix), func(t *testing.T) { test(t, []string{"-I" + prefix + "/include"}, prefix+"/bin") })
		}
	})
}

// headerCheck compiles only if the built-in constants and signatures are those of shmem.h. It returns 0
// if SHMEM_TEAM_WORLD is also the variable that the binding looks up.
const headerCheck = `
#define GB_SITE_SHMEM
#include "bind.c"
#include <string.h>
#ifdef OSHMEM_SHMEM_H
#define OURS(name) GB_OPENMPI_##name
#else
#define OURS(name) GB_SANDIA_##name
#endif
_Static_assert(SHMEM_SYNC_VALUE == OURS(SYNC_VALUE), "SHMEM_SYNC_VALUE");
_Static_assert(SHMEM_BCAST_SYNC_SIZE <= GB_SYNC_SIZE && SHMEM_COLLECT_SYNC_SIZE <= GB_SYNC_SIZE, "pSync");
_Static_assert(SHMEM_REDUCE_SYNC_SIZE <= GB_SYNC_SIZE && SHMEM_ALLTOALLS_SYNC_SIZE <= GB_SYNC_SIZE, "pSync");
#ifdef SHMEM_SIGNAL_ADD
_Static_assert(SHMEM_SIGNAL_ADD == OURS(SIGNAL_ADD), "SHMEM_SIGNAL_ADD");
#endif
#ifdef SHMEM_TEAM_INVALID
_Static_assert(sizeof(shmem_team_t) == sizeof(void *), "shmem_team_t");
int main(void) { return strcmp(NAME_OF(SHMEM_TEAM_WORLD), NAME_OF(OURS(TEAM_WORLD))) != 0; }
#else
int main(void) { return 0; }
#endif
`

func TestHeaders(t *testing.T) {
	eachLibrary(t, func(t *testing.T, include []string, _ string) {
		program := filepath.Join(t.TempDir(), "check")
		// Only main is kept, so the library need not be linked.
		cc := exec.Command("cc", slices.Concat(include, strings.Fields(
			"-I. -D_GNU_SOURCE -Werror -Wno-deprecated-declarations -ffunction-sections -Wl,--gc-sections -x c - -o"), []string{program})...)
		cc.Stdin = strings.NewReader(headerCheck)
		if out, err := cc.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		if err := exec.Command(program).Run(); err != nil {
			t.Errorf("SHMEM_TEAM_WORLD has another name: %v", err)
		}
	})
}

// The job's own collectives are tried on data that takes several rounds, and on none.
func collectives() []*measure.Benchmark {
	message := func(pe int) []byte { return bytes.Repeat([]byte{byte(pe), 1, 2, 3, 4, 5, 6}, pe*10_000) }
	return []*measure.Benchmark{{
		Declaration: bench.Declaration{
			Name: "collectives",
		},
		Join: func(s job.Site, _ []bench.Args) (job.Job, error) { return job.JoinSHMEM(s, 0, "") },
		Run: func(r *measure.Run) error {
			var wrong []string
			expect := func(what string, right bool) {
				if !right {
					wrong = append(wrong, what)
				}
			}
			for op, want := range []float64{job.Sum: 3, job.Min: 0, job.Max: 2} {
				values := slices.Repeat([]float64{float64(r.Rank)}, 9000)
				r.All.Reduce(values, job.Op(op))
				expect(fmt.Sprint("reduction ", op), slices.Min(values) == want && slices.Max(values) == want)
			}
			parts, err := r.All.Job.Gather(message(r.Rank))
			r.Must(err)
			expect("gather", r.Rank != 0 && parts == nil || slices.EqualFunc(parts, [][]byte{message(0), message(1), message(2)}, bytes.Equal))
			for _, pe := range []int{0, 2} {
				got, err := job.Broadcast(r.All.Job, map[int][]byte{0: message(pe)}[r.Rank])
				r.Must(err)
				expect("broadcast", bytes.Equal(got, message(pe)))
			}
			if wrong != nil {
				return fmt.Errorf("wrong: %v", wrong)
			}
			r.Emit(record.Result{Case: "all right", Valid: true})
			return nil
		},
	}}
}

func TestCollectives(t *testing.T) {
	eachLibrary(t, func(t *testing.T, _ []string, bin string) {
		cmd := exec.Command("timeout", "-k", "5", "120", bin+"/oshrun", "-np", "3", scripttest.Program(), "collectives", "--format", "json")
		cmd.Env = append(scripttest.Environment(t.TempDir()), "PATH="+bin+":"+os.Getenv("PATH"), "OSHRUN_LAUNCHER=mpirun.mpich", "FI_PROVIDER=tcp")
		if out, err := cmd.CombinedOutput(); err != nil || !bytes.Contains(out, []byte("all right")) {
			t.Fatalf("%v\n%s", err, out)
		}
	})
}
