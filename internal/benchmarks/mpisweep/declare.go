package mpisweep

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"gobench/internal/base/number"
	"gobench/internal/bench"
	"gobench/internal/benchmarks/osu"
	"gobench/mpi"
)

var (
	messageSize = &bench.Param{
		Name: "message_size", Short: "m", Kind: bench.Text,
		Help: "sizes in bytes, doubling: MAX, MIN:MAX or MIN: (default 1:4M, for collectives 1:1M)",
		Check: func(text string) error {
			_, err := osu.ParseRange(text, osu.Range{})
			return err
		},
	}
	iterations = &bench.Param{
		Name: "iterations", Short: "i", Kind: bench.Count, Min: 1, Max: bench.MostOperations,
		Help: "timed iterations for each size (default: until the median is known to 2%, or --budget is spent)",
	}
	warmup = &bench.Param{
		Name: "warmup", Short: "x", Kind: bench.Count, Max: bench.MostOperations,
		Help: "untimed iterations before them (default: a tenth of --budget, or ten if they fit into it; forty for a latency between 1 and 16 MiB)",
	}
	budget = &bench.Param{
		Name: "budget", Kind: bench.Real, Min: 0.001, Max: 3600,
		Help: "seconds of sampling for each size at most, without -i (default 0.1; for a ping-pong of messages 0.03)",
	}
	validation = &bench.Param{Name: "validation", Short: "c", Kind: bench.Switch, Help: "check the data of every iteration, and add the Validation column; some are checked in any case"}
	full       = &bench.Param{Name: "full", Short: "f", Kind: bench.Switch, Help: "add the least and greatest time over the ranks, and the iterations or phases"}
	datatype   = &bench.Param{
		Name: "type", Short: "T", Kind: bench.Choice, Default: "mpi_char", Choices: []string{"mpi_char", "mpi_int", "mpi_float", "all"},
		Help: "datatype",
	}
	offCache = &bench.Param{
		Name: "off_cache", Kind: bench.Text, Check: checkOffCache,
		Help: "rotate the buffers through twice this much cache: a size, or auto for the rank's share of L2 and L3",
	}
	hugePages = &bench.Param{Name: "huge_pages", Kind: bench.Switch, Help: "ask for huge pages (default: the system's choice, as malloc gets)"}

	windowSize = &bench.Param{
		Name: "window_size", Short: "W", Kind: bench.Count, Default: "64", Min: 1, Max: 1 << 16,
		Help: "messages in flight in one iteration",
	}
	bufferNum = &bench.Param{
		Name: "buffer_num", Short: "b", Kind: bench.Choice, Default: "single", Choices: []string{"single", "multiple"},
		Help: "one buffer for all the messages of a window, or one each",
	}
	numPairs  = &bench.Param{Name: "num_pairs", Short: "p", Kind: bench.Count, Min: 1, Max: math.MaxInt32, Help: "pairs that take part (default: half the ranks)"}
	printRate = &bench.Param{Name: "print_rate", Short: "R", Kind: bench.Choice, Choices: []string{"0", "1"}, Help: "0 leaves out the column of messages a second"}

	winOptions = &bench.Param{
		Name: "win_options", Short: "w", Kind: bench.Choice, Default: "allocate", Choices: []string{"create", "allocate", "dynamic"},
		Help: "how the window is made",
	}
	syncOption = &bench.Param{
		Name: "sync_option", Short: "s", Kind: bench.Choice, Default: "flush", Choices: []string{"lock", "lock_all", "flush", "flush_local", "fence", "pscw"},
		Help: "how operations are completed",
	}
	activeSync = &bench.Param{
		Name: syncOption.Name, Short: "s", Kind: bench.Choice, Default: "pscw", Choices: []string{"fence", "pscw"}, Help: syncOption.Help,
	}

	memLimit = &bench.Param{
		Name: "mem_limit", Short: "M", Kind: bench.Size, Default: "512MiB", Min: 1,
		Help: "leave out the sizes at which a rank's buffer would be larger",
	}
	rootRank = &bench.Param{
		Name: "root_rank", Short: "k", Kind: bench.Text, Default: "fixed:0", Help: "fixed:RANK, or rotate for the next rank in each iteration",
		Check: func(text string) error {
			_, _, err := parseRoot(text)
			return err
		},
	}
	testCalls = &bench.Param{
		Name: "num_test_calls", Short: "t", Kind: bench.Count, Default: "0", Max: 1 << 20,
		Help: "calls of MPI_Test during the computation",
	}
)

func init() {
	for _, t := range tests {
		// The words after the flags say where buffers should lie. They are no parameter, as all lie in one place.
		var memories string
		b := bench.Benchmark{
			Name: "mpi_" + t.name, Summary: t.describe(), Needs: t.needs(), Params: t.params(), Metrics: t.metrics(),
			Layouts: []string{"table", osu.Layout}, Usage: "[H H | D D]",
			Words: func(words []string) ([]bench.Setting, error) {
				memories = strings.Join(words, " ")
				return nil, checkMemories(words)
			},
			Check: t.check, Table: bench.Table{Head: t.printHead, Row: t.printRow},
			Join: bench.MPI,
			Run:  func(r *bench.Run) error { return t.setUp(r, memories, (*sweep).run) },
		}
		alias := b
		alias.Name, alias.AliasOf, alias.Layouts = "osu_"+t.name, b.Name, []string{osu.Layout, "table"}
		bench.Register(&b, &alias)
	}
}

func (t *test) describe() string {
	if t.streams {
		return cmp.Or(t.summary, "Bandwidth of "+t.call)
	}
	return cmp.Or(t.summary, "Latency of "+t.call)
}

func (t *test) needs() string {
	if t.class == twoSided || t.class == oneSided {
		return "MPI; exactly 2 ranks"
	}
	return "MPI; 2 ranks or more"
}

func (t *test) params() []*bench.Param {
	params := []*bench.Param{messageSize, iterations, warmup, budget, validation, osu.Tail}
	add := func(when bool, more ...*bench.Param) {
		if when {
			params = append(params, more...)
		}
	}
	add(t.class == collective || t.class == manyPairs && !t.streams, full)
	add(!t.isBarrier(), datatype)
	add(t.streams, windowSize)
	add(t.class == twoSided || t.class == manyPairs, bufferNum)
	add(t.class == manyPairs, numPairs)
	add(t.inStep(), printRate)
	add(t.class == oneSided, winOptions)
	add(t.class == oneSided && t.flow != mpi.BothWays, syncOption)
	add(t.class == oneSided && t.flow == mpi.BothWays, activeSync)
	add(t.class == collective && t.sweeps(), memLimit)
	add(t.rooted(), rootRank)
	add(t.overlaps, testCalls)
	add(t.sweeps(), offCache, hugePages)
	return append(params, bench.Pin)
}

func (t *test) metrics() []bench.Metric {
	switch {
	case t.streams:
		return []bench.Metric{bench.Bandwidth, bench.MessageRate}
	case t.overlaps:
		return []bench.Metric{bench.Time, bench.SlowestTime, osu.OverallTime, osu.InitTime, osu.ComputeTime, osu.TestTime, osu.WaitTime, osu.Overlap}
	case t.class == collective || t.class == manyPairs:
		return []bench.Metric{bench.Time, bench.SlowestTime}
	}
	return []bench.Metric{bench.Time}
}

// check refuses what is wrong on any number of ranks.
func (t *test) check(a bench.Args) error {
	_, err := t.series(a)
	return err
}

func checkMemories(words []string) error {
	for _, word := range words {
		if word != "H" && word != "D" || len(words) != 2 {
			return fmt.Errorf("unexpected argument %q; only two of H and D, as in H H, may follow the flags, and percentiles are attached, as in -z50,99",
				strings.Join(words, " "))
		}
	}
	return nil
}

func checkOffCache(text string) error {
	const most = 1 << 40
	if size, err := number.Size(text); text != "auto" && (err != nil || size < 1 || size > most) {
		return fmt.Errorf("%q is neither auto nor a size from 1 B to 1 TiB, such as 32MiB", text)
	}
	return nil
}

func parseRoot(text string) (root int, rotates bool, err error) {
	lower := strings.ToLower(strings.TrimSpace(text))
	if lower == "rotate" {
		return 0, true, nil
	}
	digits, fixed := strings.CutPrefix(lower, "fixed:")
	if root, err = strconv.Atoi(digits); !fixed || err != nil || root < 0 {
		return 0, false, fmt.Errorf("%q is neither fixed:RANK nor rotate", text)
	}
	return root, false, nil
}
