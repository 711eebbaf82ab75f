package busy

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/prometheus/procfs"

	"gobench/internal/platform/machine"
)

// Each case lasts 100 ticks, of which the check has used 50 on CPU 0. CPU 2 is the other thread of that core.
func TestOtherWork(t *testing.T) {
	type process struct {
		command    string
		cpu, ticks int
	}
	for name, c := range map[string]struct {
		other          process
		hidden, stolen int
		alone          bool
		launch         string // of the other process, if it is not the check's
		want           string
	}{
		"idle":                   {},
		"on the same CPU":        {other: process{"stress", 0, 50}, want: "stress (pid 2) used 50% of a core"},
		"on the other thread":    {other: process{"stress", 2, 98}, want: "stress (pid 2) used 98% of a core"},
		"with a strange name":    {other: process{"a\x1b[2J", 0, 50}, want: `a\x1b[2J (pid 2) used 50% of a core`},
		"on another core":        {other: process{"stress", 1, 100}},
		"a light daemon":         {other: process{"slurmd", 0, 8}},
		"a rank of the job":      {other: process{"gobench check", 0, 50}},
		"a second lone check":    {other: process{"gobench check", 0, 50}, alone: true, want: "gobench (pid 2) used 50% of a core"},
		"a second launch":        {other: process{"gobench check", 0, 50}, launch: "b", want: "gobench (pid 2) used 50% of a core"},
		"another gobench":        {other: process{"gobench triad", 0, 50}, want: "gobench (pid 2) used 50% of a core"},
		"the job's packets":      {other: process{"ksoftirqd/0", 0, 30}},
		"hidden":                 {hidden: 50, want: "hidden or short-lived processes used 50% of a core"},
		"the accounts' rounding": {hidden: 5, stolen: 5},
		"stolen":                 {stolen: 30, want: "the hypervisor took 30% of a core"},
	} {
		dir := t.TempDir()
		put := func(name, text string) {
			path := filepath.Join(dir, name)
			if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(text), 0o644) != nil {
				t.Fatal("cannot write", path)
			}
		}
		write := func(elapsed int) {
			user := [3]int{c.hidden * elapsed}
			for i, p := range []process{{"gobench check", 0, 50}, c.other} {
				comm, _, _ := strings.Cut(p.command, " ")
				user[p.cpu] += p.ticks * elapsed
				put(fmt.Sprint(i+1, "/cmdline"), strings.ReplaceAll(p.command, " ", "\x00")+"\x00")
				put(fmt.Sprint(i+1, "/environ"), fmt.Sprintf("PMIX_RANK=%d\x00PMIX_NAMESPACE=%s\x00", i, []string{"a", cmp.Or(c.launch, "a")}[i]))
				put(fmt.Sprint(i+1, "/stat"), fmt.Sprintf("%d (%s) R%s %d%s %d%s\n", i+1, comm,
					strings.Repeat(" 0", 10), 1000+p.ticks*elapsed, strings.Repeat(" 0", 24), p.cpu, strings.Repeat(" 0", 13)))
			}
			var stat string
			for cpu, ticks := range user {
				stat += fmt.Sprintf("cpu%d %d 0 0 0 0 0 0 %d 0 0\n", cpu, 5000+ticks, c.stolen*elapsed)
			}
			put("stat", stat)
		}
		proc, err := procfs.NewFS(dir)
		if err != nil {
			t.Fatal(err)
		}
		w := watch{proc, machine.Read(fstest.MapFS{
			"sys/devices/system/cpu/online":                             {Data: []byte("0-2")},
			"sys/devices/system/cpu/cpu2/topology/thread_siblings_list": {Data: []byte("0,2")},
		}), []int{0}, 1, 2}
		if c.alone {
			w.ranks = 1
		}
		write(0)
		before := w.read()
		write(1)
		if got := w.compare(before, w.read(), 1); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
