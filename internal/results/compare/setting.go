package compare

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gobench/internal/results/record"
)

// Difference is an aspect of the setting that the sides do not share.
type Difference struct {
	What string `json:"what"`
	A    string `json:"a"`
	B    string `json:"b"`
}

// plumbing matches the variables that launchers set anew for each job, or to repeat the rank count.
var plumbing = regexp.MustCompile(`^(GOBENCH_WORKSPACE|SLURM_.*|HYDRA_CONTROL_FD|MPIR_CVAR_CH3_INTERFACE_HOSTNAME|I_MPI_(INFO|PIN_INFO|PIN_MAPPING|HYDRA).*|` +
	`OMPI_(COMM_WORLD|APP_CTX|FILE_LOC|FIRST_RANKS|NUM_APP|UNIVERSE|WORLD|COMMAND|TOOL_NAME|VERSION).*|` +
	`(OMPI|PMIX|PRTE)_MCA_(orte_.*|ess.*|pmix|initial_wdir|num_procs|cpu_type|launched|shmem_RUNTIME_QUERY_hint|mpi_oversubscribe|mca_base_component_show_load_errors))$`)

// aspects collects the values that each aspect takes on one side.
type aspects map[string][]string

func (a aspects) note(what, value string) { a[what] = append(a[what], value) }

func (a aspects) show(what string) string {
	slices.Sort(a[what])
	return strings.Join(slices.Compact(a[what]), " / ")
}

// Variables returns those of a launch that its user may have set.
func Variables(r *record.Record) map[string]string {
	env := maps.Clone(r.Env)
	maps.DeleteFunc(env, func(name, _ string) bool { return plumbing.MatchString(name) })
	return env
}

// softwareOf is the same for launches with the same library and variables.
func softwareOf(l launch) string { return fmt.Sprint(l.Run.Launch.Library, Variables(l.Run)) }

// settingOf returns a launch's run without its other launches. A suite's scores rest on all of them.
func settingOf(l launch) *record.Record {
	alone := *l.Run
	if l.Figures[0].Bench != record.SuiteBench {
		alone.Parts = nil
	}
	return &alone
}

func aspectsOf(launches []launch, identity map[string][]string) aspects {
	a := aspects{}
	for _, l := range launches {
		for _, f := range settingOf(l).Facts() {
			a.note(f.Name, f.Value)
		}
		for name, value := range Variables(l.Run) {
			a.note("variable "+name, value)
		}
		for _, res := range l.Figures {
			a.noteRow(res, identity[res.Bench])
		}
	}
	return a
}

func (a aspects) noteRow(res record.Result, identity []string) {
	if res.Variant != "" {
		a.note("variant of "+res.Bench, res.Variant)
	}
	for _, trait := range []string{"streams", "prefetch_level", "prefetch_distance"} { // which tuning may have chosen
		if value, ok := res.Info[trait]; ok {
			a.note(trait+" of "+res.Bench, value.String())
		}
	}
	if res.GPUs != nil {
		a.note("GPU", res.GPUs.Model)
		a.note("GPU driver", res.GPUs.Driver)
	}
	for name, value := range res.Params {
		if slices.Contains([]string{"ranks", nodesParam, stageParam, record.SideParam}, name) || slices.Contains(identity, name) {
			continue
		}
		if variable, ok := strings.CutPrefix(name, "$"); ok {
			a.note("variable "+variable, record.Hide(variable, value.String()))
		} else {
			a.note("parameter "+name+" of "+res.Bench, value.String())
		}
	}
}

func differences(sides [2][]launch, identity map[string][]string) []Difference {
	x, y := aspectsOf(sides[0], identity), aspectsOf(sides[1], identity)
	all := maps.Clone(x)
	maps.Copy(all, y)
	// What an older record did not hold is no difference.
	if both := slices.Concat(sides[:]...); slices.ContainsFunc(both, func(l launch) bool { _, known := settingOf(l).InventoryFacts(); return !known }) {
		for _, l := range both {
			facts, _ := settingOf(l).InventoryFacts()
			for _, f := range facts {
				delete(all, f.Name)
			}
		}
	}
	list := []Difference{}
	for _, what := range slices.Sorted(maps.Keys(all)) {
		if d := (Difference{what, x.show(what), y.show(what)}); d.A != d.B {
			list = append(list, d)
		}
	}
	return list
}
