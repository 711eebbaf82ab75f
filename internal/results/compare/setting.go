package compare

import (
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

func aspectsOf(runs []*record.Record, rows []row, identity map[string][]string) aspects {
	a := aspects{}
	for _, r := range runs {
		for _, f := range r.Facts() {
			a.note(f.Name, f.Value)
		}
		for _, p := range r.Launches() {
			for name, value := range p.Env {
				if !plumbing.MatchString(name) {
					a.note("variable "+name, value)
				}
			}
		}
	}
	for _, r := range rows {
		if r.Variant != "" {
			a.note("variant of "+r.Bench, r.Variant)
		}
		if streams, ok := r.Info["streams"]; ok { // which tuning may have chosen
			a.note("streams of "+r.Bench, streams.String())
		}
		if r.GPUs != nil {
			a.note("GPU", r.GPUs.Model)
			a.note("GPU driver", r.GPUs.Driver)
		}
		for name, value := range r.Params {
			if name != "ranks" && !slices.Contains(identity[r.Bench], name) {
				a.note("parameter "+name+" of "+r.Bench, value.String())
			}
		}
	}
	return a
}

func differences(a, b []*record.Record, rows [2][]row, identity map[string][]string) []Difference {
	x, y := aspectsOf(a, rows[0], identity), aspectsOf(b, rows[1], identity)
	all := maps.Clone(x)
	maps.Copy(all, y)
	// What an older record did not hold is no difference.
	if runs := slices.Concat(a, b); slices.ContainsFunc(runs, func(r *record.Record) bool { _, known := r.InventoryFacts(); return !known }) {
		for _, r := range runs {
			facts, _ := r.InventoryFacts()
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
