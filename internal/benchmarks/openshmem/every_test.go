package openshmem

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/results/record"
)

// `gobench every PATTERN FLAG=VALUE...` runs each type of each test whose name matches, in one launch,
// with those of the settings that it takes. A test that is refused becomes a skipped result.
func every() []*measure.Benchmark {
	words := bench.Text(bench.Param{Name: "words"})
	return []*measure.Benchmark{{
		Declaration: bench.Declaration{
			Name: "every", Params: bench.List(words),
			Words: func(all []string) ([]bench.Setting, error) {
				return []bench.Setting{{Name: words.Name, Text: strings.Join(all, " ")}}, nil
			},
		},
		Join: func(s job.Site, _ []bench.Args) (job.Job, error) { return job.JoinSHMEM(s, 32<<20, askLess) },
		Run: func(r *measure.Run) error {
			all := strings.Fields(words.Get(r))
			for _, name := range slices.Sorted(maps.Keys(tests)) {
				if regexp.MustCompile(all[0]).MatchString(name) {
					runEachType(r, name, all[1:])
				}
			}
			return nil
		},
	}}
}

func runEachType(r *measure.Run, name string, pairs []string) {
	b := measure.NewList(Benchmarks()).Find(name)
	for _, asked := range tests[name].types() {
		settings := []bench.Setting{{Name: benchtype.Name, Text: asked}}
		for _, pair := range pairs {
			if flag, value, _ := strings.Cut(pair, "="); b.Param(flag) != nil {
				settings = append(settings, bench.Setting{Name: flag, Text: value})
			}
		}
		args, err := b.Resolve(settings)
		r.Must(err)
		one := *r
		one.Args = args
		if err := b.Run(&one); err != nil {
			one.Emit(record.Result{Skipped: err.Error()})
		}
	}
}
