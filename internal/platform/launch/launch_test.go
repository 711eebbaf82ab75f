package launch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// variables is a getenv for NAME=value pairs.
func variables(pairs string) func(string) string {
	env := map[string]string{}
	for pair := range strings.FieldsSeq(pairs) {
		name, value, _ := strings.Cut(pair, "=")
		env[name] = value
	}
	return func(name string) string { return env[name] }
}

func TestFromEnvironment(t *testing.T) {
	const step = "SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=3 SLURM_LOCALID=1 "
	none := Launcher{LocalRank: -1}
	for _, c := range []struct {
		env      string
		terminal bool
		want     Launcher
	}{
		{"", false, none},
		{"SLURM_NTASKS=56 SLURM_PROCID=0", false, none},
		{step, false, Launcher{Kind: Slurm, Rank: 3, Size: 4, LocalRank: 1}},
		{step + "PMI_SIZE=4 PMI_RANK=3", false, Launcher{Kind: Slurm, Rank: 3, Size: 4, LocalRank: 1}},
		{step + "PMIX_RANK=3", false, Launcher{Kind: Slurm, Rank: 3, Size: 4, LocalRank: 1, PMIx: true}},
		{step + "SLURM_PTY_PORT=4000", true, none},
		{step + "SLURM_PTY_PORT=4000", false, Launcher{Kind: Slurm, Rank: 3, Size: 4, LocalRank: 1}},
		{step + "OMPI_COMM_WORLD_SIZE=8 OMPI_COMM_WORLD_RANK=7", false, Launcher{Kind: OpenMPI, Rank: 7, Size: 8, LocalRank: -1}},
		{step + "PMI_SIZE=8 PMI_RANK=7 MPI_LOCALRANKID=2", false, Launcher{Kind: Hydra, Rank: 7, Size: 8, LocalRank: 2}},
		{step + "GASPI_NRANKS=4 GASPI_RANK=3 GASPI_SOCKET=1", false, Launcher{Kind: GASPI, Rank: 3, Size: 4, LocalRank: 1}},
		{"PMIX_RANK=5", false, Launcher{Kind: other, Rank: 5, LocalRank: -1, PMIx: true}},
	} {
		if got := fromEnvironment(variables(c.env), c.terminal); got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.env, got, c.want)
		}
	}
}

func TestLocalSize(t *testing.T) {
	const step = "SLURM_STEP_NUM_TASKS=11 SLURM_PROCID=0 SLURM_STEP_TASKS_PER_NODE=4(x2),3 "
	for env, want := range map[string]int{
		"":                      1,
		step + "SLURM_NODEID=1": 4,
		step + "SLURM_NODEID=2": 3,
		step + "OMPI_COMM_WORLD_SIZE=16 OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_LOCAL_SIZE=8": 8,
		step + "MPI_LOCALRANKID=0 PMI_RANK=0 MPI_LOCALNRANKS=7":                              7,
		step + "FLUX_JOB_SIZE=13 FLUX_JOB_NNODES=2 FLUX_TASK_RANK=0 FLUX_TASK_LOCAL_ID=0":    6,
		"FLUX_JOB_SIZE=13 FLUX_JOB_NNODES=2 FLUX_TASK_RANK=6 FLUX_TASK_LOCAL_ID=6":           7,
		"PALS_RANKID=0 PALS_LOCAL_RANKID=0 PALS_LOCAL_SIZE=12":                               12,
		"PALS_RANKID=0 PMI_RANK=0 PMI_SIZE=24 PALS_LOCAL_SIZE=12":                            12,
		"PALS_RANKID=17 PMI_RANK=17 PMI_SIZE=24 PALS_LOCAL_RANKID=5":                         6,
		"MV2_COMM_WORLD_SIZE=8 MV2_COMM_WORLD_RANK=0 MV2_COMM_WORLD_LOCAL_SIZE=2":            2,
	} {
		if got := fromEnvironment(variables(env), false).LocalSize(variables(env)); got != want {
			t.Errorf("%s: got %d, want %d", env, got, want)
		}
	}
}

func TestSearchOrder(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for file := range strings.FieldsSeq(`launcher/lib/release/libx.so.1 listed/libx.so.1 cray/libx_gnu_123.so.1 path/lib64/libx.so.1
		path/bin/xrun path/lib/debug/libx.so.1 ompi-4.1.5-ab/lib/libx.so.1 ompi-4.1.5-ab/bin/xrun ompi-4.10/lib/libx.so.1`) {
		path := filepath.Join(dir, file)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o777); err != nil {
			t.Fatal(err)
		}
	}
	files := []string{"libx_gnu*.so.1", "libx.so.2", "libx.so.1"}
	const stray, modules = "LD_LIBRARY_PATH=:/nowhere:@/listed ", "@/ompi-4.1.5-ab/lib/libx.so.1"
	for env, want := range map[string]string{
		stray + "PATH=@/path/bin launcher=@/launcher/bin/hydra_pmi_proxy": "@/launcher/lib/release/libx.so.1",
		stray + "PATH=@/path/bin":             "@/listed/libx.so.1",
		"PATH=@/path/bin":                     "@/path/lib64/libx.so.1",
		"":                                    "libx.so.2",
		stray + "CRAY_LD_LIBRARY_PATH=@/cray": "@/cray/libx_gnu_123.so.1",
		// A module's library beats a stray one in either variable.
		stray + "LOADEDMODULES=gcc/12.2:openmpi/4.1.5-gcc-12.2 PATH=@/ompi-4.1.5-ab/bin":                     modules,
		stray + "LOADEDMODULES=mpi/OpenMPI/4.1.5 PATH=@/path/bin:@/ompi-4.1.5-ab/bin":                        modules,
		"LOADEDMODULES=openmpi/4.1 LD_LIBRARY_PATH=@/ompi-4.10/lib:@/ompi-4.1.5-ab/lib PATH=@/path/bin":      modules,
		"LOADEDMODULES=cray-mpich/8.1.28:openmpi/4.1.5 CRAY_LD_LIBRARY_PATH=@/cray PATH=@/ompi-4.1.5-ab/bin": modules,
		stray + "LOADEDMODULES=mpi4py/4.1.5:compiler/4.1.5:hdf5-mpi/4.1.5 PATH=@/ompi-4.1.5-ab/bin":          "@/listed/libx.so.1",
		// No folder bears the module's version.
		stray + "LOADEDMODULES=openmpi/default PATH=@/path/bin":                       "refused",
		stray + "LOADEDMODULES=openmpi/default":                                       "@/listed/libx.so.1",
		"LOADEDMODULES=impi/default LD_LIBRARY_PATH=@/path/lib/debug PATH=@/path/bin": "@/path/lib/debug/libx.so.1",
	} {
		getenv := variables(strings.ReplaceAll(env, "@", dir))
		for _, name := range []string{"PATH", "LD_LIBRARY_PATH", "CRAY_LD_LIBRARY_PATH", "LOADEDMODULES"} {
			t.Setenv(name, getenv(name))
		}
		got := "refused"
		if found, err := (Launcher{program: getenv("launcher")}).Search(files, "xrun"); err == nil {
			got = strings.ReplaceAll(found[0].Name, dir, "@")
		}
		if got != want {
			t.Errorf("%s: found %s, want %s", env, got, want)
		}
	}
	if got := Named(dir+"/path", files); got != dir+"/path/lib64/libx.so.1" {
		t.Errorf("a prefix resolves to %s", got)
	}
}
