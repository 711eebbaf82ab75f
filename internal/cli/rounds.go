package cli

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"gobench/internal/base/number"
	"gobench/internal/run/harness"
	"gobench/internal/run/sweep"
)

func (q *runRequest) setRounds(text string) error {
	n, err := number.Count(text)
	if err != nil || n < 1 || n > sweep.MostPoints {
		return fmt.Errorf("it takes a count from 1 to %d", sweep.MostPoints)
	}
	q.rounds = int(n)
	return nil
}

// share is the points of a stage that one launch measures, and the axes that ask for them.
type share struct {
	plan harness.Plan
	dims []string
}

// shares keeps a stage's points together, except in rounds. There each gets a launch of its own, since the
// points of one launch have its luck in common, and always come in the same order.
func (q *runRequest) shares(s *stage, plan harness.Plan) ([]share, error) {
	if q.rounds == 0 {
		return []share{{plan, s.dims}}, nil
	}
	spec, err := s.spec(plan.Benchmark)
	if err != nil {
		return nil, err
	}
	dims, _, err := spec.Axes(&plan.Benchmark.Declaration)
	if err != nil {
		return nil, err
	}
	shares := make([]share, len(plan.Points))
	for i := range shares {
		shares[i].plan = plan
		shares[i].plan.Points = plan.Points[i : i+1]
		for _, v := range sweep.At(dims, i) {
			shares[i].dims = append(shares[i].dims, v.Name+"=["+sweep.Quote(v.Text)+"]")
		}
	}
	return shares, nil
}

// inRounds repeats the launches, each time in a new random order, so that a drift of the machine favours none.
func inRounds(launches []harness.Launch, rounds int) (all []harness.Launch) {
	for range rounds {
		for _, i := range rand.Perm(len(launches)) {
			all = append(all, launches[i])
		}
	}
	// A run is listed by the benchmark that it begins with.
	first := slices.IndexFunc(all, func(l harness.Launch) bool { return l.Benchmark.Name == launches[0].Benchmark.Name })
	all[0], all[first] = all[first], all[0]
	return all
}
