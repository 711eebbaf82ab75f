package noise

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// thread is one of a made-up /proc. It runs for that share of the time.
type thread struct {
	pid, tid   int
	name, cpus string
	cpu        int
	share      float64
}

// accountsAfter reads a made-up /proc of CPUs 0, 2 and 3, as it is after some seconds.
func accountsAfter(t *testing.T, seconds int, threads []thread) accounts {
	dir := t.TempDir()
	put := func(name, format string, args ...any) {
		path := filepath.Join(dir, name)
		_ = os.MkdirAll(filepath.Dir(path), 0o777)
		if err := os.WriteFile(path, fmt.Appendf(nil, format, args...), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	put("interrupts", `           CPU0       CPU2       CPU3
  58:          7   %d          0  IR-PCI-MSI 524289-edge      mlx5_comp0@pci:0000:01:00.0
 LOC:   %d   %[2]d   %[2]d   Local timer interrupts
 ERR:          0
`, 3000*seconds, 250*seconds)
	put("stat", "cpu0 1 0 1 1 0 0 0 0 0 0\ncpu2 1 0 1 1 0 0 0 0 0 0\ncpu3 1 0 1 1 0 0 0 %d 0 0\n", 4*seconds)
	for _, th := range threads {
		command := th.name
		if th.name == "rank" {
			command = strings.Join(os.Args, "\x00")
		}
		put(fmt.Sprint(th.pid, "/cmdline"), "%s\x00", command)
		put(fmt.Sprint(th.pid, "/comm"), "%s\n", th.name)
		task := fmt.Sprintf("%d/task/%d/", th.pid, th.tid)
		put(task+"schedstat", "%.0f 0 0\n", 1e9*th.share*float64(seconds))
		put(task+"stat", "%d (%s) S%s %d%s\n", th.tid, th.name, strings.Repeat(" 0", 35), th.cpu, strings.Repeat(" 0", 13))
		put(task+"status", "Cpus_allowed_list:\t%s\n", th.cpus)
	}
	a := readAccounts(dir)
	a.at = time.Unix(int64(seconds), 0)
	return a
}

func TestCauses(t *testing.T) {
	rank := thread{10, 10, "rank", "2", 2, 0.9}
	waiting := Core{CPU: 2, Lost: 0.1, Waited: 0.09}
	for _, c := range []struct {
		core    Core
		threads []thread
		want    Cause
	}{
		{waiting, []thread{rank, {20, 20, "agent", "2", 2, 0.02}, {20, 21, "agent", "2", 2, 0.025}, {30, 30, "hog", "0", 0, 1}, {40, 40, "sshd", "0-3", 2, 0.03}},
			Cause{Process, "agent (pid 20), which ran for 4.5% of the time"}},
		{waiting, []thread{rank, {20, 20, "a\x1bb", "0-3", 0, 0.09}}, Cause{Process, "probably a b (pid 20)"}},
		{waiting, []thread{rank, {20, 20, "hog", "0-3", 2, 0.9}}, Cause{Process, "probably hog (pid 20)"}},
		{waiting, []thread{rank, {20, 20, "bound", "0", 0, 0.5}, {30, 30, "unwatched", "0-3", 3, 0.5}}, Cause{Process, "hidden or short-lived processes"}},
		{waiting, []thread{rank, {20, 20, "small", "2", 2, 0.001}}, Cause{Process, "several small, hidden or short-lived processes"}},
		{Core{CPU: 3, Lost: 0.1}, nil, Cause{Hypervisor, "the hypervisor"}},
		{Core{CPU: 2, Lost: 0.002, Period: 0.004, Bulk: 200}, nil, Cause{Interrupt, "interrupt LOC (Local timer interrupts), 250 a second"}},
		{Core{CPU: 2, Lost: 0.03, Bulk: 2500}, nil, Cause{Interrupt, "interrupt 58 (mlx5_comp0@pci:0000:01:00.0), 3000 a second"}},
		// A few long gaps are not the timer's, though it is the only interrupt.
		{Core{CPU: 0, Lost: 0.03, Period: 0.125, Bulk: 8}, nil, Cause{Unknown, "not shown by /proc, as with firmware or a hypervisor"}},
		{Core{CPU: 0, Lost: 0.03, Bulk: 2}, nil, Cause{Unknown, "not shown by /proc, as with firmware or a hypervisor"}},
	} {
		c.core.Seconds, c.core.Count = 2, 1000
		cores := []Core{c.core, {CPU: 0, Seconds: 2}}
		explain(cores, accountsAfter(t, 102, c.threads).since(accountsAfter(t, 100, c.threads)))
		if cores[0].Cause != c.want || cores[1].Cause != (Cause{}) {
			t.Errorf("%v and %v, want %v", cores[0].Cause, cores[1].Cause, c.want)
		}
	}
}

func TestWithoutProc(t *testing.T) {
	none := readAccounts(filepath.Join(t.TempDir(), "missing"))
	cores := []Core{{Seconds: 1, Lost: 0.1, Count: 3}}
	if explain(cores, none.since(none)); cores[0].Cause.Kind != Unknown {
		t.Error(cores[0].Cause)
	}
}

func TestInterruptsOfArm(t *testing.T) {
	got := parseInterrupts("       CPU0  CPU1\n 11:  5  6  GICv3  30 Level  arch_timer\nIPI0:  0  9  Rescheduling interrupts\nErr:  0\n")
	if want := "map[{11 (arch_timer) 0}:5 {11 (arch_timer) 1}:6 {IPI0 (Rescheduling interrupts) 1}:9]"; fmt.Sprint(got) != want {
		t.Errorf("%v, want %s", got, want)
	}
}
