// Package manual tests README.md and the pages under docs: it runs their examples, and follows their
// links. docs/testing.md says how to write an example.
package manual

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"

	"gobench/internal/benchmarks"
	"gobench/internal/measure"
	"gobench/internal/testkit/scripttest"
)

// stoodInFor are the programs that testdata/manual/standin takes the place of.
var stoodInFor = []string{"mpirun", "mpirun.openmpi", "mpirun.mpich", "oshrun", "srun", "salloc", "sbatch", "module", "likwid-perfctr", "make", "go"}

// sandbox is the folder where the examples of one page run in turn. It looks like a checkout after a build.
type sandbox struct {
	dir string
	env []string
}

func newSandbox(t *testing.T, env ...string) sandbox {
	t.Helper()
	dir, standins := t.TempDir(), t.TempDir()
	err := errors.Join(os.Symlink(scripttest.Program(), filepath.Join(dir, "gobench")),
		os.Symlink(filepath.Join(scripttest.Root(), "scripts"), filepath.Join(dir, "scripts")))
	for _, name := range stoodInFor {
		err = errors.Join(err, os.Symlink(filepath.Join(scripttest.Root(), "testdata/manual/standin"), filepath.Join(standins, name)))
	}
	if err != nil {
		t.Fatal(err)
	}
	path := strings.Join([]string{standins, filepath.Dir(scripttest.Program()), os.Getenv("PATH")}, ":")
	return sandbox{dir, slices.Concat(scripttest.Environment(dir), env, []string{"PATH=" + path, "REAL_PATH=" + os.Getenv("PATH")})}
}

// execute returns a command's stdout, and logs what the stand-ins say that they did.
func (s sandbox) execute(t *testing.T, command ...string) (string, error) {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr, cmd.WaitDelay = s.dir, s.env, &stderr, 5*time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%w\n%s%.2000s", err, &stderr, out)
	}
	for line := range strings.Lines(stderr.String()) {
		if strings.HasPrefix(line, "stand-in: ") {
			t.Log(strings.TrimSpace(line))
		}
	}
	return string(out), nil
}

// strict ends a script at its first failure. Exit code 4 is none: it judges the machine, not the example.
const strict = `set -uo pipefail; trap 'code=$?; ((code == 4)) || { echo "line $LINENO: $BASH_COMMAND" >&2; exit $code; }' ERR`

// split returns a block's commands, each on the line that it has there, and the output that it shows.
func (b block) split() (script, shown string) {
	if b.language == "sh" {
		return b.text, ""
	}
	for line := range strings.Lines(b.text) {
		if command, typed := strings.CutPrefix(line, "$ "); typed || strings.HasSuffix(script, "\\\n") {
			script += command
		} else {
			script, shown = script+"\n", shown+line
		}
	}
	return script, shown
}

// try does with a block of a page what its markup asks for.
func (s sandbox) try(t *testing.T, p *page, b block) error {
	script, shown := b.split()
	switch {
	case b.excuse != "":
		var faults error
		for line := range strings.Lines(strings.ReplaceAll(script, "\\\n", "")) {
			faults = errors.Join(faults, s.plan(t, line))
		}
		return faults
	case b.file != "":
		return s.write(p, b)
	case b.language == "go":
		example, err := os.ReadFile(filepath.Join(scripttest.Root(), "internal", "measure", "example_test.go"))
		if err == nil && !strings.HasSuffix(string(example), "\n)\n\n"+b.text) {
			err = errors.New("this is not the code of internal/measure/example_test.go")
		}
		return err
	case b.language != "sh" && b.language != "console":
		return errors.New(`a block is sh or console, has a title="FILE", or follows <!-- not run: REASON -->`)
	}
	// The shell overlooks a failure before &&.
	script = strict + strings.Repeat("\n", b.line) + strings.ReplaceAll(script, " && ", "; ") + "\nexit 0"
	output, err := s.execute(t, "bash", "-c", script)
	if err == nil && b.language == "console" {
		err = sameShape(shown, output)
	}
	return err
}

func (s sandbox) write(p *page, b block) error {
	// A kernel is named without its suffix, and a trace without its step.
	stem := regexp.MustCompile(`(_\d+)?\.\w+$`).ReplaceAllString(b.file, "")
	if !slices.ContainsFunc(p.blocks, func(later block) bool {
		return later.line > b.line && later.file == "" && later.excuse == "" && strings.Contains(later.text, stem)
	}) {
		return fmt.Errorf("no example uses %s", b.file)
	}
	path := filepath.Join(s.dir, b.file)
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(b.text), 0o666))
}

var (
	comment     = regexp.MustCompile(`(^|\s)#.*`)
	gobenchCall = regexp.MustCompile(`(?:^|[\s/])gobench (-*[a-z][^|;&<>\n]*)`)
	// A span with a placeholder in capitals is no whole command.
	commandSpan = regexp.MustCompile(`^(gobench|mpirun|oshrun|srun) `)
	placeholder = regexp.MustCompile(`[ /][A-Z]+( |\.\.\.|$)|…`)
)

// plan has gobench read its part of a command line, without running it.
func (s sandbox) plan(t *testing.T, line string) error {
	call := gobenchCall.FindStringSubmatch(comment.ReplaceAllString(line, ""))
	if call == nil {
		return nil
	}
	args, err := shellquote.Split(call[1])
	if err != nil {
		return err
	}
	planned := len(args) > 1 && (measure.NewList(benchmarks.All()).Find(args[0]) != nil || strings.HasPrefix(args[0], "-"))
	switch {
	case len(args) > 1 && args[0] == "run":
		planned, args = true, append(args, "--dry-run")
	case !planned:
		args = append(args, "--help")
	}
	s.env = append(slices.Clip(s.env), planOnly+"=1")
	out, err := s.execute(t, append([]string{scripttest.Program()}, args...)...)
	if err == nil && !planned && !strings.HasPrefix(args[0], "-") && strings.Contains(out, "Start here:") {
		err = errors.New("there is no such command")
	}
	if err != nil {
		return fmt.Errorf("gobench %s: %w", call[1], err)
	}
	return nil
}

func (s sandbox) planSpans(t *testing.T, p *page) (faults error) {
	for _, span := range slices.Compact(slices.Sorted(slices.Values(p.spans))) {
		if span = strings.ReplaceAll(span, "\n", " "); commandSpan.MatchString(span) && !placeholder.MatchString(span) {
			faults = errors.Join(faults, s.plan(t, span))
		}
	}
	return faults
}

func TestExamples(t *testing.T) {
	scripttest.Need(t, "mpirun.openmpi")
	driver := "GOBENCH_CUDA_LIB=" + filepath.Join(scripttest.CUDADriver(t), "libcuda.so.1")
	for _, p := range pages(t) {
		name := filepath.Base(p.path)
		if filepath.Base(filepath.Dir(p.path)) == "guides" {
			name = "guide-" + name // a slash would start another level of tests
		}
		t.Run(name, func(t *testing.T) {
			for _, program := range []string{"mpirun.mpich", "oshrun", "jq", "make"} {
				if slices.ContainsFunc(p.blocks, func(b block) bool { return strings.Contains(b.text, program+" ") }) {
					scripttest.Need(t, program)
				}
			}
			// The stand-in GPU is slow, and a check would measure it.
			env := []string{"CUDA_VISIBLE_DEVICES="}
			if slices.ContainsFunc(p.blocks, func(b block) bool { return b.excuse == "" && strings.Contains(b.text, "cuda") }) {
				env = []string{driver}
			}
			if slices.ContainsFunc(p.blocks, func(b block) bool { return b.file != "" && strings.Contains(b.text, "link_") }) {
				if out, err := exec.Command("unshare", "--map-root-user", "--uts", "hostname", "node1").CombinedOutput(); err != nil {
					t.Skipf("a contract for links needs two hosts, and ranks cannot have names of their own: %v %s", err, out)
				}
				env = append(env, "NAME_HOSTS=1")
			}
			s := newSandbox(t, env...)
			for _, b := range p.blocks {
				t.Run("line"+strconv.Itoa(b.line), func(t *testing.T) {
					if err := s.try(t, p, b); err != nil {
						t.Fatal(err)
					}
					if b.excuse != "" {
						t.Skip("gobench's command lines were planned, but not run: " + b.excuse)
					}
				})
			}
			if err := s.planSpans(t, p); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestWrongPagesFail(t *testing.T) {
	scripttest.Need(t, "mpirun.openmpi", "make")
	for _, c := range []struct{ page, want string }{
		{"~~~sh\ngobench version\ngobench triad --ntests 2\ngobench version\n~~~", "line 3: gobench triad --ntests 2"},
		{"~~~sh\ngobench triad --twarm 1e12\n~~~", "too large"}, // as written, not as reduced
		{"~~~sh\nmpirun -np 56 gobench stream\n~~~", "measures one process"},
		{"~~~sh\nmpirun --bind-too core gobench stream_mpi\n~~~", "bind-too"},
		{"~~~sh\ngobench lisst | cat\n~~~", "unknown benchmark"},
		{"~~~sh\ngobench lisst && true\n~~~", "unknown benchmark"},
		{"~~~sh\nmake everything\n~~~", "everything"},
		{"~~~sh\ngo build -tags site_none\n~~~", "no file has the tag"},
		{"~~~console\n$ gobench triad\n…\nCheck failed\n~~~", `lacks a line like "Check failed"`},
		{"~~~console\n$ gobench triad\ntriad on 7 rank of 7 thread, …\n~~~", "goes on beyond"},
		{"~~~json title=\"p.json\"\n[{\"pattern\": \"UNI\"}]\n~~~\n~~~sh\ngobench spatter -f p.json\n~~~", `"UNI"`},
		{"~~~json title=\"p.json\"\n[]\n~~~", "no example uses p.json"},
		{"~~~\ngobench version\n~~~", "a block is sh or console"},
		{"    gobench version", "a block is sh or console"},
		{"<!-- not run: no fabric -->\n~~~sh\nsrun gobench barrier --runtime gaspi \\\n  --mtu 5000\n~~~", "5000"},
		{"<!-- not run: no fabric -->\n~~~sh\ngobench run -k triad --kargs tests=2\n~~~", `no parameter "tests"`},
		{"Type `gobench db list --newst 3`.", "unknown flag"},
		{"Type `gobench lisst`.", "no such command"},
		{"See [there](gone.md).", "gone.md"},
		{"# The `real` one\n[Here](#the-real-one) and [there](page.md#the-other-one).", "the link to page.md#the-other-one"},
	} {
		s := newSandbox(t)
		path := filepath.Join(s.dir, "page.md")
		if err := os.WriteFile(path, []byte(c.page+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
		p, err := readPage(path)
		if err != nil {
			t.Fatal(err)
		}
		err = errors.Join(p.checkLinks(), s.planSpans(t, p))
		for _, b := range p.blocks {
			err = errors.Join(err, s.try(t, p, b))
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s\ngives %v, want %q", c.page, err, c.want)
		}
	}
}
