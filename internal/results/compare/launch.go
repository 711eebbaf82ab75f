package compare

import (
	"fmt"
	"slices"
	"strings"

	"gobench/internal/base/ordered"
	"gobench/internal/results/record"
)

// launch is the unit of every test.
type launch = record.LaunchFigures

// These join a row's parameters, so that launches which differ in them never pass for repeats of one another.
const (
	nodesParam   = "nodes"
	threadsParam = "threads"
	// stageParam numbers the commands by which one run measured the same row, as under two wrappers.
	stageParam = "stage"
)

// launchesOf returns the launches of some runs, oldest first.
func launchesOf(runs ...*record.Record) (all []launch) {
	for _, r := range runs {
		launches := r.ByLaunch()
		for _, l := range launches {
			noteLayout(l)
		}
		numberStages(launches)
		all = append(all, launches...)
	}
	slices.SortStableFunc(all, func(a, b launch) int { return a.Started.Compare(b.Started) })
	return all
}

func noteLayout(l launch) {
	nodes := len(record.Hosts(l.Run.Nodes))
	for _, res := range l.Figures {
		if res.Bench == record.SuiteBench {
			continue
		}
		res.Params[nodesParam] = record.Int(nodes)
		if threads, ok := res.Info[threadsParam]; ok { // which may come from OMP_NUM_THREADS or the mask
			res.Params[threadsParam] = threads
		}
	}
}

// numberStages takes the launches of one run.
func numberStages(launches []launch) {
	if len(launches) < 2 {
		return
	}
	type row struct {
		params  record.Values
		command string
	}
	alike := map[string][]row{}
	for _, l := range launches {
		if part := l.Figures[0].Part; l.Figures[0].Bench != record.SuiteBench && part >= 0 && part < len(l.Run.Parts) {
			command := strings.Join(l.Run.Parts[part].Command, " ")
			for _, res := range l.Figures {
				key := fmt.Sprint(res.Bench, " ", res.Case, " ", res.Params)
				alike[key] = append(alike[key], row{res.Params, command})
			}
		}
	}
	for _, rows := range alike {
		var commands []string
		for _, row := range rows {
			commands = append(commands, row.command)
		}
		if commands = ordered.Unique(commands); len(commands) == 1 {
			continue
		}
		if len(commands) < len(rows) { // rounds come in any order
			slices.Sort(commands)
		}
		for _, row := range rows {
			row.params[stageParam] = record.Int(slices.Index(commands, row.command) + 1)
		}
	}
}

// origin takes the id of a launch, and is the same for every selection from that launch.
func origin(id string) string {
	whole, _, _ := strings.Cut(id, ":")
	return whole
}

// without leaves out the launches of which the others are the whole or a part.
func without(launches, others []launch) []launch {
	taken := map[string]bool{}
	for _, l := range others {
		taken[origin(l.ID)] = true
	}
	return slices.DeleteFunc(launches, func(l launch) bool { return taken[origin(l.ID)] })
}
