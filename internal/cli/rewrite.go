package cli

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/measure"
)

// rewrite turns the spellings of other tools into one that pflag reads: a link named after a benchmark,
// shmembench's --bench NAME, TPBench's -og, and optional values attached to short flags. It drops the program's name.
func rewrite(argv []string, all measure.List) ([]string, error) {
	args := slices.Clone(argv[1:])
	// A shell asks for completions with the words typed so far behind a command of cobra's.
	if len(args) > 2 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) && args[1] == "--bench" {
		return slices.Delete(args, 1, 2), nil
	}
	switch name := filepath.Base(argv[0]); {
	case all.Find(name) != nil:
		args = slices.Insert(args, 0, name)
	case strings.EqualFold(name, imb):
		return nil, fault.Usagef(imbAdvice)
	case isUnknownLink(name, args):
		return nil, fault.Usagef("started as %q, which is not one of gobench's benchmarks; see gobench list", name)
	}
	if len(args) > 0 && strings.HasPrefix(args[0], "-") {
		at := slices.IndexFunc(args, func(arg string) bool { return arg == "--bench" || strings.HasPrefix(arg, "--bench=") })
		// db has a --bench of its own.
		if at >= 0 && !slices.Contains(args[:at], "db") && !slices.Contains(args[:at], "database") {
			name, attached := strings.CutPrefix(args[at], "--bench=")
			args = slices.Delete(args, at, at+1)
			if !attached {
				if at == len(args) || strings.HasPrefix(args[at], "-") {
					return nil, fault.Usagef("--bench needs the name of a benchmark; see gobench list")
				}
				name = args[at]
				args = slices.Delete(args, at, at+1)
			}
			args = slices.Insert(args, 0, name)
		}
	}
	if at := slices.IndexFunc(args, func(arg string) bool { return arg == "run" || arg == "r" }); at >= 0 {
		for i := at + 1; i < len(args); i++ {
			if args[i] == "-og" && args[i-1] != "--wrapper-args" {
				args[i] = "--override-global"
			}
		}
	}
	if len(args) > 0 {
		if b := all.Find(args[0]); b != nil {
			attachValues(b, args[1:])
		}
	}
	return args, nil
}

const (
	imb       = "IMB-MPI1"
	imbAdvice = imb + " is Intel's program, and gobench does not take its arguments; use mpi_latency for PingPong, mpi_bw for Uniband, " +
		"mpi_bibw for Biband, and mpi_allreduce and the like for the collectives; the manual's migrating.md has the table"
)

// osuPrefix begins the names of OSU's programs.
const osuPrefix = "osu_"

// isUnknownLink reports whether a program name that is no benchmark was meant as one. Otherwise it is
// gobench under another name, such as gobench-1.2 or gb, and the arguments say what to run.
func isUnknownLink(name string, args []string) bool {
	if strings.Contains(strings.ToLower(name), "gobench") {
		return false
	}
	return strings.HasPrefix(name, osuPrefix) || len(args) == 0
}

// attachValues turns -s7 into -s=7 where the value is optional, also at the end of a group (-as7).
func attachValues(b *measure.Benchmark, args []string) {
	takesValue := func(p *bench.Param) bool { return p != nil && p.Kind() != bench.KindSwitch && p.Bare == "" }
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		arg := args[i]
		if name, long := strings.CutPrefix(arg, "--"); long {
			if takesValue(b.Param(name)) {
				i++
			}
			continue
		}
		for at := 1; at < len(arg) && arg[0] == '-'; at++ {
			n := slices.IndexFunc(b.Params, func(p *bench.Param) bool { return p.Short == arg[at:at+1] })
			if n < 0 {
				break
			}
			p, rest := b.Params[n], arg[at+1:]
			if p.Kind() == bench.KindSwitch {
				continue
			}
			if takesValue(p) && rest == "" {
				i++
			} else if p.Bare != "" && rest != "" && rest[0] != '=' {
				args[i] = arg[:at+1] + "=" + rest
			}
			break
		}
	}
}
