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

// install makes a folder with these empty files, which can be executed.
func install(t *testing.T, files string) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for file := range strings.FieldsSeq(files) {
		path := filepath.Join(dir, file)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o777); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// search returns the library that is chosen in an environment, or "refused". In both, @ stands for dir.
func search(t *testing.T, dir, env string, files []string, command string) string {
	getenv := variables(strings.ReplaceAll(env, "@", dir))
	for _, name := range []string{"PATH", "LD_LIBRARY_PATH", "CRAY_LD_LIBRARY_PATH", "LOADEDMODULES"} {
		t.Setenv(name, getenv(name))
	}
	found, err := Launcher{program: getenv("launcher")}.Search(files, command)
	if err != nil {
		return "refused"
	}
	return strings.ReplaceAll(found[0].Name, dir, "@")
}

func TestLoadedModuleBeatsAStrayLibrary(t *testing.T) {
	dir := install(t, `openmpi/4.1.4/lib/libmpi.so.40 openmpi/4.1.4/lib/liboshmem.so a/4.1.4/lib/libmpi.so.40
		mpich/4.1/lib/libmpi.so.12 mpich/4.1.2/lib/libmpi.so.12 mvapich/4.1/lib/libmpi.so.12
		openmpi/4.1.5-GCC/lib/libmpi.so.40 openmpi/4.1.5-GCC/bin/mpirun openmpi/4.1.5-intel/lib/libmpi.so.40
		hpc_sdk/24.3/mpich/lib/libmpi.so.12 hpc_sdk/24.3/hpcx/ompi/lib/libmpi.so.40 pe/mvapich2/2.3.7/lib/libmpi.so.12
		spectrum_mpi/10.4/lib/libmpi.so mpt-2.25/lib/libmpi.so compilers/oneapi/mpi/2021.9/lib/libmpi.so.12`)
	for _, c := range []struct{ modules, folders, want string }{
		{"mpich/4.1", "openmpi/4.1.4 mpich/4.1", "mpich/4.1"},
		{"mpich/4.1", "a/4.1.4 mpich/4.1.2", "mpich/4.1.2"},
		{"mpich/4.1", "mvapich/4.1 mpich/4.1", "mpich/4.1"},
		{"mpich/4.1", "mpich/4.1.2 mpich/4.1", "mpich/4.1"},
		{"mpich/4.1", "openmpi/4.1.4", "refused"},
		{"mpich", "openmpi/4.1.4 mpich/4.1", "mpich/4.1"},
		{"mpich", "mpich/4.1.2 mpich/4.1", "refused"},
		{"mpich/4.1:openmpi/default", "mpich/4.1 openmpi/4.1.4", "openmpi/4.1.4"},
		{"OpenMPI/4.1.5-GCC", "openmpi/4.1.5-intel openmpi/4.1.5-GCC", "openmpi/4.1.5-GCC"},
		{"OpenMPI/4.1.5-intel", "openmpi/4.1.5-GCC openmpi/4.1.5-intel", "openmpi/4.1.5-intel"},
		{"OpenMPI/4.1.5", "openmpi/4.1.5-intel openmpi/4.1.5-GCC", "refused"},
		{"OpenMPI/4.1.5:hdf5/openmpi/1.14", "openmpi/4.1.4 openmpi/4.1.5-GCC", "openmpi/4.1.5-GCC"},
		{"nvhpc-mpich/24.3", "hpc_sdk/24.3/hpcx/ompi hpc_sdk/24.3/mpich", "hpc_sdk/24.3/mpich"},
		{"nvhpc-hpcx/24.3", "openmpi/4.1.4 hpc_sdk/24.3/hpcx/ompi", "hpc_sdk/24.3/hpcx/ompi"},
		{"cray-mvapich2/2.3.7", "mpich/4.1 pe/mvapich2/2.3.7", "pe/mvapich2/2.3.7"},
		{"spectrum-mpi/10.4", "openmpi/4.1.4 spectrum_mpi/10.4", "spectrum_mpi/10.4"},
		{"spectrum-mpi/10.4", "a/4.1.4", "refused"},
		{"mpt/2.25", "mpich/4.1 mpt-2.25", "mpt-2.25"},
		{"mpi/2021.9", "openmpi/4.1.4 compilers/oneapi/mpi/2021.9", "compilers/oneapi/mpi/2021.9"},
		{"mptools/2.25:hdf5-mpich/4.1", "openmpi/4.1.4 mpich/4.1", "openmpi/4.1.4"},
	} {
		folders := "@/" + strings.ReplaceAll(c.folders, " ", "/lib:@/") + "/lib"
		got := search(t, dir, "LOADEDMODULES="+c.modules+" LD_LIBRARY_PATH="+folders, []string{"libmpi.so.40", "libmpi.so.12", "libmpi.so"}, "mpirun")
		got, _, _ = strings.Cut(strings.TrimPrefix(got, "@/"), "/lib/")
		if got != c.want {
			t.Errorf("%s with %s: found %s, want %s", c.modules, c.folders, got, c.want)
		}
	}
	if got := search(t, dir, "LOADEDMODULES=mpich/4.1 LD_LIBRARY_PATH=@/openmpi/4.1.4/lib", []string{"liboshmem.so"}, "oshrun"); got == "refused" {
		t.Error("a module without OpenSHMEM stopped the search for it")
	}
}

func TestSearchOrder(t *testing.T) {
	dir := install(t, `launcher/lib/release/libx.so.1 listed/libx.so.1 cray/libx_gnu_123.so.1 path/lib64/libx.so.1
		path/bin/mpirun path/lib/debug/libx.so.1 ompi-4.1.5-ab/lib/libx.so.1 ompi-4.1.5-ab/bin/mpirun ompi-4.10/lib/libx.so.1`)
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
		if got := search(t, dir, env, files, "mpirun"); got != want {
			t.Errorf("%s: found %s, want %s", env, got, want)
		}
	}
	if got := Named(dir+"/path", files); got != dir+"/path/lib64/libx.so.1" {
		t.Errorf("a prefix resolves to %s", got)
	}
}
