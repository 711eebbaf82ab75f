package scaling

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gobench/internal/base/number"
	"gobench/internal/base/ordered"
	"gobench/internal/results/compare"
	"gobench/internal/results/record"
)

// figure is one metric of a checked result, with the job that measured it.
type figure struct {
	record.Result
	run            *record.Record // as its launch saw it
	metric, launch string
	nodes, ranks   int
	// setting is what the figures of a study share, and following what changes with the size of their job.
	setting, following record.Values
}

func (f figure) size() string { return fmt.Sprint(f.nodes, " ", f.ranks) }

func figuresOf(runs []*record.Record, metric string) (figures []figure) {
	for _, r := range runs {
		for _, l := range r.ByLaunch() {
			for _, res := range l.Figures {
				name := cmp.Or(metric, res.Headline)
				if m := res.Metrics[name]; m.Value > 0 && l.Run.Launch.Ranks > 0 && ofWholeJob(res, m) {
					figures = append(figures, figure{
						Result: res, run: l.Run, metric: name, launch: l.ID, nodes: max(1, len(record.Hosts(l.Run.Nodes))), ranks: l.Run.Launch.Ranks,
						setting: settingOf(res, l.Run), following: record.Values{},
					})
				}
			}
		}
	}
	return figures
}

// ofWholeJob is false for a suite's scores, and for the figures of single hosts and links.
func ofWholeJob(res record.Result, m record.Metric) bool {
	return res.Bench != record.SuiteBench && m.Links == nil && !slices.Contains(res.Axes, "host") && !slices.Contains(res.Axes, "from")
}

// The keys that settingOf adds to the parameters.
const (
	threadsKey = "threads"
	libraryKey = "library"
)

func settingOf(res record.Result, run *record.Record) record.Values {
	setting := maps.Clone(res.Params)
	delete(setting, "ranks")
	if threads, ok := res.Info[threadsKey]; ok { // which may come from OMP_NUM_THREADS or the mask
		setting[threadsKey] = threads
	}
	if name, _, _ := strings.Cut(run.Launch.Library, ","); name != "" {
		setting[libraryKey] = record.Text(name)
	}
	if len(run.Nodes) > 0 {
		setting["processor"] = record.Text(run.Nodes[0].Processor)
	}
	if res.GPUs != nil {
		setting["gpu"] = record.Text(res.GPUs.Model)
	}
	return setting
}

// mayFollow reports whether a parameter may change within a study: an axis of the wrappers, a variable that a launcher
// may have set, or a number that may be derived from the ranks. A message size or a row of a table never does.
func (f figure) mayFollow(name string) bool {
	_, given := f.Params[name]
	return strings.HasPrefix(name, "{") || strings.HasPrefix(name, "$") && !given ||
		f.setting[name].IsNumber() && name != record.SizeParam && name != threadsKey && !slices.Contains(f.Axes, name)
}

// key writes the setting, with only the names of the parameters that hide accepts.
func (f figure) key(hide func(name string) bool) string {
	shown := maps.Clone(f.setting)
	for name := range shown {
		if hide(name) {
			shown[name] = record.Value{}
		}
	}
	return fmt.Sprintf("%q %s %s %s", f.Case, f.metric, f.Metrics[f.metric].Unit, shown)
}

func (f figure) wholeKey() string { return f.key(func(string) bool { return false }) }

// settings divides the figures of a benchmark into those of each study.
func settings(figures []figure) (groups [][]figure) {
	// A lone process has no library, and belongs with the launches of the only one that there is.
	if withLibrary := slices.DeleteFunc(slices.Clone(figures), func(f figure) bool { return f.setting[libraryKey] == record.Value{} }); distinct(withLibrary, libraryKey) == 1 {
		for _, f := range figures {
			f.setting[libraryKey] = withLibrary[0].setting[libraryKey]
		}
	}
	for _, alike := range ordered.GroupBy(figures, func(f figure) string { return f.key(f.mayFollow) }) {
		addVariables(alike)
		separateFollowing(alike)
		groups = append(groups, ordered.GroupBy(alike, figure.wholeKey)...)
	}
	return groups
}

// addVariables adds to the settings the variables in which separate runs differ. Those that one run sweeps are parameters already.
func addVariables(figures []figure) {
	if len(ordered.GroupBy(figures, func(f figure) string { return f.run.ID })) == 1 {
		return
	}
	sets := make([]record.Values, len(figures))
	for i, f := range figures {
		sets[i] = record.Values{}
		for name, value := range compare.Variables(f.run) {
			sets[i]["$"+name] = record.Text(value)
		}
	}
	for _, name := range record.Varying(sets) {
		for i, f := range figures {
			f.setting[name] = cmp.Or(f.setting[name], sets[i][name], record.Text(""))
		}
	}
}

func distinct(figures []figure, name string) int {
	return len(ordered.GroupBy(figures, func(f figure) string { return f.setting[name].String() }))
}

// separateFollowing takes out of the setting each parameter that the size of the job and the rest of the setting
// determine. The one with most values goes first: of per_rank and the total that follows from it, per_rank stays.
func separateFollowing(figures []figure) {
	var sets []record.Values
	for _, f := range figures {
		sets = append(sets, f.setting)
	}
	names := record.Varying(sets)
	slices.SortStableFunc(names, func(a, b string) int { return distinct(figures, b) - distinct(figures, a) })
	for _, name := range names {
		without := ordered.GroupBy(figures, func(f figure) string { return f.size() + f.key(func(other string) bool { return other == name }) })
		if slices.ContainsFunc(without, func(same []figure) bool { return distinct(same, name) > 1 }) {
			continue
		}
		// An axis such as {np} only repeats the size of the job.
		repeats := func(count func(figure) int) bool {
			return !slices.ContainsFunc(figures, func(f figure) bool { return f.setting[name].String() != strconv.Itoa(count(f)) })
		}
		telling := !repeats(func(f figure) int { return f.ranks }) && !repeats(func(f figure) int { return f.nodes })
		for _, f := range figures {
			if telling {
				f.following[name] = f.setting[name]
			}
			delete(f.setting, name)
		}
	}
}

// keepWhatDiffers cuts the settings of a benchmark's studies down to what tells them apart, and orders them by
// it, since the launches of rounds come in any order.
func keepWhatDiffers(studies []Study) {
	var sets []record.Values
	cases := map[string]int{}
	for i, s := range slices.Backward(studies) {
		sets, cases[s.Case] = append(sets, s.Params), i
	}
	names := append(slices.DeleteFunc(record.Varying(sets), func(name string) bool { return name == record.SizeParam }), record.SizeParam)
	for i := range studies {
		studies[i].Params = studies[i].Params.Only(names)
	}
	slices.SortStableFunc(studies, func(a, b Study) int {
		order := cases[a.Case] - cases[b.Case]
		for _, name := range names {
			x, y := a.Params[name], b.Params[name]
			order = cmp.Or(order, cmp.Compare(x.Float(), y.Float()), cmp.Compare(x.String(), y.String()))
		}
		return order
	})
}

// WhyNone says why Of finds no study in some runs.
func WhyNone(runs []*record.Record, o Options) string {
	figures := figuresOf(runs, o.Metric)
	if len(figures) == 0 {
		metrics := map[string]bool{}
		for _, f := range figuresOf(runs, "") {
			for name := range f.Metrics {
				metrics[name] = true
			}
		}
		if len(metrics) == 0 {
			return "there is no checked figure of a whole job"
		}
		return fmt.Sprintf("no result has the metric %s; there are %s", o.Metric, strings.Join(slices.Sorted(maps.Keys(metrics)), ", "))
	}
	for _, same := range ordered.GroupBy(figures, func(f figure) string { return f.Bench }) {
		if sizes := ordered.GroupBy(same, figure.size); len(sizes) > 1 {
			a, b := sizes[0][0], sizes[1][0]
			names := slices.DeleteFunc(record.Varying([]record.Values{a.setting, b.setting}), func(name string) bool { return a.mayFollow(name) && b.mayFollow(name) })
			why := "no setting of " + a.Bench + " was measured at two sizes of the job"
			if len(names) > 0 {
				why += fmt.Sprintf(": %s has %s, and %s has %s", a.job(), cmp.Or(a.setting.Only(names).String(), "none"), b.job(), cmp.Or(b.setting.Only(names).String(), "none"))
			}
			return why
		}
	}
	return fmt.Sprintf("%s was measured only with %s; name more runs, as in last~3..last, or make them with run --wrapper-dim", figures[0].Bench, figures[0].job())
}

func (f figure) job() string {
	return number.Plural(f.ranks, "rank") + " on " + number.Plural(f.nodes, "node")
}
