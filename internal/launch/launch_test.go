package launch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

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
		env := map[string]string{}
		for pair := range strings.FieldsSeq(c.env) {
			name, value, _ := strings.Cut(pair, "=")
			env[name] = value
		}
		if got := fromEnvironment(func(name string) string { return env[name] }, c.terminal); got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.env, got, c.want)
		}
	}
}

func TestSearchOrder(t *testing.T) {
	dir := t.TempDir()
	for _, file := range []string{"launcher/lib/release/libx.so.1", "module/libx.so.1", "path/lib64/libx.so.1", "path/bin/xrun"} {
		path := filepath.Join(dir, file)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o777); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("LD_LIBRARY_PATH", ":/nowhere:"+dir+"/module")
	t.Setenv("PATH", dir+"/path/bin")
	files := []string{"libx.so.2", "libx.so.1"}
	l := Launcher{program: dir + "/launcher/bin/hydra_pmi_proxy"}
	expect := func(want string) {
		t.Helper()
		if got := strings.TrimPrefix(l.Search(files, "xrun")[0].Name, dir); got != want {
			t.Errorf("found %s, want %s", got, want)
		}
	}
	expect("/launcher/lib/release/libx.so.1")
	l.program = ""
	expect("/module/libx.so.1")
	t.Setenv("LD_LIBRARY_PATH", "")
	expect("/path/lib64/libx.so.1")
	t.Setenv("PATH", "")
	expect("libx.so.2")
	if got := Named(dir+"/path", files); got != dir+"/path/lib64/libx.so.1" {
		t.Errorf("a prefix resolves to %s", got)
	}
}
