package cli

import (
	"debug/buildinfo"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"gobench/internal/bench"
	"gobench/internal/platform/launch"
	"gobench/internal/results/compare"
	"gobench/internal/results/record"
	"gobench/internal/run/harness"
	"gobench/internal/run/sweep"
)

var (
	notInALine = []string{"run", "r", "suite", "ab", "compare", "db", "doctor"}
	assignment = regexp.MustCompile(`^[A-Za-z_]\w*=`)
	// forShell matches a word that only a shell would make sense of.
	forShell = regexp.MustCompile("^([|&;]+|[0-9&]?[<>].*|.*;)$|^(\\w+=)?~/|\\$[\\w({]|`")
)

// parseLine checks one line of `ab` as its launch would, and returns the launch and the line's words.
func (in *invocation) parseLine(line, workspace string) (l harness.Launch, words []string, err error) {
	words, err = shellquote.Split(line)
	if err != nil {
		return l, nil, err
	}
	if i := slices.IndexFunc(words, forShell.MatchString); i >= 0 {
		return l, nil, fmt.Errorf("no shell runs a line, so %q would be taken as it stands; in double quotes, your own shell puts in $NAME", record.HideCommand(words)[i])
	}
	for l.Command = words; len(l.Command) > 0 && assignment.MatchString(l.Command[0]); l.Command = l.Command[1:] {
		name, value, _ := strings.Cut(l.Command[0], "=")
		l.Env = append(l.Env, bench.Setting{Name: name, Text: value})
		if name == "PATH" { // a shell would look for the program there
			return l, nil, errors.New("write env PATH=… in front of the launcher, or give the launcher's whole path")
		}
	}
	at := slices.IndexFunc(l.Command, isGobench)
	if at < 0 {
		return l, nil, fmt.Errorf("%q is no launch of gobench, such as 'mpirun -np 2 gobench mpi_latency'", showLine(words))
	}
	if _, err := exec.LookPath(l.Command[0]); err != nil {
		return l, nil, err
	}
	l.Plan, err = in.planLine(l.Command[at:], workspace)
	return l, words, err
}

// isGobench reports whether a word starts gobench, under any name. One that is not here may be on other nodes.
func isGobench(word string) bool {
	if path, err := exec.LookPath(word); err == nil {
		info, err := buildinfo.ReadFile(path)
		if err == nil && info.Main.Path == "gobench" {
			return true
		}
	} else if info, err := os.Stat(word); err == nil && info.IsDir() && word != "gobench" {
		return false
	}
	return filepath.Base(word) == "gobench" && !strings.Contains(word, "=")
}

func (in *invocation) planLine(argv []string, workspace string) (plan harness.Plan, err error) {
	args, err := rewrite(argv, in.benchmarks)
	if err != nil {
		return plan, err
	}
	if len(args) == 0 || slices.Contains(notInALine, args[0]) {
		return plan, errors.New("a line must name one benchmark after gobench; see gobench list")
	}
	if whole := in.qualify(args[0], workspace); whole != args[0] { // which only run --kernel takes
		return plan, fmt.Errorf("write %s for your kernel", whole)
	}
	b, err := in.findBenchmark(args[0], workspace)
	if err != nil {
		return plan, err
	}
	cmd, q := in.benchmarkCommand(b, true)
	if err := cmd.ParseFlags(args[1:]); err != nil {
		return plan, fmt.Errorf("%w; see gobench %s --help", err, b.Name)
	}
	for _, flag := range []string{"output", "label"} {
		if cmd.Flags().Changed(flag) {
			return plan, fmt.Errorf("the launches make one record and one output, so give --%s to ab itself", flag)
		}
	}
	if err := q.readWords(cmd.Flags().Args()); err != nil {
		return plan, err
	}
	return planOf(b, q.Spec)
}

// abLines returns the lines for `ab` that repeat the last launch of each side, or nil if a side is no such line.
func abLines(a, b []*record.Record) (lines []string) {
	sides := [2]*record.Record{a[len(a)-1], b[len(b)-1]}
	for i, r := range sides {
		parts := r.Launches()
		last := parts[len(parts)-1]
		if r.Suite != nil || len(last.Command) == 0 || !slices.Equal(parts[0].Command, last.Command) ||
			len(r.Parts) == 0 && len(r.Command) > 1 && slices.Contains(notInALine, r.Command[1]) {
			return nil
		}
		var words []string
		own, other := compare.Variables(r), compare.Variables(sides[1-i])
		for _, name := range slices.Sorted(maps.Keys(own)) {
			if own[name] != other[name] && !slices.Contains(last.Command, name+"="+own[name]) {
				words = append(words, name+"="+own[name])
			}
		}
		if len(r.Parts) == 0 {
			words = append(words, launcherWords(r)...)
		}
		lines = append(lines, showLine(append(words, withChosenValues(withoutBookkeeping(last.Command), r)...)))
	}
	return lines
}

// withChosenValues turns each axis of which a selection has left one value into a plain setting.
func withChosenValues(command []string, r *record.Record) (words []string) {
	for _, word := range command {
		if dim, attached := strings.CutPrefix(word, "--kargs-dim="); attached {
			words, word = append(words, "--kargs-dim"), dim
		}
		if n := len(words); n > 0 && words[n-1] == "--kargs-dim" && len(r.Results) > 0 {
			name, _, _ := strings.Cut(word, "=")
			name = strings.ReplaceAll(strings.TrimSpace(name), "-", "_")
			value, known := r.Results[0].Params[name]
			if known && !slices.ContainsFunc(r.Results, func(res record.Result) bool { return res.Params[name] != value }) {
				words[n-1], word = "--kargs", name+"="+sweep.Quote(value.String())
			}
		}
		words = append(words, word)
	}
	return words
}

// launcherWords guesses the launcher's command, of which a record knows only the kind. Debian names each library's.
func launcherWords(r *record.Record) []string {
	l := r.Launch
	if l.Launcher == "" {
		return nil
	}
	program := "mpirun"
	debian := map[launch.Kind]string{launch.OpenMPI: "mpirun.openmpi", launch.Hydra: "mpirun.mpich"}[launch.Kind(l.Launcher)]
	if _, err := exec.LookPath(debian); err == nil {
		program = debian
	}
	if l.Launcher == string(launch.Slurm) {
		program = "srun"
	} else if l.Runtime == "shmem" {
		program = "oshrun"
	}
	words := []string{program, "-n", fmt.Sprint(l.Ranks)}
	if nodes := len(record.Hosts(r.Nodes)); program == "srun" && nodes > 0 {
		words = append(words, "-N", fmt.Sprint(nodes))
	}
	return words
}

// withoutBookkeeping leaves out the flags that say where the results of a launch go.
func withoutBookkeeping(command []string) (words []string) {
	for i := 0; i < len(command); i++ {
		flag, _, attached := strings.Cut(command[i], "=")
		if !slices.Contains([]string{"--label", "--output", "--format", "--relay"}, flag) {
			words = append(words, command[i])
		} else if !attached {
			i++
		}
	}
	return words
}
