package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gobench/internal/base/fault"
	"gobench/internal/base/text"
	"gobench/internal/run/suite"
)

// tpbenchCommands say what stands in for the commands that only TPBench has.
var tpbenchCommands = map[string]string{
	"task":  "gobench db list, show and export do that",
	"rtenv": "give variables with run --kenvs, and gobench db show prints those of a run",
}

// choice is a command line, with what it measures.
type choice struct{ of, line string }

// quantities are words that many benchmarks answer to, each with the usual choices.
var quantities = map[string][]choice{
	"latency": {
		{"of caches and memory", "gobench memory_latency"},
		{"between two ranks", "mpirun -np 2 gobench mpi_latency"},
		{"between all nodes", "mpirun gobench mpi_links"},
	},
	"bandwidth": {
		{"of memory", "gobench stream"},
		{"of each cache", "gobench roofline"},
		{"between two ranks", "mpirun -np 2 gobench mpi_bw"},
		{"to and from a GPU", "gobench cuda_copy"},
	},
}

// unknownBenchmark says what the user may have meant by a word. names are those that would have been taken.
func (in *invocation) unknownBenchmark(word string, names []string) error {
	lower := strings.ToLower(word)
	unknown := func(format string, args ...any) error {
		return fmt.Errorf("unknown benchmark %q%s", word, fmt.Sprintf(format, args...))
	}
	withoutMPI, _ := strings.CutSuffix(word, "_mpi")
	matching := selectListings(in.listings(), []string{word})
	switch {
	case tpbenchCommands[word] != "":
		return fmt.Errorf("%q is TPBench's; %s", word, tpbenchCommands[word])
	case strings.EqualFold(word, imb):
		return errors.New(imbAdvice)
	case slices.Contains(suite.Builtin, lower):
		return fmt.Errorf("%q is a suite; run it with: gobench suite %s", word, lower)
	case slices.Contains([]string{"show", "export", "import", "rm"}, word):
		return fmt.Errorf("%q is a command of db: gobench db %s", word, word)
	case quantities[lower] != nil:
		var rows [][]string
		for _, c := range quantities[lower] {
			rows = append(rows, []string{"  " + c.of, c.line})
		}
		return unknown("; which %s do you want?\n%sgobench list %s shows all of them", lower, text.Columns(rows), lower)
	case strings.HasPrefix(word, osuPrefix): // names that are alike, as osu_xccl_latency and osu_latency, are other measurements
		return unknown("; gobench list shows which of OSU's programs it has")
	case withoutMPI != word && in.benchmarks.Find(withoutMPI) != nil:
		return unknown("; start %s under an MPI launcher", withoutMPI)
	case slices.Contains(names, lower):
		return unknown(" (did you mean %s?); see gobench list", lower)
	case slices.Contains(names, "mpi_"+lower):
		return unknown(" (did you mean mpi_%s?); see gobench list %[1]s", lower)
	case len(matching) > 3: // a topic, such as memory, and no slip in a name
		return unknown("; gobench list %s shows those that match", text.Line(lower))
	}
	return unknown("%s; see gobench list", fault.Suggest(word, names))
}
